#pragma once

#include "geometry/csg/loops.hpp"

namespace pinnate {

// Arcs stay within this share of a curve's own size.
inline constexpr double arc_fit_share = 1e-6;

// A plane curve that is smooth between its knots, which ascend.
struct ParametricCurve {
    std::function<Vector3(double)> at;
    std::vector<double> knots;
};

// For each stretch between corners, lines and arcs that join with one tangent. It gives up after `most` of them.
std::vector<SegmentPath> fit_arcs(const ParametricCurve& curve, std::size_t most);

// A non-uniform rational B-spline. The knots ascend, and number one more than the points and the degree together.
ParametricCurve spline_curve(int degree, std::vector<double> knots, std::vector<Vector3> points,
                             std::vector<double> weights);

} // namespace pinnate
