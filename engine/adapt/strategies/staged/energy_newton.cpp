#include "adapt/strategies/staged/energy_newton.hpp"

#include "expression/calculus.hpp"

#include <algorithm>
#include <cmath>

namespace pinnate {
namespace {

constexpr double least_gain = 0.05; // of a step that is taken, as a share of the promised fall

// Triangles are packed by rows: entry (i, j) of the lower one, for j <= i.
std::size_t packed(std::size_t i, std::size_t j) {
    return i * (i + 1) / 2 + j;
}

// Cholesky's factor of a matrix whose diagonal is made positive and whose other entries are multiplied by `coupling`.
bool try_root(std::span<const double> matrix, std::size_t size, double coupling, std::span<double> root) {
    for (std::size_t i = 0; i < size; ++i) {
        for (std::size_t j = 0; j <= i; ++j) {
            const double entry = matrix[packed(i, j)];
            const double rest = (i == j ? (1 + 1e-9) * std::abs(entry) : coupling * entry) -
                                dot(root.subspan(packed(i, 0), j), root.subspan(packed(j, 0), j));
            if (i != j) {
                const double pivot = root[packed(j, j)];
                root[packed(i, j)] = pivot > 0 ? rest / pivot : 0;
            } else if (rest < 0) {
                return false;
            } else {
                root[packed(i, i)] = std::sqrt(rest);
            }
        }
    }
    return true;
}

// Point by point. Where the energy is not convex, its fields are coupled only as strongly as keeps it so.
Columns roots_of(Columns matrices, std::size_t size) {
    std::vector<double> matrix(matrices.size());
    std::vector<double> root(matrices.size());
    for (std::size_t point = 0; point < matrices.front().size(); ++point) {
        for (std::size_t entry = 0; entry < matrix.size(); ++entry) {
            matrix[entry] = std::isfinite(matrices[entry][point]) ? matrices[entry][point] : 0;
        }
        for (const double coupling : {1.0, 0.5, 0.1, 0.0}) {
            if (try_root(matrix, size, coupling, root)) {
                break;
            }
        }
        for (std::size_t entry = 0; entry < root.size(); ++entry) {
            matrices[entry][point] = root[entry];
        }
    }
    return matrices;
}

// What the damping is multiplied by after a step that gave this share of the promised fall.
double damping_factor(double gain) {
    if (gain > 0.5) {
        return gain > 0.9 ? 0.2 : 0.5;
    }
    return gain > least_gain ? 1.5 : 4;
}

class EnergyNewton final : public Optimiser {
public:
    EnergyNewton(Model model, const std::vector<Term>& terms, double first_damping)
        : m_model(std::move(model)), m_damping(first_damping) {
        for (const Term& term : terms) {
            add(term);
        }
    }

    std::optional<double> step(Objective& objective, std::vector<double>& free, const Abandon& abandon) override {
        std::vector<double> gradient;
        const double energy = objective.gradient(free, gradient);
        if (!std::isfinite(energy + dot(gradient, gradient))) {
            return {};
        }
        Objective strains = linearised(objective.freedom(), free);
        form_curvature(strains, free);
        const std::vector<double> at_rest = strains.residuals();
        std::optional<double> fall;
        for (int attempt = 0; attempt < most_attempts && !fall && !abandon(); ++attempt) {
            if (!factor(objective)) {
                m_damping *= 4;
                continue;
            }
            std::vector<double> uphill = gradient;
            cholesky_solve(m_factor, uphill);
            const double promised = dot(gradient, uphill) / 2;
            if (promised <= 1e-14 * std::abs(energy)) {
                break;
            }
            std::vector<double> trial = bent_step(strains, free, uphill, at_rest);
            const double gain = (energy - objective.value(trial)) / promised;
            m_damping = std::max(1e-20, m_damping * damping_factor(gain));
            if (gain > least_gain) {
                fall = gain * promised;
                free = std::move(trial);
            }
        }
        objective.count_work(strains.take_work() + m_curvatures->take_work());
        return fall;
    }

private:
    // The term's second derivatives by the fields' jets, and the jets combined by a root of those.
    void add(const Term& term) {
        const Expr& density = term.work.formulas.front();
        std::vector<Expr> jets = find_all({&density, 1}, Op::Field);
        std::erase_if(jets, [&](const Expr& jet) { return !contains(partial(density, jet), Op::Field); });
        if (jets.empty()) {
            return;
        }
        Term curvature = term;
        curvature.work.formulas.clear();
        Term strain{
            {.formulas = std::vector<Expr>(jets.size()), .sites = term.work.sites, .parameters = term.work.parameters},
            Columns(jets.size(), std::vector<double>(term.work.size(), 1))};
        for (std::size_t i = 0; i < jets.size(); ++i) {
            for (std::size_t j = 0; j <= i; ++j) {
                curvature.work.formulas.push_back(partial(partial(density, jets[i]), jets[j]));
                strain.work.formulas[j] = strain.work.formulas[j] + input(static_cast<int>(packed(i, j))) * jets[i];
            }
        }
        curvature.factors.assign(curvature.work.formulas.size(), term.factors.front());
        m_curvature_terms.squared.push_back(std::move(curvature));
        m_strain_terms.squared.push_back(std::move(strain));
    }

