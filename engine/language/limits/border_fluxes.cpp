#include "language/limits/border_fluxes.hpp"

#include "expression/calculus.hpp"
#include "problem/evaluator.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <set>

// With g the outward slopes of the fields that end on a border, a condition on fluxes is linear in g. One on values,
// C(u) = 0, becomes Robin's C + give (dC/du) g = 0, which misses it by about `give` times the slope (Babuška,
// Mathematics of Computation 27, 1973). Together they give g, and so the fluxes.
namespace pinnate {
namespace {

constexpr std::size_t most_border_fields = 6; // for Cramer's rule
constexpr double slope_along_rounding = 1e-6;

using Formulas = std::vector<Expr>;

Expr determinant_of(const std::vector<Formulas>& rows) {
    Expr total = rows.empty() ? 1 : 0;
    for (std::size_t row = 0; row < rows.size(); ++row) {
        std::vector<Formulas> minor = rows;
        minor.erase(minor.begin() + static_cast<std::ptrdiff_t>(row));
        const Expr& entry = rows[row][rows.size() - 1];
        if (!is_constant(entry, 0)) {
            total = total + ((row + rows.size()) % 2 == 1 ? entry : -entry) * determinant_of(minor);
        }
    }
    return total;
}

Expr with_inputs(const Expr& formula, std::span<const Expr> values) {
    return substitute(formula, [&](const Expr& part) {
        return part->op == Op::Input ? std::optional(values[part->index]) : std::nullopt;
    });
}

// The inputs at which formulas that are linear in them vanish.
Formulas zero_of(const Formulas& linear) {
    const Formulas zeros(linear.size());
    std::vector<Formulas> rows(linear.size());
    for (std::size_t row = 0; row < rows.size(); ++row) {
        for (int column = 0; column < std::ssize(rows); ++column) {
            rows[row].push_back(partial(linear[row], input(column)));
        }
    }
    Formulas found;
    for (std::size_t column = 0; column < rows.size(); ++column) {
        std::vector<Formulas> replaced = rows;
        for (std::size_t row = 0; row < rows.size(); ++row) {
            replaced[row][column] = -with_inputs(linear[row], zeros);
        }
        found.push_back(determinant_of(replaced) / determinant_of(rows));
    }
    return found;
}

class FluxSolver {
public:
    FluxSolver(const BorderPart& part, const Probe& probe) : m_part(part), m_probe(probe), m_problem(probe.problem()) {
        for (int c = 0; c < std::ssize(m_problem.coordinates); ++c) {
            m_ahead.push_back(differentiate(part.border->surface.level, {c}) / steepness_of(*part.border));
        }
    }

    [[nodiscard]] Formulas run(const Expr& give) const {
        if (m_part.endings.size() > most_border_fields) {
            refuse(*m_part.conditions.front(), "lies on a border where more than six fields end, which is the limit");
        }
        Formulas conditions;
        for (const Constraint* condition : m_part.conditions) {
            conditions.push_back(in_slopes(*condition, give));
        }
        const Formulas slopes = zero_of(conditions);
        Formulas left = fluxes(0);
        for (Expr& flux : left) {
            flux = with_inputs(flux, slopes);
            if (contains(flux, Op::Input) || !std::isfinite(m_probe.values(flux, m_part.point)[0])) {
                refuse(*m_part.conditions.front(), "and any others there do not give each field a value or a flux, "
                                                   "or are not linear in the slopes");
            }
        }
        return left;
    }

private:
    [[noreturn]] void refuse(const Constraint& condition, const char* reason) const {
        throw InputError(fmt::format("At {}, where a region ends, '{}' {}.", m_probe.describe(m_part.point, 0),
                                     condition.text, reason),
                         condition.location);
    }

    [[nodiscard]] Formulas outward(int site) const {
        Formulas normal = m_ahead;
        std::ranges::for_each(normal, [site](Expr& part) { part = site == 0 ? part : -part; });
        return normal;
    }

    [[nodiscard]] std::optional<int> ending_of(int field) const {
        const auto found =
            std::ranges::find(m_part.endings, field, [](const auto& each) { return each.equation->field; });
        return found == m_part.endings.end() ? std::nullopt : std::optional<int>(found - m_part.endings.begin());
    }

