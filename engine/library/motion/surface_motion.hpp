#pragma once

#include "library/motion/attachments.hpp"
#include "library/motion/extension.hpp"

namespace pinnate {

// A mesh's vertices, with those on surfaces carried along as the parameters go from their values at home to others.
std::vector<Vector3> slide_vertices(const Mesh& home, const Attachments& attachments, std::span<const double> from,
                                    std::span<const double> to);

// The directions in which each vertex may move further in all of the members alike: any if it is free, and along its
// surfaces if those are planes that never turn.
Freedoms freedoms_of(const Mesh& home, const Attachments& attachments, const Columns& members);

// For each node of the mesh's curved cells, how far it lies from the straight cell when the vertices are these.
std::vector<Vector3> bulges_at(const Mesh& home, const Attachments& attachments, std::vector<Vector3> vertices,
                               std::span<const double> from, std::span<const double> to);

} // namespace pinnate
