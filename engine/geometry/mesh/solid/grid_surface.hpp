#pragma once

#include "geometry/mesh/mesher.hpp"
#include "geometry/mesh/solid/protocol.hpp"

namespace pinnate {

// The surface or the curve through a grid's points. Its level is the distance, and holds a little way beyond its rim.
LevelSurface surface_through(mesher::Grid grid);

} // namespace pinnate
