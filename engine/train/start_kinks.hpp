#pragma once

#include "train/setup.hpp"

namespace pinnate {

// For diffusion along a line, the layers that spread from kinks and steps in the initial values, as where the ends of a
// periodic line meet; 0 for any other field. The formula is smooth after the start, and periodic if the line is, so
// adding it to a model leaves the problem as it was, however rough its amplitudes are.
Expr start_kinks(const Setup& setup, int field_index);

} // namespace pinnate
