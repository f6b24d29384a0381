#pragma once

#include "base/random.hpp"
#include "geometry/csg/corner.hpp"
#include "problem/problem.hpp"

#include <array>

namespace pinnate {

// A surface in space across which the equations' coefficients or sources jump, or that carries a point load.
struct Interface {
    Expr level;                        // of coordinates and parameters: negative at site 0, positive at site 1
    std::optional<Place::Fixed> plane; // set when the surface is one value of one coordinate
    // Each vanishes on the surface. Together they join the two sides fully: fields and fluxes are continuous, or jump
    // by the load. Normals point from site 0 to site 1.
    std::vector<Expr> conditions;
};

// Values of a coordinate, ascending and strictly inside its range, where an equation or a condition jumps or has a
// kink.
std::vector<double> find_breakpoints(const Problem& problem, int coordinate);

// The highest order in which the equations differentiate a field by a coordinate.
int derivative_order(const Problem& problem, int field, int coordinate);

// Whether the conditions in time stand at its end, so that the problem runs from there to the start.
bool runs_backwards(const Problem& problem);

// The `where` formulas of a place and of those that it leaves out. Within a smooth face, it ends only where one of
// them changes.
std::vector<Expr> tests_of(const Place& place);

struct Geometry;

// A problem's geometry at its parameter values. Copies are cheap, and threads may share one.
class Domain {
public:
    // Throws InputError for sizes that make no shape, and for an empty domain.
    explicit Domain(const Problem& problem);
    explicit Domain(std::shared_ptr<const Geometry> geometry) : m_geometry(std::move(geometry)) {}

    [[nodiscard]] const Box& box() const;
    [[nodiscard]] bool has_shape() const;
    [[nodiscard]] const Geometry& geometry() const { return *m_geometry; }
    // The boundary counts as inside.
    [[nodiscard]] bool contains(std::span<const double> point) const;
    // To the boundary in space, negative inside; periodic sides and the axis are no boundary. Exact in boxes and plane
    // shapes. In solid shapes it may be too small in size, and is 0 on any face of a primitive.
    [[nodiscard]] double signed_distance(std::span<const double> point) const;
    // None unless space has two dimensions.
    [[nodiscard]] const std::vector<Corner>& corners() const;
    // The weight that the coordinate system gives to integrals, such as 1, 2 pi r or r^2 sin(theta).
    [[nodiscard]] Expr measure() const;

    // About `count` evenly spread random points of the part of `place` in `within` (by default the box), none if that
    // is empty, and just one if it is a point. Weights add up to that part's plain measure; separate points count 1
    // each. Normals are set on boundaries.
    [[nodiscard]] Points sample(const Place& place, std::size_t count, Random& random, const Box& within = {}) const;

    // Likewise on an interface: the same points, moved one geometric tolerance to site 0 and to site 1.
    [[nodiscard]] std::array<Points, 2> sample(const Interface& interface, std::size_t count, Random& random,
                                               const Box& within = {}) const;

    // Whether each point belongs to `place`. The points lie on the boundary in space, away from its edges, and have
    // outward normals. A cut such as `at x = 0.5` holds no point of a side that it merely crosses.
    [[nodiscard]] std::vector<bool> on_place(const Place& place, const Points& points) const;

    // About `count` points whose weights integrate over `place`, measure() included: to high order on boxes.
    [[nodiscard]] Points quadrature(const Place& place, std::size_t count) const;

private:
    std::shared_ptr<const Geometry> m_geometry;
};

} // namespace pinnate
