#include "train/inverse/response.hpp"

#include "expression/calculus.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace pinnate::inverse {
namespace {

constexpr double infinity = std::numeric_limits<double>::infinity();

double mean_of(std::span<const double> values) {
    return std::accumulate(values.begin(), values.end(), 0.0) / static_cast<double>(values.size());
}

// A function that is nearly constant is measured against a tenth of its size.
double variation_of(std::span<const double> values) {
    const double mean = mean_of(values);
    const double square = dot(values, values) / static_cast<double>(values.size());
    return std::sqrt(std::max(square - mean * mean, 0.01 * square));
}

} // namespace

std::optional<Response> linearise(const Model& model, const Freedom& freedom, const Terms& data, const Terms& physics,
                                  const Abandon& abandon) {
    const std::vector<double> free = freedom.read(model);
    Objective observed(model, freedom, data);
    Matrix of_data(observed.rows(), free.size());
    observed.jacobian(free, of_data);
    Objective constrained(model, freedom, physics);
    Matrix of_physics(constrained.rows(), free.size());
    constrained.jacobian(free, of_physics);

    const std::size_t weights = freedom.weight_count();
    const std::size_t rows = observed.rows() + constrained.rows();
    const auto stack = [](std::span<const double> top, std::span<const double> bottom, std::span<double> column) {
        std::ranges::copy(bottom, std::ranges::copy(top, column.begin()).out);
    };
    Matrix system(rows + weights, weights);
    for (std::size_t j = 0; j < weights; ++j) {
        stack(of_data.column(j), of_physics.column(j), system.column(j));
        system(rows + j, j) = 1e-8; // weights are nearly dependent
    }
    const LeastSquares factors(std::move(system), abandon);
    if (!factors.finished()) {
        return {};
    }
    const auto left_over = [&](std::span<const double> top, std::span<const double> bottom) {
        std::vector<double> column(rows + weights);
        stack(top, bottom, column);
        const std::vector<double> change = factors.solve(column);
        column.resize(top.size());
        for (std::size_t j = 0; j < weights; ++j) {
            add_scaled(column, -change[j], of_data.column(j));
        }
        return column;
    };
    Response response{.residuals = left_over(observed.residuals(), constrained.residuals())};
    for (std::size_t j = weights; j < free.size(); ++j) {
        std::vector<double>& effect = response.effects.emplace_back(observed.rows());
        add_scaled(effect, 1 / freedom.numbers()[j - weights].slope_at(free[j]),
                   left_over(of_data.column(j), of_physics.column(j)));
    }
    return response;
}

std::vector<double> Smoothing::penalties(const Expansion& expansion, std::span<const double> sizes) const {
    std::vector<double> all;
    for (const Expansion::Wave& wave : expansion.waves()) {
        all.push_back(strength / sizes[wave.level] * std::pow(std::hypot(1, wave.frequency / 4), order));
    }
    return all;
}

Posterior::Posterior(const Expansion& expansion, const Response& response, std::span<const double> values,
                     std::span<const double> sizes, double count)
    : m_expansion(expansion), m_response(response), m_values(values), m_sizes(sizes), m_count(count),
      m_gram(response.effects.size(), response.effects.size()) {
    std::vector<double> target = response.residuals;
    for (std::size_t index = expansion.numbers().size(); const Expansion::Wave& wave : expansion.waves()) {
        add_scaled(target, -values[wave.coefficient], response.effects[index++]);
    }
    m_unexplained = dot(target, target);
    for (std::size_t j = 0; j < m_gram.columns(); ++j) {
        m_overlaps.push_back(dot(response.effects[j], target));
        for (std::size_t i = j; i < m_gram.rows(); ++i) {
            m_gram(i, j) = dot(response.effects[i], response.effects[j]);
        }
    }
}

std::optional<Matrix> Posterior::factor(const Smoothing& smoothing) const {
    Matrix system = m_gram;
    std::size_t index = 0;
    // Enough to factor by, where the data cannot tell numbers apart.
    for (const int number : m_expansion.numbers()) {
        system(index, index) += 1e-13 * m_gram(index, index) + std::pow(1e-10 / m_sizes[number], 2);
        ++index;
    }
    for (const double penalty : smoothing.penalties(m_expansion, m_sizes)) {
        system(index, index) += penalty * penalty;
        ++index;
    }
    return cholesky(system.view()) ? std::optional(std::move(system)) : std::nullopt;
}

