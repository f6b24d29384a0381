#pragma once

#include "geometry/csg/face.hpp"

#include <algorithm>
#include <cmath>
#include <span>

// Arithmetic in three dimensions, beyond what csg/face.hpp has.
namespace pinnate {

inline Vector3 normal_to(const Vector3& a, const Vector3& b) {
    return {a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]};
}

inline double norm_of(const Vector3& vector) {
    return std::sqrt(dot(vector, vector));
}

inline Vector3 arrow(const Vector3& from, const Vector3& to) {
    return step(to, -1, from);
}

// Twice the area, along the normal from which the corners run anticlockwise.
inline Vector3 area_vector(const std::array<Vector3, 3>& corners) {
    return normal_to(arrow(corners[0], corners[1]), arrow(corners[0], corners[2]));
}

inline Bounds bounds_of_points(std::span<const Vector3> points) {
    const auto [x, y, z] = points.front();
    Bounds bounds{Interval{x, x}, Interval{y, y}, Interval{z, z}};
    for (const Vector3& point : points) {
        for (int axis = 0; axis < 3; ++axis) {
            bounds[axis] = {std::min(bounds[axis].low, point[axis]), std::max(bounds[axis].high, point[axis])};
        }
    }
    return bounds;
}

inline Bounds bounds_of_both(const Bounds& a, const Bounds& b) {
    Bounds both;
    for (int axis = 0; axis < 3; ++axis) {
        both[axis] = {std::min(a[axis].low, b[axis].low), std::max(a[axis].high, b[axis].high)};
    }
    return both;
}

inline double longest_side(const Bounds& bounds) {
    return std::max({bounds[0].length(), bounds[1].length(), bounds[2].length()});
}

} // namespace pinnate
