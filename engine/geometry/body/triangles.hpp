#pragma once

#include "geometry/csg/face.hpp"

#include <span>

namespace pinnate {

using Triangle = std::array<Vector3, 3>;

inline Triangle triangle_of(std::span<const Vector3> vertices, const std::array<int, 3>& corners) {
    return {vertices[corners[0]], vertices[corners[1]], vertices[corners[2]]};
}

// The point with these weights of the corners.
inline Vector3 point_of(const Triangle& triangle, const Vector3& weights) {
    return step(step(triangle[0], weights[1], step(triangle[1], -1, triangle[0])), weights[2],
                step(triangle[2], -1, triangle[0]));
}

// As weights of the corners: the triangle's point that is nearest to another.
Vector3 nearest_in(const Triangle& triangle, const Vector3& point);
// Likewise, where a line meets the triangle's plane. They are not finite if it runs along that.
Vector3 meeting_with(const Triangle& triangle, const Vector3& point, const Vector3& direction);

struct TriangleCrossing {
    std::array<std::size_t, 2> triangles{};
    Vector3 point{};
};

// Up to `most` places where an edge passes through a triangle, with both ends further from it than `margin`.
std::vector<TriangleCrossing> crossing_triangles(std::span<const Vector3> vertices,
                                                 std::span<const std::array<int, 3>> triangles, double margin,
                                                 std::size_t most);

} // namespace pinnate
