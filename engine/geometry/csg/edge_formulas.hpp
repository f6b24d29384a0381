#pragma once

#include "geometry/csg/segment.hpp"
#include "problem/shape.hpp"

namespace pinnate {

// A position or a direction in the plane, as formulas.
using PlaneFormula = std::array<Expr, 2>;

// A Segment whose sizes are formulas of parameters.
struct EdgeFormula {
    PlaneFormula from;
    PlaneFormula to;
    Expr bulge;

    [[nodiscard]] bool is_straight() const { return is_constant(bulge, 0); }
    // These two are for an arc.
    [[nodiscard]] PlaneFormula centre() const;
    [[nodiscard]] Expr radius() const;
    // The point's distance to the left of the chord, times the chord's length.
    [[nodiscard]] Expr left_of_chord(const PlaneFormula& point) const;
    // Zero on its whole line or circle, and negative within a circle.
    [[nodiscard]] Expr level(const PlaneFormula& point) const;
    [[nodiscard]] std::array<EdgeFormula, 2> halves() const;
    [[nodiscard]] Segment at(std::span<const double> parameters) const;
};

// Of a contour.
std::vector<EdgeFormula> edges_of(const Shape& shape);
// Without those that have no length at these values.
std::vector<EdgeFormula> edges_of(const Shape& shape, std::span<const double> parameters);

// Nonzero inside a contour, whatever its parameters. It may go either way on the outline.
Expr winding_number(const Shape& shape, const PlaneFormula& point);

} // namespace pinnate
