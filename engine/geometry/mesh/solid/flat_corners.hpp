#pragma once

#include "geometry/mesh/mesher.hpp"

namespace pinnate {

// Curving opens an angle to half a turn where a cell has two facets on one smooth surface, or a facet has two edges on
// one smooth curve, and the cell's map is then singular. This halves the edge opposite each such angle.
// Gives, for each cell, the one that it was part of.
std::vector<std::size_t> split_flat_corners(StraightMesh& mesh);

} // namespace pinnate
