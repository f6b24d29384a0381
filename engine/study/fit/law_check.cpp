#include "study/fit/law_check.hpp"

#include "analysis/measuring/quantities.hpp"
#include "base/infinity.hpp"
#include "classical/reference.hpp"
#include "verify/fits/sensor_offsets.hpp"

#include <pinnate/execution.hpp>
#include <pinnate/units.hpp>

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

namespace pinnate {
namespace {

// A law takes up most of what is wrong with the equations, so what it leaves must be small whatever the tolerance.
constexpr double largest_pattern = 1e-3;
// By how much the laws may widen a number's or a level's deviation. Beyond that, only rounding tells them apart.
constexpr double most_law_inflation = 3e5;
constexpr double open_level = 10; // a deviation, in sizes of a law, at which its band says nothing

class LawCheck {
public:
    LawCheck(const Problem& problem, const inverse::LawFit& fit, double tolerance, double seconds,
             const std::stop_token& stop)
        : m_problem(problem), m_fit(fit), m_tolerance(tolerance), m_seconds(seconds), m_stop(stop),
          m_trials(problem, *fit.expansion, [this](const Problem& forward) { return solve(forward); }) {}

    LawAssessment assess() {
        std::optional<inverse::LawTrial> trial = m_trials.solve(m_fit.values, true);
        const std::optional<std::vector<Columns>> slopes =
            trial ? m_trials.slopes(*trial, m_fit.directions.value()) : std::nullopt;
        if (!slopes) {
            return {.objection = Objection{
                        Verdict::Unchecked,
                        fmt::format("The law cannot be checked by classical solves, because {}.", m_failure)}};
        }
        return judge(*trial, *slopes);
    }

private:
    std::optional<inverse::LawSolve> solve(const Problem& forward) {
        constexpr double finer = 0.03;
        Reference reference = solve_classically(forward, m_fit.accuracy, m_seconds - m_clock.seconds(), m_stop);
        // One failure in dozens would end the check, and a coarse solution may fail its audit at a singular corner.
        if (!reference.solution && m_clock.seconds() < m_seconds) {
            reference = solve_classically(forward, finer * m_fit.accuracy, m_seconds - m_clock.seconds(), m_stop);
        }
        if (!reference.solution) {
            m_failure = reference.description;
            return {};
        }
        m_error = std::max(m_error, reference.error);
        inverse::LawSolve solved{reference.solution, reference.error};
        if (!forward.quantities.empty()) {
            const Domain domain(forward);
            const std::vector<double> parameters = forward.parameter_values();
            for (const Quantity& quantity : forward.quantities) {
                solved.quantities.push_back(measure(quantity, forward,
                                                    {domain, *reference.solution, parameters, reference.boxes},
                                                    m_fit.accuracy)
                                                .value);
            }
        }
        return solved;
    }

    // Misses that are not noise, and the solutions' errors, do not average out over the observations.
    double systematic_error(const inverse::LawTrial& trial, LawAssessment& assessment) const {
        constexpr double least_error = 1e-7; // below it, the rounding of the normal equations would pass for knowledge
        double error = std::max(m_error, least_error);
        for (const DataColumn& column : m_trials.columns()) {
            const std::optional<Objection> any =
                object_to_misses(m_problem, column, trial.misses, std::max(m_error, least_error));
            if (!any || any->verdict != Verdict::Inaccurate) {
                continue;
            }
            error = std::max(error, std::sqrt(column.mean_square(trial.misses)) / column.spread);
            const double allowance = std::min(m_tolerance, largest_pattern);
            if (!assessment.objection && !offsets_that_explain(m_problem, column, trial.misses, allowance)) {
                assessment.objection = object_to_misses(m_problem, column, trial.misses, allowance);
            }
        }
        return error;
    }

    LawAssessment judge(const inverse::LawTrial& trial, const std::vector<Columns>& slopes) const {
        LawAssessment assessment;
        const double systematic = systematic_error(trial, assessment);
        const std::vector<double> levels = noise_levels(m_trials.columns(), trial.misses, m_fit.freedom);
        const inverse::Information information = m_trials.information(trial, slopes, levels, systematic);
        const inverse::Posterior posterior(*m_fit.expansion, information, m_fit.values, m_fit.sizes);
        const inverse::Smoothing smoothing = posterior.likeliest_smoothing();
        const double noise = std::hypot(unit_noise(m_trials.columns(), levels), systematic);
        assessment.evidence = m_trials.evidence(trial, posterior, smoothing, noise);

        const Columns departures = posterior.departures(noise);
        const auto deviation_of = [&](const std::function<double(std::size_t)>& slope_by) {
            std::vector<double> gradient(slopes.size());
            for (std::size_t which = 0; which < gradient.size(); ++which) {
                gradient[which] = slope_by(which);
            }
            double deviation = departures.empty() ? NAN : 0;
            std::ranges::for_each(departures, [&](const std::vector<double>& each) {
                deviation = std::hypot(deviation, dot(each, gradient));
            });
            return deviation;
        };
        for (std::size_t index = 0; index < m_problem.quantities.size(); ++index) {
            assessment.quantity_deviations.push_back(
                deviation_of([&](std::size_t which) { return slopes[which].back()[index]; }));
        }
        Evidence& evidence = *assessment.evidence;
        const std::size_t stated = evidence.numbers.size();
        for (std::size_t index = 0; index < m_fit.expansion->numbers().size(); ++index) {
            const double deviation = deviation_of([&](std::size_t which) { return which == index ? 1 : 0; });
            const bool is_open =
                !(deviation < most_law_inflation * noise / std::sqrt(information.data(index, index))) ||
                (index >= stated && deviation > open_level * m_fit.sizes[m_fit.expansion->numbers()[index]]);
            if (index < stated) {
                assessment.number_deviations.push_back(deviation);
            }
            if (is_open && index < stated) {
                std::ranges::fill(evidence.numbers[index].effect, 0);
            } else if (is_open) {
                evidence.function_deviations[index - stated] = infinity;
                evidence.bands[index - stated].back().clear();
            }
        }
        return assessment;
    }

    const Problem& m_problem;
    const inverse::LawFit& m_fit;
    double m_tolerance;
    double m_seconds;
    std::stop_token m_stop;
    Stopwatch m_clock;
    inverse::LawTrials m_trials;
    double m_error = 0; // the largest of any solve
    std::string m_failure = "their values are not finite";
};

} // namespace

LawAssessment check_laws(const Problem& problem, const inverse::LawFit& fit, double tolerance, double seconds,
                         const std::stop_token& stop) {
    return LawCheck(problem, fit, tolerance, seconds, stop).assess();
}

std::string describe_reach(std::span<const LawResult> laws) {
    std::string text;
    for (const LawResult& law : laws) {
        text += fmt::format(" The law {} is for {} from {:.4g} to {}.", law.name, law.argument, law.arguments.front(),
                            with_unit(fmt::format("{:.4g}", law.arguments.back()), law.argument_unit));
    }
    return text;
}

std::vector<LawResult> as_shown(const Problem& problem, std::vector<LawResult> laws) {
    for (LawResult& law : laws) {
        const Unit unit = unit_of(problem, law.name);
        const Unit argument_unit = unit_of(problem, law.argument);
        law.arguments = argument_unit.from_si(std::move(law.arguments));
        law.values = unit.from_si(std::move(law.values));
        law.deviations = unit.difference().from_si(std::move(law.deviations));
        law.unit = unit.text;
        law.argument_unit = argument_unit.text;
    }
    return laws;
}

} // namespace pinnate
