#pragma once

#include "expression/tape.hpp"
#include "geometry/mesh/mesher.hpp"

namespace pinnate {

// Smooth formulas of the coordinates and parameters, among whose zeros is all of the boundary of a problem in space.
std::vector<Expr> boundary_levels(const Problem& problem);

// The zeros of such a formula, which move with the parameters.
class MovingSurface {
public:
    MovingSurface(Expr level, int dimensions);

    [[nodiscard]] const Expr& level() const { return m_level; }
    [[nodiscard]] LevelSurface::Level at(const Vector3& point, std::span<const double> parameters) const;
    // Signed, and right to first order.
    [[nodiscard]] double distance(const Vector3& point, std::span<const double> parameters) const;
    // By rows, the linear map that takes a quadric with one set of values to its shape with another. It is the identity
    // for any other surface, and along a cylinder's axis. `near` is a point near it, and `reach` a length that suits
    // it.
    [[nodiscard]] std::array<Vector3, 3> stretch(const Vector3& near, double reach, std::span<const double> from,
                                                 std::span<const double> to) const;
    // The surface and the values must outlive the result.
    [[nodiscard]] LevelSurface fixed(std::span<const double> parameters) const;

private:
    Expr m_level;
    int m_dimensions;
    bool m_is_flat;
    bool m_is_quadric = true;
    Tape m_tape;
};

} // namespace pinnate
