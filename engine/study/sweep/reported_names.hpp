#pragma once

#include <pinnate/problem.hpp>

namespace pinnate {

// What a solve of the problem reports: its quantities, then its unknown numbers.
std::vector<std::string> reported_names(const Problem& problem);

} // namespace pinnate
