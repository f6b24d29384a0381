#include "geometry/body/triangles.hpp"

#include "geometry/body/bounds_tree.hpp"
#include "geometry/vectors.hpp"

namespace pinnate {

Vector3 meeting_with(const Triangle& triangle, const Vector3& point, const Vector3& direction) {
    const Vector3 first = arrow(triangle[0], triangle[1]);
    const Vector3 second = arrow(triangle[0], triangle[2]);
    const Vector3 turned = normal_to(direction, arrow(triangle[0], point));
    const double whole = dot(normal_to(first, second), direction);
    const double one = dot(turned, second) / whole;
    const double two = -dot(turned, first) / whole;
    return {1 - one - two, one, two};
}

Vector3 nearest_in(const Triangle& triangle, const Vector3& point) {
    Vector3 best = meeting_with(triangle, point, area_vector(triangle));
    if (best[0] >= 0 && best[1] >= 0 && best[2] >= 0) {
        return best;
    }
    double least = INFINITY;
    best = {1, 0, 0};
    for (int from = 0; from < 3; ++from) {
        const Vector3 along = arrow(triangle[from], triangle[(from + 1) % 3]);
        const Vector3 offset = arrow(triangle[from], point);
        const double share = std::clamp(dot(offset, along) / dot(along, along), 0.0, 1.0);
        if (const Vector3 gap = step(offset, -share, along); dot(gap, gap) < least) {
            least = dot(gap, gap);
            best = {};
            best[from] = 1 - share;
            best[(from + 1) % 3] = share;
        }
    }
    return best;
}

std::vector<TriangleCrossing> crossing_triangles(std::span<const Vector3> vertices,
                                                 std::span<const std::array<int, 3>> triangles, double margin,
                                                 std::size_t most) {
    std::vector<Bounds> boxes;
    for (const std::array<int, 3>& corners : triangles) {
        boxes.push_back(bounds_of_points(triangle_of(vertices, corners)));
    }
    const BoundsTree tree(boxes);
    std::vector<TriangleCrossing> found;
    for (std::size_t own = 0; own < triangles.size() && found.size() < most; ++own) {
        const Triangle triangle = triangle_of(vertices, triangles[own]);
        const Vector3 normal = unit(area_vector(triangle));
        const auto height = [&](int vertex) {
            return std::ranges::count(triangles[own], vertex) > 0 ? 0
                                                                  : dot(normal, arrow(triangle[0], vertices[vertex]));
        };
        const auto cuts_through = [&](int other) {
            for (int i = 0; i < 3; ++i) {
                const int from = triangles[other][i];
                const int to = triangles[other][(i + 1) % 3];
                if (std::min(height(from), height(to)) < -margin && std::max(height(from), height(to)) > margin) {
                    const Vector3 weights = meeting_with(triangle, vertices[from], arrow(vertices[from], vertices[to]));
                    if (std::ranges::min(weights) >= 0) {
                        found.push_back({{own, static_cast<std::size_t>(other)}, point_of(triangle, weights)});
                        return true;
                    }
                }
            }
            return false;
        };
        tree.search([&](const Bounds& box) { return overlap(box, boxes[own], {}); }, cuts_through);
    }
    return found;
}

} // namespace pinnate