    // Residuals whose Jacobian J gives the energy's curvature here as JᵀJ.
    Objective linearised(const Freedom& freedom, std::span<const double> free) {
        if (!m_curvatures) {
            m_curvatures.emplace(m_model, freedom, m_curvature_terms);
        }
        m_curvatures->value(free);
        for (std::size_t index = 0; index < m_strain_terms.squared.size(); ++index) {
            PointFormulas& work = m_strain_terms.squared[index].work;
            work.data = roots_of(m_curvatures->residuals_of(index), work.formulas.size());
        }
        return {m_model, freedom, m_strain_terms};
    }

    void form_curvature(Objective& strains, std::span<const double> free) {
        m_jacobian.reset(strains.rows(), free.size());
        strains.jacobian(free, m_jacobian);
        m_curvature.reset(free.size(), free.size());
        multiply_add(m_curvature.view(), 1, m_jacobian.view().transposed(), m_jacobian.view(), Part::Lower);
        strains.count_work(static_cast<double>(strains.rows() * free.size() * free.size()) / 2);
    }

    bool factor(Objective& objective) {
        const std::size_t size = m_curvature.rows();
        double largest = std::numeric_limits<double>::min();
        for (std::size_t i = 0; i < size; ++i) {
            largest = std::max(largest, m_curvature(i, i));
        }
        m_factor = m_curvature;
        for (std::size_t i = 0; i < size; ++i) {
            m_factor(i, i) += m_damping * largest + 1e-15 * m_curvature(i, i);
        }
        objective.count_work(static_cast<double>(size * size * size) / 6);
        return cholesky(m_factor.view());
    }

    // Downhill, and bent by geodesic acceleration so that the fields themselves move in a straight line.
    std::vector<double> bent_step(Objective& strains, std::vector<double> free, std::span<const double> uphill,
                                  std::span<const double> at_rest) const {
        constexpr double reach = 0.1;
        std::vector<double> second_difference(at_rest.size());
        for (const double side : {-reach, reach}) {
            std::vector<double> beside = free;
            add_scaled(beside, side, uphill);
            strains.value(beside);
            add_scaled(second_difference, 1, strains.residuals());
            add_scaled(second_difference, -1, at_rest);
        }
        std::vector<double> bend(free.size());
        for (std::size_t j = 0; j < bend.size(); ++j) {
            bend[j] = dot(second_difference, m_jacobian.column(j));
        }
        cholesky_solve(m_factor, bend);
        add_scaled(free, -1, uphill);
        add_scaled(free, -0.5 / (reach * reach), bend);
        return free;
    }

    static constexpr int most_attempts = 24;

    Model m_model;
    double m_damping;
    Terms m_curvature_terms;
    Terms m_strain_terms;
    std::optional<Objective> m_curvatures;
    Matrix m_jacobian, m_curvature, m_factor;
};

} // namespace

Phase energy_newton(Model model, std::vector<Term> terms, double first_damping, int steps) {
    return {.optimiser = "levenberg-marquardt",
            .steps = steps,
            .make = [model = std::move(model), terms = std::move(terms), first_damping] {
                return std::make_unique<EnergyNewton>(model, terms, first_damping);
            }};
}

} // namespace pinnate
