#pragma once

#include "geometry/domain.hpp"
#include "geometry/mesh/mesh.hpp"

#include <functional>
#include <stdexcept>
#include <stop_token>

namespace pinnate {

// No mesh could be made. what() completes "The shape cannot be meshed, because ...".
class MeshFailure : public std::runtime_error {
public:
    using std::runtime_error::runtime_error;
};

// What a mesh must follow, and how fine it is. Formulas are expanded, and hold coordinates and parameters alone.
struct MeshRequest {
    Vector3 stretch{1, 1, 1}; // cells are well shaped after each coordinate is multiplied by this; 1 with any curve
    double size = 0;          // about the longest edge, after stretching
    double turn = 0.5;        // about the most that a curved surface's normal turns along one edge, in radians
    double normal_error = 1;  // in the plane, about the most by which a curved edge's normal may be off
    // Cells do not cross the zeros of an interface's level wherever one of `materials` differs between its sides.
    // A level may have corners, from abs, min, max or if.
    std::vector<Expr> interfaces;
    std::vector<Expr> materials;
    std::vector<Expr> cuts;      // facets of the boundary do not cross the zeros of these levels
    std::vector<Vector3> points; // each becomes a vertex, if it is in the domain
    std::size_t most_cells = 500'000;
    std::stop_token stop;
};

// The zeros of a smooth function.
struct LevelSurface {
    struct Level {
        double value = 0;
        Vector3 gradient{};
    };

    std::function<Level(const Vector3& point)> level;
    bool flat = false;
    bool is_curve = false; // whose level is the distance to it. An edge that follows one heeds no other surface
};

LevelSurface surface_of(const Face& face);

// The point on all the surfaces that is near `point`, to the rounding of a length of `size`.
Vector3 nearest_on(std::span<const LevelSurface* const> surfaces, const Vector3& point, double size);

// A mesh before its cells are curved.
struct StraightMesh {
    struct Facet {
        std::array<int, 3> vertices{-1, -1, -1}; // in any order; all lie on the surface
        int surface = 0;
    };

    // An edge of a solid's boundary that follows one more surface than those of its facets.
    struct Trace {
        std::array<int, 2> vertices{};
        int surface = 0;
    };

    int dimensions = 0;
    std::vector<Vector3> vertices;         // each belongs to a cell
    std::vector<std::array<int, 4>> cells; // in any order, and -1 beyond a cell's vertices
    std::vector<Facet> facets;             // all those on the boundary or an interface, once each
    std::vector<LevelSurface> surfaces;
    std::vector<Trace> traces;
};

struct CurvedMesh {
    Mesh mesh;                       // with its vertices and cells in the order given
    std::vector<std::size_t> folded; // the cells that curving turns inside out, or nearly
};

CurvedMesh curve_cells(const StraightMesh& straight, const Vector3& stretch);

// Each throws MeshFailure, also if it is stopped. None returns a folded cell.
Mesh mesh_line(const Domain& domain, const MeshRequest& request);
Mesh mesh_plane(const Domain& domain, const MeshRequest& request);
Mesh mesh_solid(const Domain& domain, const MeshRequest& request);

} // namespace pinnate
