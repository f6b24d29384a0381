#pragma once

#include <pinnate/problem.hpp>

namespace pinnate {

// An expanded formula for points, in which hoop terms such as u/r have their limits on the axis, and not 0/0.
Expr with_axis_limits(const Problem& problem, const Expr& formula);

// The same for a quantity at `place`, which may be sought right beside the axis.
Expr with_axis_limits(const Problem& problem, const Expr& formula, const Place& place);

} // namespace pinnate
