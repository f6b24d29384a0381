#include "strategies/combination.hpp"
#include "strategies/meta/task_sampler.hpp"
#include "strategies/pretrain.hpp"
#include "study/records/serialisation.hpp"

#include <pinnate/execution.hpp>
#include <pinnate/library.hpp>

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <stdexcept>

namespace pinnate {
namespace {

// The strategies of each job. Those that use anchors come first and together, since they use the same ones.
std::vector<std::vector<std::string>> jobs_of(const std::vector<std::string>& strategies) {
    std::vector<std::vector<std::string>> jobs(1);
    for (const std::string& text : strategies) {
        const bool has_part = ChosenStrategy(text).needs() == Needs::OwnPart;
        (has_part ? jobs.emplace_back() : jobs.front()).push_back(text);
    }
    if (jobs.size() > 1 && jobs.front().empty()) {
        jobs.erase(jobs.begin());
    }
    return jobs;
}

bool takes_task_sampler(const std::string& strategy) {
    return std::ranges::any_of(members_of(ChosenStrategy(strategy)), [](const ChosenStrategy& member) {
        return member.needs() == Needs::OwnPart && is_multi_task(member.strategy.info);
    });
}

void add_parts(Library& library, const Library& from, const std::string& strategy) {
    for (const ChosenStrategy& member : members_of(ChosenStrategy(strategy))) {
        if (const auto part = from.parts.find(member.strategy.info.name); part != from.parts.end()) {
            library.parts[part->first] = part->second;
        }
    }
    if (library.anchors.empty()) {
        library.anchors = from.anchors;
        library.parts.insert(from.parts.begin(), from.parts.end()); // some describe the anchors
    }
}

} // namespace

Library pretrain_together(Communicator* communicator, const Problem& problem, const PretrainOptions& options,
                          const Observer& observer, const std::stop_token& stop) {
    if (communicator == nullptr) {
        return pretrain(problem, options, observer, stop);
    }
    validate(problem, options);
    const std::vector<std::vector<std::string>> jobs = jobs_of(options.strategies);
    std::vector<std::string> names;
    names.reserve(jobs.size());
    for (const std::vector<std::string>& strategies : jobs) {
        names.push_back(fmt::format("pre-training for {}", fmt::join(strategies, ", ")));
    }
    PretrainOptions each = options;
    each.on_growth = nullptr;
    const std::string earlier = communicator->broadcast(options.resume ? pack(*options.resume) : "");
    each.resume = earlier.empty() ? nullptr : std::make_shared<const Library>(unpack_library(earlier));
    const Stopwatch clock;
    if (Library reduced = pretrain(Pretraining::ReducedBases, communicator, problem, each, observer, stop);
        !reduced.reduced.empty()) {
        each.resume = std::make_shared<const Library>(std::move(reduced));
    }
    constexpr double least_share = 0.05;
    each.seconds = std::max(each.seconds - clock.seconds(), least_share * each.seconds) /
                   std::ceil(static_cast<double>(jobs.size()) / static_cast<double>(communicator->size()));

    std::map<std::size_t, Library> finished;
    const auto work = [&](std::size_t job) -> std::optional<std::string> {
        each.strategies = jobs[job];
        // A job that has no use for the sampler would refuse it.
        const bool samples = jobs.size() == 1 || std::ranges::any_of(jobs[job], takes_task_sampler);
        each.task_sampler = samples ? options.task_sampler : std::nullopt;
        const Library library = pretrain(Pretraining::Rest, nullptr, problem, each, observer, stop);
        return stop.stop_requested() ? std::nullopt : std::optional(pack(library));
    };
    const auto collect = [&](std::size_t job, const std::string& bytes) { finished[job] = unpack_library(bytes); };
    if (!communicator->share(names, work, collect)) {
        throw std::runtime_error("Pre-training was stopped. The same command carries on with the unfinished parts.");
    }
    Library library = finished.at(0);
    for (std::size_t job = 1; job < jobs.size(); ++job) {
        const Library& own = finished.at(job);
        add_parts(library, own, jobs[job].front());
        library.pretrain_seconds += own.pretrain_seconds - (each.resume ? each.resume->pretrain_seconds : 0);
    }
    return library;
}

} // namespace pinnate
