#pragma once

#include <pinnate/problem.hpp>

namespace pinnate {

// The conditions that hold `elsewhere` and have no boundary left, by their places in the file's list, ascending. Needs
// what sketch_problem does.
std::vector<int> idle_conditions(ProblemSource source, const std::optional<std::filesystem::path>& folder);

} // namespace pinnate
