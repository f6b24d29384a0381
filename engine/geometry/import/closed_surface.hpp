#pragma once

#include "geometry/body/triangles.hpp"
#include "geometry/import/polyhedron.hpp"

namespace pinnate {

// Joins corners that are within `tolerance`, turns each triangle to face outward, and numbers the volumes. A surface
// inside another is a void. Throws InputError, without a file, unless the triangles bound solids.
FacetedSurface closed_surface_of(std::span<const Triangle> triangles, double tolerance);

// Throws InputError likewise if the surface passes through itself.
void refuse_crossings(const FacetedSurface& surface, double tolerance);

} // namespace pinnate
