#include "methods/inverse/number_descent.hpp"

#include "analysis/sizes.hpp"
#include "language/trial_sizes.hpp"
#include "methods/inverse/experiments.hpp"
#include "methods/inverse/mesh_solves.hpp"
#include "methods/inverse/numbers.hpp"

#include <algorithm>
#include <cmath>

// Minimises the sum of ((u(x; p) - y)/noise)^2 over the unknown numbers p alone, by damped Gauss-Newton steps. Each
// u(x; p) is a forward solve, and its slopes by p are differences of those (the reduced-space method: Nocedal and
// Wright, Numerical Optimization, section 10.3). A number that multiplies or divides a field moves by factors, and so
// keeps its sign.
namespace pinnate::inverse {
namespace {

// A nudge should change the observations by about this share of their spread, which is far more than a new mesh does,
// and a number by no more than the next.
constexpr double nudge_effect = 0.01;
constexpr double longest_nudge = 0.05;
// Of a nudge, for a forward model that is smooth.
constexpr double smooth_difference = 0.01;
// Of a size's natural size.
constexpr double longest_size_nudge = 0.1;
constexpr double longest_size_step = 0.7;
constexpr int most_fit_steps = 40;
// A step that gains less than this many variances has reached the minimum.
constexpr double negligible_gain = 0.01;

} // namespace

TrialSolver::TrialSolver(Session& running, const ForwardModel& model)
    : session(running), forward(model), problem(running.analysis().problem), numbers(unknown_numbers(problem)),
      sizes(unknown_sizes(problem)), columns(data_columns(problem)),
      m_sensors_move(!sizes.empty() && has_moving_sensors(problem)) {
    if (!forward.parameters.empty()) {
        problem.parameters = forward.parameters;
    }
}

std::optional<Trial> TrialSolver::solve(const std::vector<double>& values, const ForwardModel::Solver& solver) const {
    std::vector<Observations> moved;
    try {
        moved = m_sensors_move ? with_sizes(problem, values).observations : moved;
    } catch (const InputError&) {
        return {};
    }
    const std::vector<Observations>& observations = m_sensors_move ? moved : problem.observations;
    Trial trial{.values = values, .misses = Columns(observations.size())};
    for (int experiment = 0; experiment < std::ssize(problem.experiments); ++experiment) {
        const std::vector<double> own = experiment_values(problem, experiment, values);
        std::optional<Fit> fit = solver(own);
        if (!fit) {
            return {};
        }
        trial.error = std::max(trial.error, *fit->error);
        for (std::size_t index = 0; index < observations.size(); ++index) {
            if (observations[index].experiment == experiment) {
                trial.misses[index] = misses_within(problem, observations[index], fit->model, own);
            }
        }
        trial.solutions.push_back(std::move(fit->model));
    }
    const auto is_finite = [&](const DataColumn& column) { return std::isfinite(column.mean_square(trial.misses)); };
    return std::ranges::all_of(columns, is_finite) ? std::optional(std::move(trial)) : std::nullopt;
}

bool TrialSolver::is_size(int number) const {
    return std::ranges::count(sizes, number) > 0;
}

Model TrialSolver::joined(const Trial& trial) const {
    return join_experiments(problem, trial.solutions, trial.values);
}

void TrialSolver::report(const Trial& trial) const {
    double misfit = 0;
    for (const DataColumn& column : columns) {
        misfit += column.mean_square(trial.misses) / (column.spread * column.spread);
    }
    session.report([&] { return Progress{"fitting", {.loss = misfit}, std::make_shared<Model>(joined(trial))}; }, true);
}

NumberDescent::NumberDescent(const TrialSolver& trials, Trial start)
    : m_trials(trials), m_problem(trials.problem), m_numbers(trials.numbers), m_best(std::move(start)) {
    for (std::size_t which = 0; which < m_numbers.size(); ++which) {
        const int number = m_numbers[which];
        const double value = m_best.values[number];
        const bool is_size = trials.is_size(number);
        m_by_factors.push_back(!is_size && value != 0 && moves_by_factors(m_problem, number));
        m_nudges.push_back(is_size ? nudge_effect * natural_size(which)
                                   : longest_nudge * (value != 0 ? std::abs(value) : 1));
    }
}

// The series end to end, each over its column's noise.
std::vector<double> NumberDescent::whitened(const Columns& series) const {
    std::vector<double> all;
    for (std::size_t column = 0; column < m_noise.size(); ++column) {
        for (const std::size_t index : m_trials.columns[column].series) {
            std::ranges::transform(series[index], std::back_inserter(all),
                                   [&](double value) { return value / m_noise[column]; });
        }
    }
    return all;
}

double NumberDescent::cost_of(const Trial& trial) const {
    const std::vector<double> residuals = whitened(trial.misses);
    return dot(residuals, residuals);
}

// The change that would make another shape of it. A size may be a position, which its value says little of.
double NumberDescent::natural_size(std::size_t which) const {
    constexpr double least_of_range = 0.01;
    constexpr double least_of_guess = 0.3;
    const Parameter& size = m_trials.session.analysis().problem.parameters[m_numbers[which]];
    const double value = std::abs(m_best.values[m_numbers[which]]);
    if (size.range) {
        const double length = size.range->length();
        const bool spans_zero = size.range->low < 0 && size.range->high > 0;
        return spans_zero ? length / 2 : std::clamp(value, least_of_range * length, length);
    }
    const std::vector<int> space = m_problem.space();
    const double extent = m_trials.session.analysis().domain.box()[space.empty() ? 0 : space.front()].length();
    return std::max(value, least_of_guess * (size.value != 0 ? std::abs(size.value) : extent));
}

// As Evidence has it.
double NumberDescent::size_of(std::size_t which) const {
    return m_trials.is_size(m_numbers[which]) ? std::min(natural_size(which), m_nudges[which] / nudge_effect)
                                              : std::max(std::abs(m_best.values[m_numbers[which]]), m_nudges[which]);
}

// Far from the minimum, the observations' spread says little of what the solves can resolve, so there is a least one.
Interval NumberDescent::nudge_limits(std::size_t which) const {
    const Parameter& number = m_problem.parameters[m_numbers[which]];
    const double usual = longest_nudge * std::abs(m_best.values[m_numbers[which]]);
    const double half_range = number.range ? number.range->length() / 2 : INFINITY;
    if (m_trials.is_size(m_numbers[which])) {
        return {0, std::min(longest_size_nudge * natural_size(which), half_range)};
    }
    return {usual / 10, m_by_factors[which] ? usual : half_range};
}

std::optional<Columns> NumberDescent::difference(std::size_t which, double change) const {
    const int number = m_numbers[which];
    const std::optional<Interval>& range = m_problem.parameters[number].range;
    std::vector<double> values = m_best.values;
    values[number] += !range || values[number] + change <= range->high ? change : -change;
    std::optional<Trial> moved = m_trials.solve(values);
    if (!moved) {
        return {};
    }
    const double span = values[number] - m_best.values[number];
    for (std::size_t index = 0; index < moved->misses.size(); ++index) {
        std::ranges::transform(moved->misses[index], m_best.misses[index], moved->misses[index].begin(),
                               [span](double after, double before) { return (after - before) / span; });
    }
    return std::move(moved->misses);
}

// Of the misses by a number. The nudge is fitted to its effect on the way.
std::optional<Columns> NumberDescent::slope_by(std::size_t which) {
    constexpr int most_nudges = 6;
    constexpr double most_growth = 100;
    constexpr double retreat = 5; // from a size that makes no shape
    const bool is_smooth = m_trials.forward.is_reduced;
    Interval limits = nudge_limits(which);
    std::optional<Columns> slope;
    for (int attempt = 0; attempt < most_nudges; ++attempt) {
        const double nudge = std::min(m_nudges[which], limits.high);
        slope = difference(which, is_smooth ? smooth_difference * nudge : nudge);
        if (!slope && m_trials.is_size(m_numbers[which]) && !m_trials.session.interruption()) {
            limits.high = nudge / retreat;
            continue;
        }
        if (!slope) {
            break;
        }
        double effect = 0;
        for (const DataColumn& column : m_trials.columns) {
            effect = std::max(effect, nudge * std::sqrt(column.mean_square(*slope)) / column.spread);
        }
        m_nudges[which] =
            std::max(std::min(nudge * std::min(nudge_effect / effect, most_growth), limits.high), limits.low);
        if (is_smooth || m_nudges[which] < 10 * nudge) {
            break;
        }
    }
    return slope;
}

// `steps` are in the numbers' units.
std::vector<double> NumberDescent::values_after(std::span<const double> steps) const {
    std::vector<double> values = m_best.values;
    for (std::size_t which = 0; which < steps.size(); ++which) {
        const int number = m_numbers[which];
        const double longest = m_trials.is_size(number) ? longest_size_step * natural_size(which) : INFINITY;
        values[number] =
            number_after(m_problem.parameters[number], values[number],
                         std::clamp(steps[which] * m_units[which], -longest, longest), m_by_factors[which]);
    }
    return values;
}

// False if a solve failed. Each column has the length 1, so that the damping treats the numbers alike.
bool NumberDescent::linearise(DenseJacobian& jacobian) {
    m_noise = noise_levels(m_trials.columns, m_best.misses, static_cast<double>(m_numbers.size()));
    const std::vector<double> residuals = whitened(m_best.misses);
    m_effects.clear();
    m_units.clear();
    for (std::size_t which = 0; which < m_numbers.size(); ++which) {
        const std::optional<Columns> slope = slope_by(which);
        if (!slope) {
            return false;
        }
        const std::vector<double>& effect = m_effects.emplace_back(whitened(*slope));
        const std::optional<Interval>& range = m_problem.parameters[m_numbers[which]].range;
        const bool is_held =
            range && m_best.values[m_numbers[which]] == (dot(effect, residuals) > 0 ? range->low : range->high);
        m_units.push_back(dot(effect, effect) > 0 && !is_held ? 1 / std::sqrt(dot(effect, effect)) : 0);
    }
    jacobian.matrix.reset(m_effects.front().size(), m_effects.size());
    for (std::size_t which = 0; which < m_effects.size(); ++which) {
        add_scaled(jacobian.matrix.column(which), m_units[which], m_effects[which]);
    }
    return true;
}

bool NumberDescent::descend() {
    Session& session = m_trials.session;
    // A step in a size may leave the shapes that there are, and must then be able to shorten a long way.
    DampedGaussNewton stepper({.first_damping = 1e-4, .most_attempts = m_trials.sizes.empty() ? 8 : 11});
    DenseJacobian jacobian;
    DenseCholesky solver;
    for (int step = 0; step < most_fit_steps && linearise(jacobian); ++step) {
        solver.set_jacobian(jacobian);
        std::optional<Trial> trial;
        std::vector<double> tried; // a number that is cut short may stay where it was as the damping grows
        const auto cost_at = [&](std::span<const double> steps) {
            if (const std::vector<double> values = values_after(steps); values != tried) {
                trial = m_trials.solve(tried = values);
            }
            return trial ? cost_of(*trial) : std::numeric_limits<double>::infinity();
        };
        const LocalCost cost{.value = cost_of(m_best),
                             .gradient = jacobian.transposed_times(whitened(m_best.misses)),
                             .value_at = cost_at};
        // The solves' errors differ from one to the next, and would hide a gain that is far below their own effect.
        constexpr double slight_damping = 1e-6;
        constexpr double hidden_share = 0.1;
        const bool is_remeshed = !m_trials.sizes.empty() && !m_trials.forward.is_reduced;
        const double hidden = is_remeshed ? hidden_share * m_best.error / unit_noise(m_trials.columns, m_noise) : 0;
        if (solver.factor(slight_damping) &&
            dot(cost.gradient, solver.solve(cost.gradient)) < negligible_gain + hidden * hidden) {
            return true;
        }
        std::vector<double> steps(m_numbers.size());
        if (!stepper.step(cost, jacobian, solver, steps, [&] { return session.interruption().has_value(); })) {
            // No step gains more than the solves' own errors.
            return !session.interruption();
        }
        bool settled = true;
        for (std::size_t which = 0; const int number : m_numbers) {
            const double size = m_trials.is_size(number) ? size_of(which) : std::abs(m_best.values[number]);
            settled = settled && std::abs(trial->values[number] - m_best.values[number]) <
                                     forward_share / 2 * session.tolerance() * size;
            ++which;
        }
        m_best = std::move(*trial);
        session.ledger().iterations += m_trials.forward.is_reduced ? 1 : 0; // other solves count their own
        m_trials.report(m_best);
        if (settled) {
            return true;
        }
    }
    return false;
}

std::optional<Evidence> NumberDescent::evidence() const {
    if (!shows_noise(m_trials.columns, static_cast<double>(m_numbers.size()))) {
        return {};
    }
    Evidence found{.freedom = static_cast<double>(m_numbers.size())};
    for (std::size_t which = 0; which < m_numbers.size(); ++which) {
        found.numbers.push_back({m_effects[which], size_of(which), m_nudges[which]});
    }
    return found;
}

} // namespace pinnate::inverse
