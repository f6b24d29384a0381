#pragma once

#include "galerkin/sides.hpp"
#include "library/motion/surfaces.hpp"

namespace pinnate {

// A mesh cannot follow a member's shape. what() is a clause that says where.
class ShapeChange : public std::runtime_error {
public:
    using std::runtime_error::runtime_error;
    ShapeChange(const std::string& what, const Vector3& place, int dimensions);
};

// Which surfaces hold each part of a first mesh, so that it can follow them.
struct Attachments {
    // `followed` are more formulas whose jumps the mesh follows. Throws ShapeChange for a side that no formula states.
    Attachments(const ProblemAnalysis& analysis, const WeakForm& form, std::span<const Expr> followed,
                const Mesh& mesh);

    std::vector<MovingSurface> surfaces;
    std::vector<StraightMesh::Facet> facets; // by side
    std::vector<StraightMesh::Trace> traces;
    std::vector<std::vector<int>> of_vertices; // empty for one that is free
    std::vector<double> sizes;                 // by vertex: its shortest edge
};

// Whether a formula varies in space, and not with the fields or in time.
bool is_fixed_datum(const Expr& formula, std::optional<int> time_parameter);

// The parameters that the surfaces of a problem in space may depend on.
std::vector<Expr> surface_parameters(const ProblemAnalysis& analysis, const WeakForm& form,
                                     std::span<const Expr> followed);

} // namespace pinnate
