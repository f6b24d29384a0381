#pragma once

#include "study/design/search.hpp"

namespace pinnate::design {

// Designs that meet the limits, and that none betters in both objectives, in order of the first. If none meets the
// limits, the one that comes nearest.
std::vector<Row> find_front(Search& search, Evaluator& evaluator);

} // namespace pinnate::design
