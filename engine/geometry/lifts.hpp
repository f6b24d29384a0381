#pragma once

#include "geometry/patch.hpp"

namespace pinnate {

// The ways in which patches turn points of their cells into their own. Each refers to `geometry`.

// For a cell that is a side of the box.
Lift with_normal(int coordinate, double outward);
// In many dimensions a patch for each side would cost more than the points, so the sides take turns instead.
Lift onto_sides(std::vector<Geometry::Side> sides);
// Along the space coordinate `axis`. Normals are the face's gradient times the sign `outward`.
Lift onto_face(const Geometry& geometry, const Face& face, int axis, double outward);
// Likewise onto those sides of a meshed shape that are in a group. `groups` is by side.
Lift onto_facets(const Geometry& geometry, std::shared_ptr<const std::vector<int>> groups, int group, int axis);
Lift into_region(const Geometry& geometry);
// For a cell that fixes some space coordinates. Its points get normals if all lie on smooth boundary.
Lift into_slice(const Geometry& geometry, const Region::Selection& part, bool boundary_only);
// Normals point up the level.
Lift onto_level(const Geometry& geometry, const Expr& level);

// Keeps the points of a face that are on the selected boundary, and turns their normals outward.
Filter on_boundary(const Geometry& geometry, const Face& face, std::shared_ptr<const Region::Selection> part);

} // namespace pinnate
