#include "adapt/strategy.hpp"

namespace pinnate {

std::vector<Strategy> start_strategies() {
    return {};
}

} // namespace pinnate
