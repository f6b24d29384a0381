#pragma once

#include "plots/legend.hpp"

#include <map>
#include <string>

namespace pinnate::gui {

using Looks = std::map<std::string, LegendEntry>;

// A strategy's colour, dashes and marker follow from its place in the catalogue, so they are the same in every study.
// Only where two contenders would share a colour or a pattern does the later one take the next that is free.
Looks looks_of(const std::vector<std::string>& contenders);

} // namespace pinnate::gui
