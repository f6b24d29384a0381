#pragma once

#include "geometry/mesh/mesh.hpp"

namespace pinnate {

// By mode, then by vertex.
using Displacements = std::vector<std::vector<Vector3>>;

// By vertex, orthonormal directions.
using Freedoms = std::vector<std::vector<Vector3>>;

// Changes the modes in those directions, so that the cells of the members with these amplitudes are distorted as little
// as can be found.
void extend_inwards(const Mesh& home, const Freedoms& freedoms, const Columns& amplitudes, Displacements& modes);

} // namespace pinnate
