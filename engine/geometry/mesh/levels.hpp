#pragma once

#include "geometry/mesh/mesher.hpp"

namespace pinnate {

// Smooth formulas among whose zeros are all the places where one of `levels` changes sign. Any values that are given
// take the parameters' place. Throws MeshFailure if they would be too many.
std::vector<Expr> smooth_branches(std::span<const Expr> levels, std::span<const double> parameters);

// Levels with all the sign changes of this one, but one square root or quotient fewer. None if it has no such form.
std::vector<Expr> clear_root_or_fraction(const Expr& level);

// A place on a surface, and a step across it of a few geometric tolerances.
struct SurfaceProbe {
    Vector3 point{};
    Vector3 across{};
};

SurfaceProbe probe_across(const Vector3& point, const Vector3& normal, const Vector3& geometric_tolerance);

// At each probe, whether one of the formulas jumps.
std::vector<bool> jumps_at(std::span<const SurfaceProbe> probes, std::span<const Expr> formulas, const Domain& domain);

} // namespace pinnate
