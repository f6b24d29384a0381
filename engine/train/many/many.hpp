#pragma once

#include "train/trainer.hpp"

namespace pinnate {

// More than four, where features that fill the box would be too many.
bool has_many_coordinates(const Setup& setup);

// Tries ever more general models: polynomials in a few coordinates at a time, a small network of the problem's long
// sums, and a network of every coordinate. Throws InputError for a problem or a [training] table that is too large.
Fit solve_in_many_coordinates(Session& session);

} // namespace pinnate
