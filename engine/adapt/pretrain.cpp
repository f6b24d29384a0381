#include "adapt/pretrain.hpp"

#include "adapt/anchors.hpp"
#include "adapt/referee.hpp"
#include "adapt/strategy.hpp"
#include "base/parallel.hpp"
#include "problem/problem_file.hpp"
#include "train/descent.hpp"

#include <algorithm>
#include <cmath>
#include <fmt/core.h>

namespace pinnate {
namespace {

// A member of the family: for each ranged parameter, a position from 0 to 1 along its scale.
using Task = std::vector<double>;

std::vector<Parameter> ranged_parameters(const Problem& problem) {
    std::vector<Parameter> ranged;
    std::ranges::copy_if(problem.parameters, std::back_inserter(ranged),
                         [](const Parameter& each) { return each.range && !each.unknown; });
    return ranged;
}

std::map<std::string, double> settings_for(const std::vector<Parameter>& ranged, const Task& task) {
    std::map<std::string, double> settings;
    for (std::size_t index = 0; index < ranged.size(); ++index) {
        const auto [low, high] = *ranged[index].range;
        const double value =
            ranged[index].logarithmic ? low * std::pow(high / low, task[index]) : std::lerp(low, high, task[index]);
        settings[ranged[index].name] = std::clamp(value, low, high);
    }
    return settings;
}

// The centre, and then always the task farthest from those before it, so that any first few cover the family.
std::vector<Task> spread_tasks(std::size_t dimensions, Random& random) {
    constexpr int steps = 16;
    const std::size_t count = dimensions == 1 ? steps + 1 : 64;
    std::vector<Task> candidates(2000, Task(dimensions));
    for (Task& candidate : candidates) {
        std::ranges::generate(candidate, [&] { return static_cast<double>(random() % (steps + 1)) / steps; });
    }
    std::vector<double> gaps(candidates.size(), std::numeric_limits<double>::infinity());
    std::vector<Task> tasks{Task(dimensions, 0.5)};
    while (tasks.size() < count) {
        for (std::size_t index = 0; index < candidates.size(); ++index) {
            Task offset = candidates[index];
            add_scaled(offset, -1, tasks.back());
            gaps[index] = std::min(gaps[index], dot(offset, offset));
        }
        tasks.push_back(candidates[std::ranges::max_element(gaps) - gaps.begin()]);
    }
    return tasks;
}

void validate(const Problem& problem, const PretrainOptions& options) {
    if (ranged_parameters(problem).empty()) {
        throw InputError("A library covers a family of problems, but no parameter has a range. Give one, as in "
                         "nu = { value = 0.01, range = [0.003, 0.1] }.",
                         {problem.source->name});
    }
    if (!problem.observations.empty()) {
        throw InputError("A library cannot be trained on a fit to data. Remove [data] and [unknowns].",
                         {problem.source->name});
    }
    for (const std::string& name : options.strategies) {
        if (!find_strategy(name).uses_library) {
            throw InputError("The strategy '" + name + "' uses no library, so there is nothing to pre-train for it.");
        }
    }
    validate_limits(options.tolerance, options.seconds, options.threads);
}

// Anchors after the first continue from an earlier one, so that all share a weight space.
std::optional<Anchor> solve_anchor(const Problem& task, const Library& library, SessionOptions options) {
    const Setup setup(task);
    Referee referee(task, options.tolerance, options.seconds / 2, options.stop);
    options.judge = referee.judge();
    options.judge_counts = true;
    Session session(setup, std::move(options));
    const Window whole{setup.domain.box()};
    Fit fit = descend(session, library.anchors.empty()
                                   ? descent_stage(session, whole, fresh_model(session, whole), Start::Random, {})
                                   : stage_from_best_anchor(session, library, {}));
    const bool cut_short = fit.ending == Ending::Stopped || session.ledger().iterations == 0;
    if (!std::isfinite(fit.loss) || (cut_short && fit.ending != Ending::Converged && !library.anchors.empty())) {
        return {};
    }
    const bool checked = session.ledger().judge_seconds > 0;
    const std::optional<double> error = checked ? referee.assess(fit.model).error : std::nullopt;
    return Anchor{std::move(fit.model), fit.loss, error};
}

} // namespace

Library pretrain(const Problem& problem, const PretrainOptions& options, const Observer& observer,
                 const std::stop_token& stop) {
    validate(problem, options);
    const Stopwatch clock;
    const ThreadLimit limit(options.threads);
    const std::vector<Parameter> ranged = ranged_parameters(problem);
    Random random(options.seed);
    const std::vector<Task> tasks = spread_tasks(ranged.size(), random);

    Library library{.family = *problem.source, .tolerance = options.tolerance, .seed = options.seed};
    for (std::size_t index = 0; index < tasks.size(); ++index) {
        const double left = options.seconds - clock.seconds();
        if (index > 0 && (left < 0.02 * options.seconds || stop.stop_requested())) {
            break;
        }
        SessionOptions limits{.tolerance = options.tolerance,
                              .seconds = std::min(left, options.seconds / (index == 0 ? 2 : 6)),
                              .seed = random(),
                              .stop = stop};
        if (observer) {
            limits.observer = [&, begun = clock.seconds()](Progress progress) {
                progress.activity = fmt::format("anchor {} of {}: {}", index + 1, tasks.size(), progress.activity);
                progress.now.seconds += begun;
                observer(progress);
            };
        }
        Problem task = with_parameters(problem, settings_for(ranged, tasks[index]));
        if (!library.anchors.empty()) {
            task.training.width = library.anchors.front().model.pieces.front().networks.front().widths.front();
        }
        if (std::optional<Anchor> anchor = solve_anchor(task, library, std::move(limits))) {
            library.anchors.push_back(std::move(*anchor));
        }
    }
    if (library.anchors.empty()) {
        throw std::runtime_error("Training diverged for every anchor, so there is no library to save.");
    }
    library.pretrain_seconds = clock.seconds();
    return library;
}

} // namespace pinnate
