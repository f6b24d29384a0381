#include "study/sweep/reported_names.hpp"

#include <algorithm>

namespace pinnate {

std::vector<std::string> reported_names(const Problem& problem) {
    std::vector<std::string> names;
    std::ranges::transform(problem.quantities, std::back_inserter(names), &Quantity::name);
    for (const Parameter& each : problem.parameters) {
        if (each.unknown) {
            names.push_back(each.name);
        }
    }
    return names;
}

} // namespace pinnate
