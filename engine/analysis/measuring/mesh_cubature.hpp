#pragma once

#include "analysis/measuring/cubature.hpp"

namespace pinnate {

// As integrate(), over the cells or facets of a mesh that follows the integrand's jumps. It serves parts from files.
// Nothing for a place that is neither a volume nor a surface at one time, or if no mesh can follow the jumps.
std::optional<IntegralEstimate> integrate_over_mesh(std::span<const Expr> integrands, const Place& place,
                                                    const Subject& subject, const IntegralGoal& goal);

} // namespace pinnate
