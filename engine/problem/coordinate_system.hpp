#pragma once

#include "problem/problem.hpp"

namespace pinnate {

// Derivatives in a problem's coordinate system. They stay unexpanded, so that jumps under them can be found.
class VectorCalculus {
public:
    explicit VectorCalculus(const Problem& problem);

    // The first space coordinate that has no role in the declared system.
    [[nodiscard]] std::optional<int> stray_coordinate() const;
    [[nodiscard]] std::optional<int> radius() const { return m_radius; }
    [[nodiscard]] std::optional<int> azimuth() const { return m_azimuth; }
    [[nodiscard]] std::optional<int> polar() const { return m_polar; }
    [[nodiscard]] bool has_angle() const { return m_azimuth || m_polar; }

    // A component per space coordinate.
    [[nodiscard]] std::vector<Expr> gradient(const Expr& scalar) const;
    [[nodiscard]] Expr divergence(std::span<const Expr> components) const;
    // The factor of the measure that belongs to one coordinate, by which a delta in that coordinate is divided.
    [[nodiscard]] Expr measure_along(int index) const;

private:
    // The length of a unit step in a coordinate.
    [[nodiscard]] Expr scale(int index) const;

    CoordinateSystem m_system;
    std::vector<int> m_space;
    std::optional<int> m_radius;
    std::optional<int> m_azimuth;
    std::optional<int> m_polar;
    std::optional<int> m_axis;
};

} // namespace pinnate
