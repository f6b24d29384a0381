#pragma once

#include "problem/shape.hpp"

namespace pinnate {

// A plane shape of lines and circles, without 'box', whose convex corners become arcs of the radius `outer`, and whose
// re-entrant ones arcs of the radius `inner`. A constant 0 leaves them sharp. The result follows the parameters, but is
// arranged for the given values. Throws InputError if a radius does not fit.
Shape with_rounded_corners(const Shape& shape, const Expr& outer, const Expr& inner,
                           std::span<const double> parameters);

} // namespace pinnate
