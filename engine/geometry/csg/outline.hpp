#pragma once

#include "geometry/csg/corner.hpp"
#include "geometry/csg/region.hpp"

namespace pinnate {

// A stretch of a plane region's boundary, monotone in both coordinates, that runs with the region on its left.
struct Curve {
    Face face; // bounded by the curve's ends
    Vector3 from{};
    Vector3 to{};
    Interval angles;    // of an arc, at `from` and `to`
    double outward = 1; // the sign that turns the face's gradient into the outward normal
    Straddle sides{};   // inside, then outside

    // `fraction` runs from 0 to 1.
    [[nodiscard]] Vector3 at(double fraction) const;
    [[nodiscard]] Vector3 normal(const Vector3& point) const;
    [[nodiscard]] double distance(const Vector3& point) const;
    // The parts before and after a point that is on it, or very near.
    [[nodiscard]] std::array<Curve, 2> cut_at(const Vector3& point, const Region& region) const;
};

// The whole boundary, each stretch once, and cut wherever two faces meet.
std::vector<Curve> trace_outline(const Region& region);

std::vector<Corner> find_corners(const std::vector<Curve>& outline, const Vector3& geometric_tolerance);

} // namespace pinnate
