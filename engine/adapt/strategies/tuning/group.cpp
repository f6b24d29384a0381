#include "adapt/strategy.hpp"

namespace pinnate {

std::vector<Strategy> tuning_strategies() {
    return {};
}

} // namespace pinnate