// Minus twice the logarithm of the data's marginal likelihood, at the noise that suits them best.
double Posterior::surprise(const Smoothing& smoothing) const {
    const std::optional<Matrix> lower = factor(smoothing);
    if (!lower) {
        return infinity;
    }
    std::vector<double> solution = m_overlaps;
    cholesky_solve(*lower, solution);
    const double rounding = 1e-12 * std::max(1.0, m_unexplained);
    const double loss = std::max(m_unexplained - dot(solution, m_overlaps), 0.0) + rounding;
    double total = std::max(1.0, m_count - static_cast<double>(m_expansion.numbers().size())) * std::log(loss);
    for (std::size_t index = 0; index < lower->rows(); ++index) {
        total += 2 * std::log((*lower)(index, index));
    }
    for (const double penalty : smoothing.penalties(m_expansion, m_sizes)) {
        total -= 2 * std::log(penalty);
    }
    return total;
}

Smoothing Posterior::likeliest_smoothing() const {
    Smoothing best;
    double least = infinity;
    for (const double order : {2, 3, 5}) {
        for (int step = -60; step <= 4; ++step) {
            const Smoothing trial{std::pow(10, step / 4.0), order};
            if (const double found = surprise(trial); found < least) {
                least = found;
                best = trial;
            }
        }
    }
    return best;
}

double Posterior::freedom(const Smoothing& smoothing) const {
    const std::optional<Matrix> lower = factor(smoothing);
    auto total = static_cast<double>(m_gram.rows());
    std::size_t index = m_expansion.numbers().size();
    for (const double penalty : lower ? smoothing.penalties(m_expansion, m_sizes) : std::vector<double>()) {
        std::vector<double> unit(m_gram.rows());
        unit[index] = penalty * penalty;
        cholesky_solve(*lower, unit);
        total -= unit[index++];
    }
    return total;
}

Columns Posterior::own_effects(const Smoothing& smoothing) const {
    const std::size_t stated = m_expansion.numbers().size() - m_expansion.series().size();
    const std::size_t others = m_gram.rows() - stated;
    const std::size_t rows = m_response.residuals.size();
    Columns effects(m_response.effects.begin(), m_response.effects.begin() + stated);
    if (others == 0) {
        return effects;
    }
    std::vector<double> penalties;
    for (const Expansion::Series& series : m_expansion.series()) {
        penalties.push_back(1e-10 / m_sizes[series.level]);
    }
    std::ranges::copy(smoothing.penalties(m_expansion, m_sizes), std::back_inserter(penalties));
    Matrix system(rows + others, others);
    for (std::size_t j = 0; j < others; ++j) {
        std::ranges::copy(m_response.effects[stated + j], system.column(j).begin());
        system(rows + j, j) = penalties[j];
    }
    const LeastSquares factors(system);
    for (std::vector<double>& effect : effects) {
        effect.resize(rows + others);
        const std::vector<double> imitation = factors.solve(effect);
        for (std::size_t j = 0; j < others; ++j) {
            add_scaled(effect, -imitation[j], system.column(j));
        }
    }
    return effects;
}

std::vector<double> Posterior::function_deviations(const Smoothing& smoothing, const Points& probes) const {
    const std::optional<Matrix> lower = factor(smoothing);
    std::vector<double> deviations;
    for (const Expansion::Series& series : m_expansion.series()) {
        std::vector<Expr> slopes;
        for (const int number : m_expansion.numbers()) {
            slopes.push_back(partial(series.formula, parameter(number)));
        }
        for (const Expansion::Wave& wave : m_expansion.waves()) {
            slopes.push_back(partial(series.formula, parameter(wave.coefficient)));
        }
        const Points basis{evaluate(slopes, probes, m_values)};
        std::vector<double> variances(probes.size(), infinity);
        for (std::size_t point = 0; lower && point < probes.size(); ++point) {
            std::vector<double> solved = basis.at(point);
            cholesky_solve(*lower, solved);
            variances[point] = dot(solved, basis.at(point));
        }
        deviations.push_back(std::sqrt(mean_of(variances)) /
                             variation_of(evaluate({&series.formula, 1}, probes, m_values).front()));
    }
    return deviations;
}

} // namespace pinnate::inverse
