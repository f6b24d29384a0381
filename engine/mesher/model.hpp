#pragma once

#include "geometry/mesh/solid/protocol.hpp"

#include <cmath>
#include <gmsh.h>

// Questions to Gmsh's one model.
namespace pinnate::mesher {

using Entity = std::pair<int, int>; // its dimension and its tag
using Entities = gmsh::vectorpair;

struct TooManyCells : std::exception {};

// Shorter than this, a curve is the pole of a ball.
inline constexpr double degenerate_length = 1e-9;

inline double distance(const Vector3& a, const Vector3& b) {
    const Vector3 gap = step(a, -1, b);
    return std::sqrt(dot(gap, gap));
}

// Empty if there has been none since meshing last began.
std::string last_error();
// Throws std::runtime_error if Gmsh has reported an error.
void check_gmsh();

std::string type_of(const Entity& entity);
Entities entities_of(int dimension);
Entities boundary_of(const Entity& entity);
// The tags of the entities of the next dimension that it bounds.
std::vector<int> bounded_by(const Entity& entity);
// Its length, area or volume.
double measure_of(const Entity& entity);

// A curve or a face, by shares of the ranges of its parameters. A curve ignores the second.
class Chart {
public:
    explicit Chart(const Entity& entity);

    [[nodiscard]] Vector3 position(double u, double v) const;
    // The largest, of a face.
    [[nodiscard]] double curvature(double u, double v) const;
    // A trimmed face fills only part of the ranges.
    [[nodiscard]] bool holds(double u, double v) const;
    [[nodiscard]] SurfaceMarks marks() const;
    // Evenly spread over a face.
    [[nodiscard]] std::vector<Vector3> samples() const;
    // Throws std::runtime_error if that would take too many points.
    [[nodiscard]] Grid grid() const;

private:
    [[nodiscard]] std::vector<double> parameters(double u, double v) const;
    [[nodiscard]] Grid grid_with(const std::array<int, 2>& counts) const;

    Entity m_entity;
    std::vector<double> m_low;
    std::vector<double> m_high;
};

} // namespace pinnate::mesher