    // With each gradient as its input times the normal, plus `along` times its own value.
    [[nodiscard]] Expr with_slopes(const Expr& formula, double along, const Constraint& blamed) const {
        return substitute(formula, [&](const Expr& part) -> std::optional<Expr> {
            if (part->op != Op::Field ||
                std::ranges::count(part->derivative, m_problem.time) == std::ssize(part->derivative)) {
                return {};
            }
            const std::optional<int> ending = ending_of(part->index);
            if (!ending || part->derivative.size() > 1) {
                refuse(blamed,
                       "or its equation's flux holds a derivative other than a slope of a field that ends there");
            }
            return input(*ending) * outward(m_part.endings[*ending].site)[part->derivative[0]] + along * part;
        });
    }

    [[nodiscard]] Formulas fluxes(double along) const {
        Formulas found;
        for (const auto& [equation, site] : m_part.endings) {
            const Expr flux = m_part.border->seen_from(site, equation->flux(outward(site)), m_probe);
            found.push_back(with_slopes(flux, along, *m_part.conditions.front()));
        }
        return found;
    }

    // With its normal, and its materials, those of the side on which its fields end.
    [[nodiscard]] Expr one_sided(const Constraint& condition) const {
        std::set<int> sites;
        for (const Expr& leaf : find_all({&condition.residual, 1}, Op::Field)) {
            if (const std::optional<int> ending = ending_of(leaf->index)) {
                sites.insert(m_part.endings[*ending].site);
            }
        }
        const Expr seen = m_part.border->seen_from(sites.empty() ? 0 : *sites.begin(), condition.residual, m_probe);
        if (sites.size() != 1 && (contains(seen, Op::Normal) || seen != condition.residual)) {
            refuse(condition, "joins two sides, so its normal or its materials could be those of either. Write out "
                              "the derivatives and the coefficients");
        }
        return substitute(seen, [&](const Expr& part) {
            return part->op == Op::Normal ? std::optional(outward(*sites.begin())[part->index]) : std::nullopt;
        });
    }

    // Slopes along the border must not change the condition while the fluxes stay as they are.
    void require_whole_fluxes(const Constraint& condition, const Expr& residual) const {
        const auto at_no_flux = [&](double along) {
            const Expr value = with_inputs(with_slopes(residual, along, condition), zero_of(fluxes(along)));
            return m_probe.values(value, m_part.point)[0];
        };
        const auto at_no_input = [&](double along) {
            const Expr value = with_inputs(with_slopes(residual, along, condition), Formulas(m_part.endings.size()));
            return m_probe.values(value, m_part.point)[0];
        };
        const double size = std::abs(at_no_input(1) - at_no_input(0)) + 1e-6 * std::abs(at_no_flux(0));
        if (m_problem.space().size() > 1 && !(std::abs(at_no_flux(1) - at_no_flux(0)) <= slope_along_rounding * size)) {
            refuse(condition, "must give a value, or the flux as it stands in the equation's divergence");
        }
    }

    [[nodiscard]] Expr in_slopes(const Constraint& condition, const Expr& give) const {
        const Expr residual = one_sided(condition);
        if (Expr sloped = with_slopes(residual, 0, condition); sloped != residual) {
            require_whole_fluxes(condition, residual);
            return sloped;
        }
        Expr robin = residual;
        for (int index = 0; const BorderPart::Ending& each : m_part.endings) {
            robin = robin + give * partial(residual, field({each.equation->field})) * input(index++);
        }
        return robin;
    }

    const BorderPart& m_part;
    const Probe& m_probe;
    const Problem& m_problem;
    Formulas m_ahead; // the normal that points to site 1
};

} // namespace

Expr steepness_of(const Border& border) {
    const Expr& level = border.surface.level;
    Expr square = 0;
    for (const int c : coordinates_in(level)) {
        square = square + differentiate(level, {c}) * differentiate(level, {c});
    }
    return call(Op::Sqrt, {square});
}

std::vector<Expr> fluxes_left(const BorderPart& part, const Expr& give, const Probe& probe) {
    return FluxSolver(part, probe).run(give);
}

} // namespace pinnate
