#include "study/design/evaluator.hpp"

#include "base/infinity.hpp"
#include "base/parallel.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

namespace pinnate::design {
namespace {

// Steps of differences, as shares of the width over which a parameter matters. Solves differ by their meshes too.
constexpr double library_step = 1e-3;
constexpr double solver_step = 0.03;

double width_at(const Parameter& parameter, double value, double deviation) {
    if (!parameter.range) {
        return value != 0 ? std::abs(value) : deviation;
    }
    const auto [low, high] = *parameter.range;
    if (parameter.logarithmic) {
        return value * std::min(1.0, std::log(high / low));
    }
    return low * high > 0 && value != 0 ? std::min(std::abs(value), high - low) : high - low;
}

} // namespace

Evaluator::Evaluator(const Problem& problem, const Plan& plan, const SolveOptions& options, double slack,
                     DesignObserver observer, std::stop_token stop)
    : m_problem(problem), m_plan(plan), m_options(options), m_largest_estimate(slack * options.tolerance),
      m_observer(std::move(observer)), m_stop(std::move(stop)), m_threads(options.threads),
      m_library(problem, plan.varied(), options, m_observer, m_stop) {
    std::ranges::transform(plan.varied(), std::back_inserter(m_indices), &Distribution::parameter);
}

void Evaluator::tell(const std::string& activity, double done) const {
    if (m_observer) {
        m_observer({activity, done});
    }
}

std::vector<double> Evaluator::own_values() const {
    std::vector<double> values(m_indices.size());
    std::ranges::transform(m_indices, values.begin(), [&](int index) { return m_problem.parameters[index].value; });
    return values;
}

bool Evaluator::is_quick() const {
    constexpr std::size_t probes = 16;
    constexpr std::ptrdiff_t most_missed = 2;
    const auto is_missed = [&](const std::vector<double>& point) {
        Answer probe{.values = values_at(m_plan.varied(), point)};
        ask_library(probe, m_largest_estimate);
        return probe.source == Answer::Source::None;
    };
    return std::ranges::count_if(even_points(probes, m_indices.size(), m_options.seed), is_missed) <= most_missed;
}

Problem Evaluator::member(std::span<const double> values) const {
    std::map<std::string, double> settings;
    for (std::size_t dimension = 0; dimension < values.size(); ++dimension) {
        const Parameter& each = m_problem.parameters[m_indices[dimension]];
        if (each.logarithmic && values[dimension] <= 0) {
            throw InputError(fmt::format("'{}' has a log scale, so it must be above zero.", each.name));
        }
        settings[each.name] = values[dimension];
    }
    return with_parameters(m_problem, settings);
}

SolveOptions Evaluator::solve_options() const {
    SolveOptions options = m_options;
    options.library_in_memory = m_library.library();
    options.library = options.library_in_memory ? options.library : "none";
    return options;
}

std::vector<double> Evaluator::quantities_of(const Run& run) const {
    std::vector<double> found(m_problem.quantities.size(), no_value);
    for (std::size_t index = 0; index < std::min(found.size(), run.assessment.quantities.size()); ++index) {
        const QuantityResult& result = run.assessment.quantities[index];
        found[index] = result.diverges ? no_value : result.value;
    }
    std::ranges::transform(run.unknowns, std::back_inserter(found), &UnknownResult::value);
    return found;
}

void Evaluator::ask_library(Answer& answer, double largest_estimate) const {
    const std::optional<Members>& members = m_library.members();
    try {
        MemberAnswer given = members ? members->answer(members->parameters_with(m_indices, answer.values))
                                     : MemberAnswer{.least_tolerance = infinity};
        if (std::isfinite(given.least_tolerance) && given.least_tolerance <= largest_estimate) {
            answer.quantities = std::move(given.quantities);
            answer.source = Answer::Source::Library;
            answer.estimate = given.least_tolerance;
        }
    } catch (const InputError&) {
        return; // a solve gives the reason
    }
}

void Evaluator::ask_solver(Answer& answer) const {
    SolveOptions options = solve_options();
    options.check = false;
    try {
        const Run run = solve(member(answer.values), options, {}, m_stop);
        if (run.ending == Ending::Diverged) {
            answer.failure = "Its solve diverged.";
        } else if (!is_stopped()) {
            answer.quantities = quantities_of(run);
            answer.source = Answer::Source::Solve;
            answer.converged = run.ending == Ending::Converged;
        }
    } catch (const InputError& error) {
        answer.failure = error.reason();
    }
}

Answer Evaluator::find(std::vector<double> values, std::optional<Answer::Source> source) const {
    Answer answer{std::move(values), std::vector(m_plan.study().quantity_count, no_value)};
    if (source != Answer::Source::Solve && !is_stopped()) {
        ask_library(answer, source ? infinity : m_largest_estimate);
    }
    if (source != Answer::Source::Library && answer.source == Answer::Source::None && !is_stopped()) {
        ask_solver(answer);
    }
    return answer;
}

std::vector<Answer> Evaluator::find_each(std::span<const std::vector<double>> members,
                                         std::optional<Answer::Source> source) {
    std::vector<Answer> found(members.size());
    parallel_for(members.size(), [&](std::size_t index) { found[index] = find(members[index], source); });
    for (const Answer& each : found) {
        const bool failed = !each.failure.empty();
        m_effort.evaluations += each.source != Answer::Source::None || failed ? 1 : 0;
        m_effort.solves += each.source == Answer::Source::Solve ? 1 : 0;
        m_effort.unconverged += each.converged ? 0 : 1;
        m_effort.failures += failed ? 1 : 0;
        m_effort.largest_estimate = std::max(m_effort.largest_estimate, each.estimate);
        if (failed && m_first_failure.empty()) {
            std::vector<std::string> values(each.values.size());
            for (std::size_t dimension = 0; dimension < each.values.size(); ++dimension) {
                values[dimension] = fmt::format("{} = {:.6g}", m_plan.study().names[dimension], each.values[dimension]);
            }
            m_first_failure = fmt::format("At {}: {}", fmt::join(values, ", "), each.failure);
        }
    }
    return found;
}

Answer Evaluator::answer(std::vector<double> values) {
    return std::move(find_each({&values, 1}, {}).front());
}

std::vector<Answer> Evaluator::answers(const std::vector<std::vector<double>>& members, const std::string& activity) {
    constexpr double seconds_between_reports = 0.1;
    std::vector<Answer> found;
    std::size_t batch = 2 * static_cast<std::size_t>(thread_count());
    while (found.size() < members.size() && !is_stopped()) {
        tell(activity, static_cast<double>(found.size()) / static_cast<double>(members.size()));
        const Stopwatch clock;
        const auto next = std::span(members).subspan(found.size(), std::min(batch, members.size() - found.size()));
        std::ranges::move(find_each(next, {}), std::back_inserter(found));
        batch *= clock.seconds() < seconds_between_reports ? 2 : 1;
    }
    return found;
}

// One to either side, or both inwards at the end of a range.
std::array<double, 2> Evaluator::steps_for(std::size_t dimension, const Answer& centre) const {
    const Parameter& parameter = m_problem.parameters[m_indices[dimension]];
    const double value = centre.values[dimension];
    const double step = (centre.source == Answer::Source::Library ? library_step : solver_step) *
                        width_at(parameter, value, m_plan.varied()[dimension].deviation());
    if (parameter.range && value - step < parameter.range->low) {
        return {step, 2 * step};
    }
    if (parameter.range && value + step > parameter.range->high) {
        return {-step, -2 * step};
    }
    return {-step, step};
}

// The slope at 0 of the parabola through 0 and the steps a and b is (b s_a - a s_b)/(b - a), from the secants' slopes.
std::vector<Row> Evaluator::derivatives(const Answer& centre) {
    const Row& middle = centre.quantities;
    std::vector slopes(centre.values.size(), Row(middle.size(), no_value));
    if (centre.source == Answer::Source::None) {
        return slopes;
    }
    std::vector<std::vector<double>> neighbours;
    for (std::size_t dimension = 0; dimension < slopes.size(); ++dimension) {
        for (const double step : steps_for(dimension, centre)) {
            neighbours.emplace_back(centre.values)[dimension] += step;
        }
    }
    const std::vector<Answer> found = find_each(neighbours, centre.source);
    for (std::size_t dimension = 0; dimension < slopes.size(); ++dimension) {
        const auto [a, b] = steps_for(dimension, centre);
        if (centre.source == Answer::Source::Library && found[2 * dimension].source == Answer::Source::None &&
            found[2 * dimension + 1].source == Answer::Source::None) {
            // The library holds this parameter fixed.
            return derivatives(find_each({&centre.values, 1}, Answer::Source::Solve).front());
        }
        const Row& at_a = found[2 * dimension].quantities;
        const Row& at_b = found[2 * dimension + 1].quantities;
        for (std::size_t column = 0; column < middle.size(); ++column) {
            const double to_a = (at_a[column] - middle[column]) / a;
            const double to_b = (at_b[column] - middle[column]) / b;
            slopes[dimension][column] = !std::isfinite(to_a)   ? to_b
                                        : !std::isfinite(to_b) ? to_a
                                                               : (b * to_a - a * to_b) / (b - a);
        }
    }
    return slopes;
}

Run Evaluator::check(std::span<const double> values) {
    const char* activity = m_options.check ? "checking the best design" : "solving the best design";
    tell(activity, 0);
    ++m_effort.checks;
    return solve(member(values), solve_options(), [&](const Progress& /*progress*/) { tell(activity, 0); }, m_stop);
}

void Evaluator::conclude(DesignOutcome& outcome) {
    if (m_effort.failures > 0 && m_effort.failures == m_effort.evaluations) {
        throw InputError("No member could be solved. " + m_first_failure);
    }
    DesignStudy& study = outcome.study;
    study.stopped = is_stopped();
    study.effort = m_effort;
    study.effort.seconds = m_clock.seconds();
    if (m_effort.failures > 0) {
        study.notes.push_back(fmt::format("{} of the {} members had no answer, and are left out. {}", m_effort.failures,
                                          m_effort.evaluations, m_first_failure));
    }
    m_library.conclude(outcome);
}

} // namespace pinnate::design
