#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace pinnate {

// " Did you mean 'x'?" for the known name that `name` most likely misspells, or "" when none is near.
std::string did_you_mean(std::string_view name, const std::vector<std::string>& known);

} // namespace pinnate
