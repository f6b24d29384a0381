#pragma once

#include "geometry/csg/edge_formulas.hpp"
#include "geometry/csg/half_planes.hpp"

namespace pinnate {

// A contour as the polygon of its chords, to which the lens between each arc and its chord is added, or from which it
// is cut. No two lenses overlap.
struct ChordPolygon {
    std::vector<EdgeFormula> edges; // anticlockwise, so that a positive bulge adds
    std::vector<Expr> corners;      // as a polygon's sizes
    HalfPlanes half_planes;
};

// Arranged for these values. Nothing if the contour touches itself.
std::optional<ChordPolygon> chord_polygon_of(const Shape& contour, std::span<const double> parameters);

} // namespace pinnate
