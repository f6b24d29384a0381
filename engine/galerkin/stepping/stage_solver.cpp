#include "galerkin/stepping/stage_solver.hpp"

#include "expression/calculus.hpp"
#include "galerkin/failure.hpp"
#include "problem/switches.hpp"

#include <algorithm>
#include <cmath>

// Factors are kept while the corrections contract well. With r that contraction, a correction d leaves an error of
// d r/(1 - r) (Hairer and Wanner, Solving Ordinary Differential Equations II, 1996, section IV.8).
//
// At a kink, Newton's method may go round in circles. Each correction d is then cut back to where d . R has fallen to
// nearly nothing, which is the least of the energy along it if there is one.
//
// The factors' diagonal is shifted, and so are the equations: by a little more mass or, for an algebraic field, a
// little more of itself. Otherwise each solve would leave a remainder in the mixtures of features that nearly cancel,
// and the stages would magnify it.
namespace pinnate::galerkin {
namespace {

constexpr double slow_contraction = 0.3;
constexpr double contraction_margin = 3; // on one that an earlier stage measured
// Of the allowance. If one solve of a linear stage leaves less, the step's other stages are not measured.
constexpr double direct_share = 0.01;
constexpr double slope_rounding = 1e-6;
constexpr int most_stage_iterations = 16;
constexpr int most_searched_iterations = 40; // a front may gain only one point in each
constexpr int most_refreshes = 3;
constexpr int most_line_probes = 6;
constexpr double line_search_share = 0.3; // of d . R
// Corrections that no longer shrink are rounding, if they are within this many allowances.
constexpr double tolerable_stagnation = 5;
constexpr double size_evenness = 0.1;

bool has_fixed_slopes(const TransientForm& form) {
    const Expr time = parameter(form.slice.time_parameter());
    const auto is_fixed = [&](const Expr& residual) {
        return std::ranges::none_of(find_all({&residual, 1}, Op::Field), [&](const Expr& leaf) {
            const Expr slope = partial(residual, leaf);
            return std::ranges::count(find_all({&slope, 1}, Op::Parameter), time) > 0;
        });
    };
    const std::vector<Expr> residuals = residuals_of(form.space.problem);
    return form.space.is_linear() && find_all(residuals, Op::Integral).empty() &&
           std::ranges::all_of(residuals, is_fixed);
}

bool has_kinks(const Problem& problem) {
    return std::ranges::any_of(find_switches(residuals_of(problem)), [](const Switch& each) {
        return each.smoothness <= 1 && contains(each.level, Op::Field);
    });
}

} // namespace

std::vector<double> sum_of(std::vector<double> x, double factor, std::span<const double> y) {
    add_scaled(x, factor, y);
    return x;
}

std::vector<double> scaled_gap(std::vector<double> x, std::span<const double> y, double factor) {
    std::ranges::transform(x, y, x.begin(), [factor](double a, double b) { return factor * (a - b); });
    return x;
}

StageSolver::StageSolver(const TransientForm& form, SemiDiscrete& system)
    : m_system(system), m_is_second_order(form.is_second_order()), m_has_fixed_slopes(has_fixed_slopes(form)),
      m_has_kinks(system.has_storage() || has_kinks(form.space.problem)) {
    std::ranges::transform(system.space()->field_of_each(), std::back_inserter(m_orders),
                           [&form](int field) { return form.orders[field]; });
}

void StageSolver::set_stretch(double start, double end) {
    const auto [low, high] = std::minmax(start, end);
    const double margin = std::min(geometric_tolerance_of({low, high}), (high - low) / 4);
    m_readable = {low + margin, high - margin};
    m_factors.reset();
}

void StageSolver::Stage::correct(double share, std::span<const double> correction) {
    add_scaled(state.weights, -share, correction);
    add_scaled(state.rates, -share * slope, correction);
}

Moment StageSolver::moment_of(Stage& stage) const {
    State& state = stage.state;
    if (m_is_second_order) {
        state.accelerations = scaled_gap(state.rates, stage.known.rates, stage.slope);
    }
    return {std::clamp(state.time, m_readable.low, m_readable.high), stage.slope, {state.rates, state.accelerations}};
}

std::vector<double> StageSolver::residual_of(Stage& stage) {
    const State& state = stage.state;
    const double slope = stage.slope;
    std::vector<double> residual;
    if (m_factors) {
        residual = m_system.residual(state.weights, moment_of(stage));
    } else {
        residual = m_factors.emplace(m_system.factorise(state.weights, moment_of(stage))).system().residual;
        m_work += m_factors->multiply_accumulates();
        m_factored_slope = slope;
        m_contraction = 1;
    }
    m_work += m_system.multiply_accumulates(*m_factors);
    if (m_system.has_storage()) {
        add_scaled(residual, -slope, stage.known.stored);
    }
    const std::vector<double>& shifts = m_factors->shifts();
    for (std::size_t at = 0; at < m_orders.size(); ++at) {
        residual[at] += shifts[at] * (m_orders[at] == 0   ? state.weights[at]
                                      : m_orders[at] == 1 ? state.rates[at] / slope
                                                          : state.accelerations[at] / (slope * slope));
    }
    return residual;
}

double StageSolver::excess_of(std::span<const double> correction) {
    double squares = 0;
    for (std::size_t field = 0; const FieldSize& each : m_system.sizes(correction, size_evenness)) {
        squares += std::pow(each.size / m_allowances[field++], 2);
    }
    return std::sqrt(squares);
}

bool StageSolver::iterate_with_old_factors(Stage& stage, bool must_measure) {
    int refreshes = 0;
    double last = 0; // the correction before, from the same factors
    for (int iteration = 0; iteration < most_stage_iterations; ++iteration) {
        refreshes += m_factors ? 0 : 1;
        const std::vector<double> residual = residual_of(stage);
        const std::vector<double> correction = m_factors.value().solve(residual);
        const double excess = excess_of(correction);
        if (!std::isfinite(excess)) {
            return false;
        }
        m_is_direct = m_has_fixed_slopes && last == 0 && excess * m_contraction < direct_share;
        const bool is_measured = last > 0;
        m_contraction = is_measured ? excess / last : m_contraction;
        const bool is_slow = is_measured && m_contraction > slow_contraction;
        // A correction that has grown leads away, and fresh factors take its place.
        stage.correct(is_measured && m_contraction >= 1 ? 0 : 1, correction);
        const double contraction = is_measured ? m_contraction : must_measure ? 1 : contraction_margin * m_contraction;
        if (excess * std::min(1.0, contraction / (1 - std::min(contraction, 0.5))) <= 1 ||
            (is_slow && m_has_fixed_slopes && excess < tolerable_stagnation)) {
            return true;
        }
        last = is_slow ? 0 : excess;
        if (is_slow) {
            m_factors.reset();
            if (refreshes == most_refreshes || m_has_fixed_slopes || m_has_kinks) {
                return false;
            }
        }
    }
    return false;
}

bool StageSolver::iterate_with_line_search(Stage& stage) {
    for (int iteration = 0; iteration < most_searched_iterations; ++iteration) {
        m_factors.reset();
        const std::vector<double> residual = residual_of(stage);
        const std::vector<double> correction = m_factors.value().solve(residual);
        const double excess = excess_of(correction);
        stage.correct(1, correction);
        if (!(excess > 1)) {
            return std::isfinite(excess);
        }
        const double first = dot(correction, residual);
        std::vector<double> left = residual_of(stage);
        double share = 1;
        Interval shares{0, 1};
        Interval slopes{1, dot(correction, left) / first}; // at those
        for (int probe = 0; probe < most_line_probes && !(slopes.high > -line_search_share); ++probe) {
            const double part = std::isfinite(slopes.high) ? slopes.low / (slopes.low - slopes.high) : 0;
            const double next = std::lerp(shares.low, shares.high, std::clamp(part, 0.1, 0.9));
            stage.correct(next - share, correction);
            share = next;
            left = residual_of(stage);
            const double slope = dot(correction, left) / first;
            (slope > line_search_share ? shares.low : shares.high) = next;
            (slope > line_search_share ? slopes.low : slopes.high) = slope;
        }
        if (const std::vector<double> rest = m_factors.value().solve(left); share == 1 && excess_of(rest) <= 1) {
            stage.correct(1, rest);
            return true;
        }
    }
    return false;
}

std::optional<State> StageSolver::solve(const State& known, double slope, std::vector<double> guess, bool is_first) {
    // Any guess will do then, and one that leaves the highest rates at zero saves a product with their matrix.
    if (m_has_fixed_slopes) {
        guess = m_is_second_order ? known.rates : std::vector<double>(guess.size());
    }
    Stage stage{known, slope, {known.time, sum_of(known.weights, 1 / slope, guess), std::move(guess)}};
    if (std::abs(slope - m_factored_slope) > slope_rounding * std::abs(slope)) {
        m_factors.reset();
    }
    try {
        const bool is_direct = m_is_direct && m_factors && !is_first;
        if (is_direct) {
            const std::vector<double> residual = residual_of(stage);
            stage.correct(1, m_factors->solve(residual));
        }
        if (is_direct || iterate_with_old_factors(stage, m_has_kinks || (is_first && !m_has_fixed_slopes)) ||
            (m_has_kinks && iterate_with_line_search(stage))) {
            State& state = stage.state;
            std::ignore = moment_of(stage);
            if (m_system.has_storage()) {
                state.stored = m_system.stored(state.weights);
                state.stored_rates = scaled_gap(state.stored, known.stored, slope);
            }
            return std::move(state);
        }
    } catch (const NotConverged&) { // NOLINT(bugprone-empty-catch): a shorter step has other slopes
    }
    m_factors.reset();
    return {};
}

} // namespace pinnate::galerkin
