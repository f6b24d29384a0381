#pragma once

#include "geometry/mesh/solid/unit_solid.hpp"

namespace pinnate {

// A flat facet sinks below its curved surface, and may then cut through another one close behind. Gives the sizes at
// which the facets of `patches` would stay clear.
std::vector<mesher::Sizes::Spot> spots_at_thin_walls(const mesher::Tetrahedra& patches, const UnitSolid& solid,
                                                     std::span<const Face> faces);

// Where surfaces have no formulas: smaller sizes for the facets that do cut through others.
std::vector<mesher::Sizes::Spot> spots_at_crossings(const StraightMesh& surface, const UnitFrame& frame);

} // namespace pinnate
