#include "geometry/mesh/solid/thin_walls.hpp"

#include "geometry/body/triangles.hpp"
#include "geometry/mesh/solid/matching.hpp"
#include "geometry/vectors.hpp"

#include <algorithm>
#include <cmath>

namespace pinnate {
namespace {

// A wall should be this many times as thick as a facet sinks. That depth goes with the square of the facet's size.
constexpr double wall_clearance = 2.5;
// Where two surfaces touch, no size would do.
constexpr double least_wall_size_share = 0.25;
constexpr double crossing_size_share = 0.5;

// The share of the way from `from` to `to` at which the first of the other faces lies, or 1.
double share_to_wall(std::span<const Face> faces, const Vector3& from, const Vector3& to, const UnitSolid& solid) {
    double nearest = 1;
    for (const Face& face : faces) {
        const double share = face.level(from) / (face.level(from) - face.level(to));
        if (share > 0 && share < nearest && solid.gap(face, from) > same_surface_gap &&
            overlap(face.bounds, bounds_between(from, to), {})) {
            nearest = share;
        }
    }
    return nearest;
}

} // namespace

std::vector<mesher::Sizes::Spot> spots_at_thin_walls(const mesher::Tetrahedra& patches, const UnitSolid& solid,
                                                     std::span<const Face> faces) {
    std::vector<mesher::Sizes::Spot> spots;
    for (const auto& [marks, triangles, grid] : patches.patches) {
        const LevelSurface surface = surface_of(faces[match_face(solid, faces, marks)]);
        if (surface.flat) {
            continue;
        }
        for (const std::array<int, 3>& triangle : triangles) {
            Vector3 middle{};
            double size = 0;
            for (int i = 0; i < 3; ++i) {
                const Vector3 edge = step(patches.vertices[triangle[i]], -1, patches.vertices[triangle[(i + 1) % 3]]);
                middle = step(middle, 1.0 / 3, solid.from_unit(patches.vertices[triangle[i]]));
                size += std::sqrt(dot(edge, edge)) / 3;
            }
            const Vector3 above = nearest_on(std::array{&surface}, middle, solid.shortest_unit());
            const double share =
                share_to_wall(faces, above, step(above, wall_clearance, step(middle, -1, above)), solid);
            if (share < 1) {
                spots.push_back({solid.to_unit(above), size * std::max(least_wall_size_share, std::sqrt(share)), size});
            }
        }
    }
    return spots;
}

std::vector<mesher::Sizes::Spot> spots_at_crossings(const StraightMesh& surface, const UnitFrame& frame) {
    std::vector<std::array<int, 3>> triangles;
    std::ranges::transform(surface.facets, std::back_inserter(triangles), &StraightMesh::Facet::vertices);
    std::vector<mesher::Sizes::Spot> spots;
    for (const TriangleCrossing& crossing : crossing_triangles(surface.vertices, triangles, 0, triangles.size())) {
        for (const std::size_t triangle : crossing.triangles) {
            const auto [a, b, c] = triangles[triangle];
            const double size = longest_side(bounds_of_points(
                                    std::array{surface.vertices[a], surface.vertices[b], surface.vertices[c]})) /
                                frame.scale();
            spots.push_back({frame.to_unit(crossing.point), crossing_size_share * size, size});
        }
    }
    return spots;
}

} // namespace pinnate
