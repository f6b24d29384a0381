#include "adapt/strategy.hpp"

#include "base/suggestion.hpp"
#include "model/backdrop.hpp"

namespace pinnate {
namespace {

const std::vector<Strategy>& strategies() {
    static const std::vector<Strategy> all = [] {
        std::vector<Strategy> list;
        for (const auto group : {plain_strategies, anchor_strategies, basis_strategies, staged_strategies,
                                 data_strategies, start_strategies, coded_strategies, tuning_strategies}) {
            std::ranges::move(group(), std::back_inserter(list));
        }
        return list;
    }();
    return all;
}

const Strategy& find_strategy(const std::string& name) {
    std::vector<std::string> names;
    for (const Strategy& strategy : strategies()) {
        if (names.emplace_back(strategy.info.name) == name) {
            return strategy;
        }
    }
    throw InputError("There is no strategy called '" + name + "'." + did_you_mean(name, names));
}

std::string after_name(const std::string& text) {
    const std::size_t colon = text.find(':');
    return colon == std::string::npos ? "" : text.substr(colon + 1);
}

} // namespace

std::vector<StrategyInfo> list_strategies() {
    std::vector<StrategyInfo> infos;
    for (const Strategy& strategy : strategies()) {
        infos.push_back(strategy.info);
    }
    return infos;
}

ChosenStrategy::ChosenStrategy(const std::string& text)
    : strategy(find_strategy(text.substr(0, text.find(':')))), options(strategy.info, after_name(text)) {}

Needs ChosenStrategy::needs() const {
    return strategy.needs != nullptr ? strategy.needs(options) : strategy.info.needs;
}

std::optional<std::string> ChosenStrategy::why_not(const Problem& problem) const {
    if (!problem.observations.empty() && !strategy.info.fits_data) {
        return "It cannot fit [data].";
    }
    return strategy.why_not != nullptr ? strategy.why_not(problem, options) : std::nullopt;
}

Outcome ChosenStrategy::run(Session& session, const Transfer* transfer) const {
    Outcome outcome = strategy.run != nullptr
                          ? strategy.run(session, transfer, options)
                          : Outcome{.fit = train(strategy.start(session, transfer, options), session),
                                    .used_library = transfer != nullptr};
    outcome.fit.model = absorb_backdrop(std::move(outcome.fit.model));
    if (outcome.strategy.empty()) {
        outcome.strategy = strategy.info.name;
    }
    return outcome;
}

} // namespace pinnate
