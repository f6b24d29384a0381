#pragma once

#include "train/setup.hpp"

namespace pinnate {

// For a wave equation on a line, the jumps in curvature that run to and fro from a held end whose acceleration at the
// start differs from the equation's; 0 for any other field. The formula has continuous slopes, so adding it to a model
// leaves the problem as it was, however rough its amplitudes are.
Expr wave_fronts(const Setup& setup, int field_index);

} // namespace pinnate
