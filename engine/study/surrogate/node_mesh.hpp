#pragma once

#include "library/reduced/reduced_basis.hpp"

namespace pinnate {

// A reduced basis's mesh, with each cell cut evenly into straight simplices that share their nodes.
struct NodeMesh {
    std::vector<galerkin::Site> nodes; // in the basis's mesh
    std::vector<std::size_t> cells;    // the corners of each; its volume is positive
};

// With `cuts` simplices along each edge.
NodeMesh cut_mesh(const Mesh& mesh, int cuts);

// Of the fields that the rows of `weights` give: a row for each of those, and a column for each site and then field.
Matrix fields_at(const galerkin::Space& space, const Matrix& weights, std::span<const galerkin::Site> sites);

// [nodes, dimensions, amplitudes]. The first amplitude is 1, and the others are the basis's.
Tensor motion_of_nodes(const ReducedBasis& basis, const NodeMesh& mesh);

// For each row of `weights` and each field: the root mean square, over the middles of the small cells, of the field
// less its linear interpolant.
Columns interpolation_errors(const galerkin::Space& space, const Matrix& weights, int cuts);

} // namespace pinnate
