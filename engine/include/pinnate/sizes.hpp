#pragma once

// Sizes that a run finds: unknowns that set a bound, a shape or a place, and the number that stands for infinity.

#include <pinnate/problem.hpp>

#include <span>

namespace pinnate {

bool finds_sizes(const Problem& problem);

// The problem with its unknown sizes at `values`, which are those of all parameters, as a model holds them. Any other
// problem is returned as it is. The source stays the same. Throws InputError if the sizes spoil the geometry.
Problem with_sizes(const Problem& problem, std::span<const double> values);

} // namespace pinnate
