#include "adapt/strategies/data/group.hpp"

#include "adapt/strategies/tuning/group.hpp"

#include <algorithm>

namespace pinnate {
namespace {

const std::vector<DataStrategy>& members() {
    static const std::vector<DataStrategy> all{solver_data_strategy(), multi_fidelity_strategy(),
                                               gradient_enhanced_strategy(), learned_weights_strategy()};
    return all;
}

} // namespace

std::vector<Strategy> data_strategies() {
    std::vector<Strategy> all;
    std::ranges::transform(members(), std::back_inserter(all), &DataStrategy::strategy);
    return all;
}

const DataStrategy* as_data_strategy(const ChosenStrategy& chosen) {
    static const DataStrategy search = architecture_search_strategy();
    if (chosen.strategy.info.name == search.strategy.info.name) {
        return &search;
    }
    const auto found = std::ranges::find(members(), chosen.strategy.info.name,
                                         [](const DataStrategy& each) { return each.strategy.info.name; });
    return found != members().end() ? &*found : nullptr;
}

} // namespace pinnate
