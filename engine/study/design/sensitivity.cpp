#include "study/design/evaluator.hpp"
#include "study/design/sobol_indices.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <numeric>

namespace pinnate {
namespace design {
namespace {

// Groups of samples by default. Sobol's sequence is most even at powers of two.
constexpr std::size_t quick_groups = 1024;
constexpr std::size_t solved_groups = 64;
// The indices hold for independent parameters, which those of the samples that have answers are not.
constexpr double most_missing_share = 0.01;

std::size_t count_missing(const std::vector<double>& values) {
    return std::ranges::count_if(values, [](double value) { return !std::isfinite(value); });
}

bool misses_too_many(const std::vector<double>& values) {
    return static_cast<double>(count_missing(values)) > most_missing_share * static_cast<double>(values.size());
}

QuantitySpread summarise(std::vector<double> values, std::size_t dimensions) {
    QuantitySpread spread{.influences =
                              sobol_indices(misses_too_many(values) ? std::span<const double>() : values, dimensions)};
    std::erase_if(values, [](double value) { return !std::isfinite(value); });
    const auto count = static_cast<double>(values.size());
    spread.mean = values.empty() ? no_value : std::reduce(values.begin(), values.end()) / count;
    double squares = 0;
    for (const double value : values) {
        squares += (value - spread.mean) * (value - spread.mean);
    }
    spread.deviation = values.size() < 2 ? no_value : std::sqrt(squares / (count - 1));
    std::ranges::sort(values);
    for (const double share : quantile_shares()) {
        spread.quantiles.push_back(quantile_of(values, share));
    }
    return spread;
}

void note_doubts(DesignStudy& study, const Problem& problem, std::span<const Distribution> varied) {
    for (std::size_t column = 0; column < varied.size(); ++column) {
        const Parameter& each = problem.parameters[varied[column].parameter];
        const auto is_outside = [&](double value) { return value < each.range->low || value > each.range->high; };
        if (const auto count =
                each.range && each.function.empty() ? std::ranges::count_if(study.samples[column], is_outside) : 0;
            count > 0) {
            study.notes.push_back(fmt::format("{} of the samples lie outside the range of '{}', {:g} to {:g}. Those "
                                              "that can be solved count like any other.",
                                              count, each.name, each.range->low, each.range->high));
        }
    }
    for (std::size_t column = varied.size(); column < varied.size() + study.quantity_count; ++column) {
        if (const std::vector<double>& values = study.samples[column]; misses_too_many(values)) {
            study.notes.push_back(fmt::format("'{}' has no value in {} of the {} samples, so its figures are those of "
                                              "the rest, and it has no Sobol indices. Narrow the scatter.",
                                              study.names[column], count_missing(values), values.size()));
        }
    }
    if (const std::size_t least = fewest_groups * (varied.size() + 2); row_count(study.samples) < least) {
        study.notes.push_back(fmt::format("Sobol's indices need at least {} samples here.", least));
    }
}

} // namespace
} // namespace design

std::vector<double> quantile_shares() {
    return {0.01, 0.05, 0.25, 0.5, 0.75, 0.95, 0.99};
}

DesignOutcome sensitivity(const Problem& problem, const DesignRequest& request, const SolveOptions& options,
                          const DesignObserver& observer, const std::stop_token& stop) {
    using namespace design;
    const Plan plan(DesignKind::Sensitivity, problem, request, options);
    Evaluator evaluator(problem, plan, options, 1, observer, stop);
    DesignOutcome outcome{plan.study()};
    DesignStudy& study = outcome.study;
    const std::vector<Distribution>& varied = plan.varied();

    evaluator.tell("taking derivatives", 0);
    const Answer centre = evaluator.answer(evaluator.own_values());
    const std::vector<Row> derivatives = evaluator.derivatives(centre);

    const std::size_t groups = evaluator.is_quick() ? quick_groups : solved_groups;
    std::vector<std::vector<double>> members = paired_points(
        request.samples.value_or(std::min(groups * (varied.size() + 2), most_samples)), varied.size(), options.seed);
    for (std::vector<double>& member : members) {
        member = values_at(varied, member);
    }
    const std::vector<Answer> answers = evaluator.answers(members, "sampling");
    if (!answers.empty() && std::ranges::none_of(answers, [](const Answer& each) { return each.failure.empty(); })) {
        throw InputError("No sample could be solved. " + answers.front().failure);
    }
    for (const Answer& answer : answers) {
        if (answer.source == Answer::Source::None && answer.failure.empty()) {
            break; // stopped
        }
        append(study.samples, plan.row(answer.values, answer.quantities));
    }

    for (std::size_t quantity = 0; quantity < study.quantity_count; ++quantity) {
        const std::size_t column = varied.size() + quantity;
        QuantitySpread& spread = study.spreads.emplace_back(summarise(study.samples[column], varied.size()));
        spread.value = centre.quantities[quantity];
        for (std::size_t dimension = 0; dimension < varied.size(); ++dimension) {
            spread.influences[dimension].derivative = derivatives[dimension][quantity];
        }
    }
    std::ranges::transform(varied, std::back_inserter(study.parameter_deviations), &Distribution::deviation);
    note_doubts(study, problem, varied);
    evaluator.conclude(outcome);
    return outcome;
}

} // namespace pinnate
