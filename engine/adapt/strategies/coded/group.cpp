#include "adapt/strategy.hpp"

namespace pinnate {

std::vector<Strategy> coded_strategies() {
    return {};
}

} // namespace pinnate
