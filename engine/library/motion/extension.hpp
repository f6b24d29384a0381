#pragma once

#include "geometry/mesh/mesh.hpp"

namespace pinnate {

// By mode, then by vertex.
using Displacements = std::vector<std::vector<Vector3>>;

// Sets the modes at the vertices that are not `held`, so that the cells of the members with these amplitudes are
// distorted as little as can be found.
void extend_inwards(const Mesh& home, const std::vector<bool>& held, const Columns& amplitudes, Displacements& modes);

} // namespace pinnate
