#include "adapt/strategy.hpp"

#include "base/suggestion.hpp"

namespace pinnate {
namespace {

const std::vector<Strategy>& strategies() {
    static const std::vector<Strategy> all{
        {{"auto", "Fine-tunes from a library that holds the problem's family, and otherwise starts afresh."},
         run_auto,
         true},
        {{"scratch", "Starts from random weights, with no library."}, run_scratch},
        {{"fine-tune", "Retrains every weight of the library's best anchor.", true}, run_fine_tune, true},
        {{"collocation", "The classical baseline: Chebyshev polynomials, fitted by Newton's method."}, run_collocation},
    };
    return all;
}

} // namespace

std::vector<StrategyInfo> list_strategies() {
    std::vector<StrategyInfo> infos;
    for (const Strategy& strategy : strategies()) {
        infos.push_back(strategy.info);
    }
    return infos;
}

const Strategy& find_strategy(const std::string& name) {
    std::vector<std::string> names;
    for (const Strategy& strategy : strategies()) {
        if (strategy.info.name == name) {
            return strategy;
        }
        names.push_back(strategy.info.name);
    }
    throw InputError("There is no strategy called '" + name + "'." + did_you_mean(name, names));
}

} // namespace pinnate
