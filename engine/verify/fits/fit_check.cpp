#include "verify/fits/fit_check.hpp"

#include "analysis/sizes.hpp"
#include "classical/reference.hpp"
#include "compute/dense.hpp"
#include "compute/vectors.hpp"
#include "verify/fits/function_conditions.hpp"
#include "verify/fits/sensor_offsets.hpp"

#include <pinnate/execution.hpp>

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

namespace pinnate {
namespace {

class NoSolution : public std::runtime_error {
    using std::runtime_error::runtime_error;
};

std::string describe_undetermined(std::span<const std::string> names) {
    if (names.size() == 1) {
        return fmt::format("The data do not determine {}.", names.front());
    }
    return fmt::format("The data cannot tell {} and {} apart.", fmt::join(names.first(names.size() - 1), ", "),
                       names.back());
}

// The first fault stands, and failing that the first doubt.
void add(FitAssessment& assessment, const std::optional<Objection>& objection) {
    const auto is_fault = [](const std::optional<Objection>& each) {
        return each && each->verdict == Verdict::Inaccurate;
    };
    if (!assessment.objection || (is_fault(objection) && !is_fault(assessment.objection))) {
        assessment.objection = objection;
    }
}

// No number is surer than either view of it.
Uncertainty widened(Uncertainty own, const Uncertainty& classical) {
    for (std::size_t index = 0; index < own.deviations.size(); ++index) {
        std::optional<double>& deviation = own.deviations[index];
        const std::optional<double>& other = classical.deviations[index];
        deviation = deviation && other ? std::optional(std::max(*deviation, *other)) : std::nullopt;
    }
    for (const std::vector<std::size_t>& group : classical.undetermined) {
        const auto overlaps = [&](const std::vector<std::size_t>& known) {
            return std::ranges::find_first_of(known, group) != known.end();
        };
        if (std::ranges::none_of(own.undetermined, overlaps)) {
            own.undetermined.push_back(group);
        }
    }
    own.steps = classical.steps;
    return own;
}

} // namespace

FitCheck::FitCheck(const Problem& problem, double tolerance, double seconds, std::stop_token stop, Resizing resized)
    : m_problem(problem), m_tolerance(tolerance), m_seconds_left(seconds), m_stop(std::move(stop)),
      m_columns(data_columns(problem)), m_numbers(unknown_numbers(problem)), m_sizes(unknown_sizes(problem)),
      m_resized(std::move(resized)) {}

bool FitCheck::is_size(int number) const {
    return std::ranges::count(m_sizes, number) > 0;
}

FitAssessment FitCheck::assess(const Findings& findings) {
    if (m_latest && m_latest->first.values == findings.values && m_latest->first.functions == findings.functions &&
        m_latest->first.evidence.has_value() == findings.evidence.has_value()) {
        return m_latest->second;
    }
    FitAssessment assessment;
    if (findings.evidence) {
        assessment.uncertainty = uncertainty_of(findings.evidence->numbers);
    }
    add(assessment, object_to_functions(m_problem, findings.values, findings.functions, m_tolerance));
    try {
        judge(findings, assessment);
    } catch (const NoSolution& failure) {
        const std::optional<Objection> doubt =
            assessment.uncertainty ? object_to_doubt(findings, *assessment.uncertainty) : std::nullopt;
        add(assessment, Objection{Verdict::Unchecked,
                                  fmt::format("The fit cannot be checked by a classical forward solve, because {}.{}",
                                              failure.what(), doubt ? " " + doubt->reason : "")});
    }
    m_latest = {findings, assessment};
    return assessment;
}

Columns FitCheck::forward_misses(const Findings& findings, const std::vector<double>& values, double most_seconds) {
    if (m_problem.data_replace_conditions) {
        throw NoSolution("the observations stand in for a missing condition");
    }
    std::optional<Problem> resized;
    try {
        resized = m_sizes.empty() ? std::nullopt : std::optional(m_resized(m_problem, values));
    } catch (const InputError&) {
        throw NoSolution("sizes near those found make no shape");
    }
    const Problem& posed = resized ? *resized : m_problem;
    const Problem stated = with_functions(posed, findings.functions);
    m_latest_error = 0;
    Columns misses(m_problem.observations.size());
    for (int experiment = 0; experiment < std::ssize(m_problem.experiments); ++experiment) {
        const std::vector<double> own = experiment_values(m_problem, experiment, values);
        const Stopwatch clock;
        const Reference reference = solve_classically(forward_problem(posed, own, findings.functions), m_tolerance / 5,
                                                      std::min(m_seconds_left, most_seconds), m_stop);
        m_seconds_left -= clock.seconds();
        if (!reference.solution) {
            throw NoSolution(reference.description);
        }
        if (reference.error > m_tolerance / 3) {
            throw NoSolution(fmt::format("the best that could be had is good to just {:.1e}", reference.error));
        }
        m_latest_error = std::max(m_latest_error, reference.error);
        for (std::size_t index = 0; index < stated.observations.size(); ++index) {
            if (stated.observations[index].experiment == experiment) {
                misses[index] = misses_within(stated, stated.observations[index], *reference.solution, own);
            }
        }
    }
    return misses;
}

Columns FitCheck::central_difference(const Findings& findings, int number, double nudge) {
    const Interval range = m_problem.parameters[number].range.value_or(Interval{-INFINITY, INFINITY});
    std::vector<double> above = findings.values;
    std::vector<double> below = findings.values;
    above[number] = std::min(above[number] + nudge, range.high);
    below[number] = std::max(below[number] - nudge, range.low);
    const Columns high = forward_misses(findings, above);
    const Columns low = forward_misses(findings, below);
    const double span = above[number] - below[number];
    Columns slope;
    for (std::size_t series = 0; series < high.size(); ++series) {
        std::ranges::transform(high[series], low[series], std::back_inserter(slope.emplace_back()),
                               [span](double a, double b) { return (a - b) / span; });
    }
    return slope;
}

// Over a nudge that is shortened until the misses change little.
Columns FitCheck::slope_by(const Findings& findings, int number, double& nudge) {
    constexpr double retreat = 5; // from a size that makes no shape
    Columns slope;
    try {
        slope = central_difference(findings, number, nudge);
    } catch (const NoSolution&) {
        if (!is_size(number)) {
            throw;
        }
        slope = central_difference(findings, number, nudge /= retreat);
    }
    const bool too_long = std::ranges::any_of(m_columns, [&](const DataColumn& column) {
        return nudge * std::sqrt(column.mean_square(slope)) > 0.02 * column.spread;
    });
    return too_long && nudge > 1e-6 * std::abs(findings.values[number]) ? slope_by(findings, number, nudge /= 10)
                                                                        : slope;
}

// Slopes serve until a number has moved by more than a few nudges.
Uncertainty FitCheck::classical_uncertainty(const Findings& findings, const Columns& misses) {
    SolveErrors errors{m_tolerance, m_latest_error};
    std::vector<Evidence::Number> numbers = findings.evidence->numbers;
    bool current = !m_values_at_slopes.empty();
    for (std::size_t index = 0; current && index < numbers.size(); ++index) {
        const double moved = findings.values[m_numbers[index]] - m_values_at_slopes[m_numbers[index]];
        current = std::abs(moved) < 3 * numbers[index].nudge;
    }
    if (!current) {
        std::vector<Columns> slopes(numbers.size());
        std::vector<Columns> shorter(numbers.size());
        for (std::size_t index = 0; index < numbers.size(); ++index) {
            constexpr double shorter_share = 0.6;
            double nudge = numbers[index].nudge;
            slopes[index] = slope_by(findings, m_numbers[index], nudge);
            if (is_size(m_numbers[index])) {
                shorter[index] = central_difference(findings, m_numbers[index], shorter_share * nudge);
            }
        }
        m_shorter_slopes = std::move(shorter);
        m_slopes = std::move(slopes);
        m_values_at_slopes = findings.values;
    }
    m_noise = noise_levels(m_columns, misses, findings.evidence->freedom);
    for (std::size_t index = 0; index < numbers.size(); ++index) {
        numbers[index].effect = whitened(m_slopes[index], m_noise);
        errors.slopes.push_back(is_size(m_numbers[index])
                                    ? norm(minus(whitened(m_shorter_slopes[index], m_noise), numbers[index].effect))
                                    : 0);
    }
    m_minimum = {findings.values, whitened(misses, m_noise), std::move(numbers)};
    m_minimum.signal = 1 / unit_noise(m_columns, m_noise);
    const double solve_effect = m_minimum.signal * m_tolerance / 5;
    // Three deviations, and what the solutions' own errors may add.
    m_minimum.allowance = 9 + solve_effect * solve_effect;
    Uncertainty uncertainty = uncertainty_of(m_minimum.numbers, m_minimum.misses);
    if (!m_sizes.empty()) {
        allow_for_sizes(m_problem, m_minimum, errors, misses_elsewhere(findings), uncertainty);
        // No two meshes have quite the same minimum.
        m_step_allowance = std::max(1.0, solve_effect / std::hypot(1, m_minimum.signal * errors.solution));
    }
    return uncertainty;
}

RangeSearch FitCheck::search_ranges(const Findings& findings) {
    return pinnate::search_ranges(m_problem, m_minimum, misses_elsewhere(findings));
}

MissesAt FitCheck::misses_elsewhere(const Findings& findings) {
    // The end of a range may be far harder to solve, as where a viscosity vanishes.
    return [this, &findings, most_seconds = 1 + 10 * m_solve_seconds](const std::vector<double>& values) {
        std::optional<std::vector<double>> misses;
        try {
            misses = whitened(forward_misses(findings, values, most_seconds), m_noise);
        } catch (const NoSolution&) { // NOLINT(bugprone-empty-catch): the search reports how far it came
        } catch (const InputError&) { // NOLINT(bugprone-empty-catch): likewise, at values that make no problem
        }
        return misses && std::isfinite(dot(*misses, *misses)) ? misses : std::nullopt;
    };
}

void FitCheck::judge(const Findings& findings, FitAssessment& assessment) {
    const Stopwatch clock;
    const Columns misses = forward_misses(findings, findings.values);
    m_solve_seconds = clock.seconds();
    std::vector<Columns> offset_effects;
    for (const DataColumn& column : m_columns) {
        const std::optional<Objection> objection = object_to_misses(m_problem, column, misses, m_tolerance);
        const std::optional<SensorOffsets> offsets =
            objection ? offsets_that_explain(m_problem, column, misses, m_tolerance) : std::nullopt;
        if (offsets) {
            std::ranges::copy(offsets->effects, std::back_inserter(offset_effects));
            assessment.remark += fmt::format(" Each sensor of {} is off by a constant of its own, of about {:.2g}, "
                                             "which the deviations allow for.",
                                             column.name, offsets->size);
        } else {
            add(assessment, objection);
        }
    }
    if (!findings.evidence) {
        add(assessment, Objection{Verdict::Unchecked, "Whether the data determine the unknowns is not known, for lack "
                                                      "of time or of more observations than unknowns."});
        return;
    }
    Uncertainty& uncertainty = *assessment.uncertainty;
    const Uncertainty classical = classical_uncertainty(findings, misses);
    uncertainty = widened(uncertainty, classical);
    add(assessment, object_to_doubt(findings, uncertainty));
    const std::optional<Objection> off_minimum = object_to_steps(findings, uncertainty);
    assessment.short_of_minimum = off_minimum.has_value();
    add(assessment, off_minimum);
    // The classical solutions see all the data and keep the equations exactly, but hold the functions fixed.
    for (std::size_t index = 0; index < m_numbers.size(); ++index) {
        if (std::optional<double>& deviation = uncertainty.deviations[index]) {
            deviation = std::hypot(findings.functions.empty() ? *classical.deviations[index] : *deviation,
                                   classical.steps[index]);
        }
    }
    for (const Columns& effect : offset_effects) {
        const std::vector<double> shifts = uncertainty_of(m_minimum.numbers, whitened(effect, m_noise)).steps;
        for (std::size_t index = 0; index < shifts.size(); ++index) {
            if (std::optional<double>& deviation = uncertainty.deviations[index]) {
                deviation = std::hypot(*deviation, shifts[index]);
            }
        }
    }
    if (std::optional<Objection> strays =
            m_sizes.empty() ? std::nullopt
                            : object_to_strays(m_problem, m_resized, m_minimum, uncertainty, m_tolerance)) {
        strays->reason += assessment.objection ? " " + assessment.objection->reason : "";
        assessment.objection = strays;
    }
}

std::optional<Objection> FitCheck::object_to_steps(const Findings& findings, const Uncertainty& uncertainty) const {
    std::optional<Objection> objection;
    for (std::size_t index = 0; index < m_numbers.size() && uncertainty.undetermined.empty(); ++index) {
        const double step = uncertainty.steps[index];
        const double deviation = *uncertainty.deviations[index];
        const double value = findings.values[m_numbers[index]];
        if (!(std::abs(step) <=
              std::max(m_step_allowance * deviation, m_tolerance * findings.evidence->numbers[index].size))) {
            objection = {Verdict::Inaccurate,
                         fmt::format("A classical solution fits the data better with {} nearer {:.6g} than {:.6g}.",
                                     m_problem.parameters[m_numbers[index]].name, value + step, value)};
        }
    }
    return objection;
}

std::optional<Objection> FitCheck::object_to_doubt(const Findings& findings, const Uncertainty& uncertainty) const {
    std::vector<std::string> sentences;
    for (const std::vector<std::size_t>& group : uncertainty.undetermined) {
        std::vector<std::string> names;
        names.reserve(group.size());
        for (const std::size_t member : group) {
            names.push_back(m_problem.parameters[m_numbers[member]].name);
        }
        sentences.push_back(describe_undetermined(names));
    }
    const std::vector<double>& deviations = findings.evidence->function_deviations;
    for (std::size_t index = 0; index < deviations.size(); ++index) {
        if (std::isinf(deviations[index])) {
            sentences.push_back(
                describe_undetermined(std::array{std::span(m_problem.fields).last(deviations.size())[index].name}));
        } else if (!(deviations[index] <= m_tolerance)) {
            sentences.push_back(fmt::format("The data determine {} to about {:.1e} of its variation, which is not "
                                            "within the tolerance.",
                                            std::span(m_problem.fields).last(deviations.size())[index].name,
                                            deviations[index]));
        }
    }
    if (sentences.empty()) {
        return {};
    }
    return Objection{Verdict::Inaccurate, fmt::format("{}", fmt::join(sentences, " "))};
}

std::vector<double> FitCheck::whitened(const Columns& series, std::span<const double> noise) const {
    std::vector<double> all;
    for (std::size_t column = 0; column < noise.size(); ++column) {
        for (const std::size_t index : m_columns[column].series) {
            std::ranges::transform(series[index], std::back_inserter(all),
                                   [level = noise[column]](double value) { return value / level; });
        }
    }
    return all;
}

} // namespace pinnate
