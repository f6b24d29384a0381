#include "methods/inverse/posterior.hpp"

#include "base/infinity.hpp"
#include "compute/triangular.hpp"

#include <algorithm>
#include <array>
#include <cmath>

// The data's residuals are r + E δp, and those of the conditions on the functions c + C δp. With Tikhonov penalties P
// on the functions' Fourier coefficients, p has a Gaussian prior of precision K/σ² and a posterior of precision H/σ²,
// for
//
//     K = P² + CᵀC,    H = K + EᵀE.
//
// P maximises the data's marginal likelihood (MacKay, Neural Computation 4, 1992). The conditions belong to the prior:
// counted as data, a function that is constant on the boundary would seem to be constant everywhere.
namespace pinnate::inverse {
namespace {

constexpr double flat_prior = 1e-10;     // a penalty, over a number's size, that only keeps the matrix regular
constexpr double relative_ridge = 1e-13; // enough to factorise with, where the data cannot tell numbers apart
constexpr double binding_weight = 1e4;   // of the conditions against the data, at which they act as constraints
// Their weight in the deviance, which keeps a strong smoothing from overruling them.
constexpr double breach_weight = 100;
// A step's penalty, over a number's size. It holds still what the data say nothing of, and moves no minimum.
constexpr double step_damping = 1e-5;
// From a slope that is merely continuous to a spectrum that falls like a Gaussian: the order and the corner.
constexpr auto smoothing_shapes = std::to_array<std::pair<double, double>>({{2, 4}, {3, 4}, {5, 4}, {8, 4}, {16, 8}});

// Of the change, with a 1 after it if the matrix has room for that.
double quadratic_form(const Matrix& products, std::vector<double> change) {
    change.resize(products.rows(), 1);
    double total = 0;
    for (std::size_t j = 0; j < change.size(); ++j) {
        total += change[j] * dot(products.column(j), change);
    }
    return total;
}

Matrix leading_block(const Matrix& matrix, std::size_t size) {
    Matrix block(size, size);
    for (std::size_t j = 0; j < size; ++j) {
        std::ranges::copy(matrix.column(j).first(size), block.column(j).begin());
    }
    return block;
}

// The trace of (L Lᵀ)⁻¹ times the leading block of a matrix.
double trace_with_inverse(Matrix& lower, const Matrix& matrix) {
    Matrix block = leading_block(matrix, lower.rows());
    solve_lower(lower.view(), block.view());
    solve_lower_transposed(lower.view(), block.view());
    double trace = 0;
    for (std::size_t index = 0; index < block.rows(); ++index) {
        trace += block(index, index);
    }
    return trace;
}

} // namespace

void add_products(Matrix& products, const Columns& columns, double factor) {
    if (products.rows() == 0) {
        products.reset(columns.size(), columns.size());
    }
    Matrix rows(columns.front().size(), columns.size());
    for (std::size_t j = 0; j < columns.size(); ++j) {
        add_scaled(rows.column(j), factor, columns[j]);
    }
    multiply_add(products.view(), 1, rows.view().transposed(), rows.view());
}

std::vector<double> Smoothing::penalties(const Expansion& expansion, std::span<const double> sizes) const {
    std::vector<double> all;
    for (const Expansion::Wave& wave : expansion.waves()) {
        all.push_back(strength / wave.size(sizes) * std::pow(std::hypot(1, wave.frequency / corner), order));
    }
    return all;
}

Posterior::System Posterior::system(const Smoothing& smoothing, bool with_data) const {
    const std::vector<int>& unknowns = m_expansion.unknowns();
    const std::size_t size = unknowns.size();
    System found{Matrix(size, size), std::vector<double>(size)};
    const auto add = [&](const Matrix& products, double weight) {
        for (std::size_t j = 0; j + 1 < products.columns(); ++j) {
            add_scaled(found.matrix.column(j), weight, products.column(j).first(size));
            found.downhill[j] -= weight * products(size, j);
        }
    };
    add(m_information.conditions, binding_weight);
    if (with_data) {
        add(m_information.data, 1);
    }
    const std::vector<double> penalties = smoothing.penalties(m_expansion, m_sizes);
    const std::size_t numbers = m_expansion.numbers().size();
    for (std::size_t j = 0; j < size; ++j) {
        const double penalty = j < numbers ? flat_prior / m_sizes[unknowns[j]] : penalties[j - numbers];
        found.matrix(j, j) += relative_ridge * found.matrix(j, j) + penalty * penalty;
        found.downhill[j] -= j < numbers ? 0 : penalty * penalty * m_values[unknowns[j]];
    }
    return found;
}

// (n - k) log(what the data add to the least loss) + log det H - log det K, for n observations and k numbers.
double Posterior::deviance(const Smoothing& smoothing) const {
    System prior = system(smoothing, false);
    System whole = system(smoothing, true);
    const Matrix precision = prior.matrix;
    if (!cholesky(prior.matrix.view()) || !cholesky(whole.matrix.view())) {
        return infinity;
    }
    cholesky_solve(prior.matrix, prior.downhill);
    cholesky_solve(whole.matrix, whole.downhill);
    const std::vector<double>& change = whole.downhill;
    std::vector<double>& departure = prior.downhill;
    add_scaled(departure, -1, change);
    const double left = quadratic_form(m_information.data, change) + quadratic_form(precision, departure) +
                        breach_weight * quadratic_form(m_information.conditions, change);
    constexpr double cancellation = 1e-12; // the error of that, in which the data's spread counts 1
    const double spare = std::max(1.0, m_information.count - static_cast<double>(m_expansion.numbers().size()));
    const double total = spare * std::log(std::max(left, 0.0) + cancellation) + log_determinant(whole.matrix) -
                         log_determinant(prior.matrix);
    return std::isfinite(total) ? total : infinity;
}

// For each shape, at every second power of ten, and then ever closer to the best.
std::vector<std::pair<double, Smoothing>> Posterior::deviances() const {
    constexpr int weakest_power = -15;
    constexpr int strongest_power = 1;
    std::vector<std::pair<double, Smoothing>> all;
    for (const auto& [order, corner] : smoothing_shapes) {
        std::pair<double, double> best{infinity, strongest_power};
        const auto weigh = [&, order = order, corner = corner](double power) {
            const Smoothing trial{std::pow(10, power), order, corner};
            best = std::min(best, {all.emplace_back(deviance(trial), trial).first, power});
        };
        for (int power = weakest_power; power <= strongest_power; power += 2) {
            weigh(power);
        }
        for (const double stride : {1.0, 0.5, 0.25}) {
            const double middle = best.second;
            weigh(middle - stride);
            weigh(middle + stride);
        }
    }
    return all;
}

Smoothing Posterior::likeliest_smoothing() const {
    return std::ranges::min(deviances(), {}, &std::pair<double, Smoothing>::first).second;
}

// The trace of H⁻¹ EᵀE.
double Posterior::freedom(const Smoothing& smoothing) const {
    Matrix lower = system(smoothing, true).matrix;
    return cholesky(lower.view()) ? trace_with_inverse(lower, m_information.data) : static_cast<double>(lower.rows());
}

Posterior::Step Posterior::step(const Smoothing& smoothing, std::size_t moving, double damping) const {
    System whole = system(smoothing, true);
    const std::vector<int>& numbers = m_expansion.numbers();
    for (std::size_t j = 0; j < numbers.size(); ++j) {
        whole.matrix(j, j) += std::pow((step_damping + damping) / m_sizes[numbers[j]], 2);
    }
    for (std::size_t j = numbers.size(); const double penalty : Smoothing{damping, 3}.penalties(m_expansion, m_sizes)) {
        whole.matrix(j, j) += penalty * penalty;
        ++j;
    }
    Step found;
    for (bool is_held_back = true; is_held_back;) {
        Matrix lower = leading_block(whole.matrix, moving);
        if (!cholesky(lower.view())) {
            return {};
        }
        found.change.assign(whole.downhill.begin(), whole.downhill.begin() + moving);
        cholesky_solve(lower, found.change);
        is_held_back = false;
        for (std::size_t j = 0; j < numbers.size(); ++j) {
            const std::optional<Interval>& range = m_expansion.problem().parameters[numbers[j]].range;
            if (range && found.change[j] != 0 &&
                m_values[numbers[j]] == (found.change[j] < 0 ? range->low : range->high)) {
                for (std::size_t i = 0; i < moving; ++i) {
                    whole.matrix(i, j) = whole.matrix(j, i) = i == j ? 1 : 0;
                }
                whole.downhill[j] = 0;
                is_held_back = true;
            }
        }
    }
    found.change.resize(whole.downhill.size());
    found.gain = dot(found.change, whole.downhill);
    found.downhill = std::move(whole.downhill);
    found.loss = quadratic_form(m_information.data, found.change);
    found.variance = found.loss / m_information.count;
    return std::isfinite(found.gain) ? found : Step();
}

// With the stated numbers last, the end of H's factor is that of their own information.
Columns Posterior::own_effects(const Smoothing& smoothing) const {
    const std::size_t stated = m_expansion.numbers().size() - m_expansion.series().size();
    const Matrix whole = system(smoothing, true).matrix;
    const std::size_t size = whole.rows();
    Matrix lower(size, size);
    for (std::size_t j = 0; j < size; ++j) {
        for (std::size_t i = j; i < size; ++i) {
            lower(i, j) = whole((i + stated) % size, (j + stated) % size);
        }
    }
    Columns effects(stated, std::vector<double>(stated));
    const bool is_regular = cholesky(lower.view());
    for (std::size_t i = 0; is_regular && i < stated; ++i) {
        for (std::size_t j = 0; j <= i; ++j) {
            effects[i][j] = lower(size - stated + i, size - stated + j);
        }
    }
    return effects;
}

// The smoothing is itself uncertain, so this is the mean over all that were tried, by their likelihood, of the
// covariance under each, which is L⁻ᵀL⁻¹ for H's factor L, and of the step from the present values to its mean.
Columns Posterior::departures(double noise) const {
    constexpr double plausible_deviance = 8; // above the least; the rest weigh under 2% each
    const std::vector<std::pair<double, Smoothing>> tried = deviances();
    const double least = std::ranges::min(tried, {}, &std::pair<double, Smoothing>::first).first;
    Columns found;
    double total = 0;
    for (const auto& [own, smoothing] : tried) {
        System whole = own < least + plausible_deviance ? system(smoothing, true) : System();
        const std::size_t size = whole.downhill.size();
        if (size == 0 || !cholesky(whole.matrix.view())) {
            continue;
        }
        const double root = std::exp((least - own) / 4);
        Matrix factor(size, size);
        for (std::size_t j = 0; j < size; ++j) {
            factor(j, j) = root * noise;
        }
        solve_lower_transposed(whole.matrix.view(), factor.view());
        for (std::size_t j = 0; j < size; ++j) {
            found.emplace_back(factor.column(j).begin(), factor.column(j).end());
        }
        std::vector<double> change = step(smoothing, size).change;
        change.resize(size);
        add_scaled(found.emplace_back(size), root, change);
        total += root * root;
    }
    for (std::vector<double>& departure : found) {
        std::ranges::for_each(departure, [root = std::sqrt(total)](double& each) { each /= root; });
    }
    return found;
}

// What the series cannot hold is added.
std::vector<double> Posterior::function_deviations(double noise) const {
    const Columns errors = departures(noise);
    std::vector<double> deviations = m_expansion.truncation_errors(m_values);
    for (std::size_t index = 0; const Expansion::Series& series : m_expansion.series()) {
        const std::vector<double> values = evaluate({&series.formula, 1}, series.probes, m_values).front();
        Matrix overlaps;
        add_products(overlaps, evaluate(m_expansion.slopes_of(series.formula), series.probes, m_values),
                     1 / std::sqrt(static_cast<double>(values.size())));
        double square = errors.empty() ? infinity : 0;
        for (const std::vector<double>& departure : errors) {
            square += quadratic_form(overlaps, departure);
        }
        deviations[index] = std::hypot(deviations[index], std::sqrt(square)) / variation_of(values);
        ++index;
    }
    return deviations;
}

Evidence Posterior::evidence(const Smoothing& smoothing, double noise) const {
    constexpr double nudge_effect = 0.003; // of the data's spread
    constexpr double longest_nudge = 0.02; // of the number's size
    Evidence found{.freedom = freedom(smoothing)};
    for (std::size_t index = 0; const std::vector<double>& effect : own_effects(smoothing)) {
        // The sizes are those before the latest round, which may have moved a number far.
        const int number = m_expansion.numbers()[index];
        const double size = std::max(m_sizes[number], std::abs(m_values[number]));
        const double slope = std::sqrt(m_information.data(index, index));
        found.numbers.push_back(
            {std::vector<double>(effect.size()), size, std::fmin(nudge_effect / slope, longest_nudge * size)});
        add_scaled(found.numbers.back().effect, 1 / noise, effect);
        ++index;
    }
    if (!m_expansion.series().empty()) {
        found.function_deviations = function_deviations(noise);
    }
    return found;
}

} // namespace pinnate::inverse
