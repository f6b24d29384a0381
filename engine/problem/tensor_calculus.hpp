#pragma once

#include "problem/coordinate_system.hpp"

#include <array>

namespace pinnate {

// Derivatives of vectors and tensors in a problem's coordinate system, unexpanded as VectorCalculus leaves them.
//
// A vector has a component per space coordinate. A tensor's directions are those, and then the angles of the system
// that are not coordinates, which hold its hoop terms. Its entries are listed row by row.
class TensorCalculus {
public:
    explicit TensorCalculus(const Problem& problem);

    // How many directions a tensor has.
    [[nodiscard]] int size() const { return static_cast<int>(m_names.size()); }
    // In plain spelling.
    [[nodiscard]] const std::vector<std::string>& names() const { return m_names; }
    // Where each direction stands in the system's right-handed frame, from 0 to 2. Only for up to three.
    [[nodiscard]] std::vector<int> slots() const;

    // With a row per component.
    [[nodiscard]] std::vector<Expr> gradient(std::span<const Expr> vector) const;
    // Of each row.
    [[nodiscard]] std::vector<Expr> divergence(std::span<const Expr> tensor) const;
    // From and to all three components of the right-handed frame.
    [[nodiscard]] std::array<Expr, 3> curl(const std::array<Expr, 3>& vector) const;

private:
    // `component` times the rate at which lines along one slot of the frame spread, per length along another.
    [[nodiscard]] Expr spread(const Expr& component, int lines, int along) const;
    [[nodiscard]] int slot_of(int direction) const;

    CoordinateSystem m_system;
    VectorCalculus m_calculus;
    std::vector<int> m_space;
    std::vector<std::string> m_names;
    bool m_is_xyz = false; // every coordinate is x, y or z
};

} // namespace pinnate
