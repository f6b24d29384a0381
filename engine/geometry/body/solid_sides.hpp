#pragma once

#include "geometry/geometry.hpp"

namespace pinnate {

// As name_sides, in three dimensions.
void name_solid_sides(std::span<const NamedSide> sides, Geometry& geometry);

} // namespace pinnate
