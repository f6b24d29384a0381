#pragma once

#include "geometry/mesh/mesh.hpp"

#include <pinnate/data.hpp>

#include <span>

namespace pinnate {

// As tensors whose names begin with `prefix`; docs/formats.md describes them.
void write_mesh(const Mesh& mesh, const std::string& prefix, Tensors& tensors);
// Throws InputError for sizes or indices that do not fit together, and for a cell without volume.
Mesh read_mesh(const std::string& prefix, const Tensors& tensors);

// Where the vertices of a mesh that follows a family's shape are at home. None are written or read for any other.
void write_home(std::span<const Vector3> home, int dimensions, const std::string& prefix, Tensors& tensors);
std::vector<Vector3> read_home(const Mesh& mesh, const std::string& prefix, const Tensors& tensors);

} // namespace pinnate
