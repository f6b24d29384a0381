#include "geometry/mesh/solid/matching.hpp"

#include "geometry/mesh/solid/grid_surface.hpp"
#include "geometry/mesh/solid/mesher_link.hpp"

#include <algorithm>
#include <map>

namespace pinnate {
namespace {

// In the unit cube. Faces are exact but for merging, while curves of intersection are fitted splines.
constexpr double face_match_gap = 1e-6;
constexpr double curve_match_gap = 1e-5;
// Next to a sharp curve, the middle of a facet may lie a little beyond its face. A wrong solid has whole faces astray.
constexpr double most_stray_side_share = 0.005;
// Random points, which find a face that is a few hundredths of its primitive's.
constexpr int lost_face_trials = 100;

std::array<int, 2> edge_between(int one, int other) {
    return {std::min(one, other), std::max(one, other)};
}

// Where two patches of one surface meet along a divider, their edges must follow that too.
void add_traces(const mesher::Tetrahedra& tetrahedra, const UnitSolid& solid, std::span<const Face> dividers,
                std::span<const Face> patch_faces, StraightMesh& straight) {
    if (dividers.empty()) {
        return;
    }
    std::multimap<std::array<int, 2>, int> patches_at;
    for (const StraightMesh::Facet& facet : straight.facets) {
        for (int i = 0; i < 3; ++i) {
            patches_at.emplace(edge_between(facet.vertices[i], facet.vertices[(i + 1) % 3]), facet.surface);
        }
    }
    for (const auto& [marks, segments, grid] : tetrahedra.chains) {
        const auto [first, last] = patches_at.equal_range(
            segments.empty() ? std::array<int, 2>{} : edge_between(segments.front()[0], segments.front()[1]));
        if (first == last) {
            continue;
        }
        const auto is_on = [&](const Face& face, int patch) {
            return solid.gap(face, tetrahedra.patches[patch].marks) < face_match_gap;
        };
        const auto divider = std::ranges::find_if(dividers, [&](const Face& face) {
            return solid.gap(face, marks) < curve_match_gap && !is_on(face, first->second);
        });
        if (divider != dividers.end() && is_on(patch_faces[first->second], std::prev(last)->second)) {
            for (const std::array<int, 2>& segment : segments) {
                straight.traces.push_back({segment, static_cast<int>(straight.surfaces.size())});
            }
            straight.surfaces.push_back(surface_of(*divider));
        }
    }
}

void put_vertices_on_surfaces(StraightMesh& straight, double size) {
    std::vector<std::vector<const LevelSurface*>> surfaces(straight.vertices.size());
    const auto note = [&](const auto& simplices) {
        for (const auto& [vertices, surface] : simplices) {
            for (const int vertex : vertices) {
                if (std::ranges::count(surfaces[vertex], &straight.surfaces[surface]) == 0) {
                    surfaces[vertex].push_back(&straight.surfaces[surface]);
                }
            }
        }
    };
    note(straight.facets);
    note(straight.traces);
    for (std::size_t vertex = 0; vertex < surfaces.size(); ++vertex) {
        straight.vertices[vertex] = nearest_on(surfaces[vertex], straight.vertices[vertex], size);
    }
}

bool has_stray_sides(const Mesh& mesh, const UnitSolid& solid) {
    const auto strays = std::ranges::count_if(mesh.sides, [&](const MeshSide& side) {
        const auto [behind, ahead] = solid.straddle(side.point, side.normal);
        return !solid.region().holds(behind) || solid.region().holds(ahead) != side.inner;
    });
    return strays > most_stray_side_share * mesh.sides.size();
}

// Whether a surface that bounds the solid somewhere has no side on it, as when a hole or a whole part has been lost.
bool misses_faces(const Mesh& mesh, const UnitSolid& solid) {
    Random random(1);
    return std::ranges::any_of(solid.region().faces(), [&](const Face& face) {
        const auto is_on_face = [&](const MeshSide& side) { return solid.gap(face, side.point) < face_match_gap; };
        if (std::ranges::any_of(mesh.sides, is_on_face)) {
            return false;
        }
        const LevelSurface surface = surface_of(face);
        int hits = 0;
        for (int trial = 0; trial < lost_face_trials; ++trial) {
            Vector3 point{};
            std::ranges::transform(face.bounds, point.begin(),
                                   [&](Interval range) { return uniform(random, range.low, range.high); });
            point = nearest_on(std::array{&surface}, point, solid.shortest_unit());
            const auto [behind, ahead] = solid.region().straddle(point, face.gradient(point));
            hits += solid.region().holds(behind) != solid.region().holds(ahead) ? 1 : 0;
        }
        // One may be where the surface only touches the solid.
        return hits > 1;
    });
}

} // namespace

std::vector<Face> all_faces(const UnitSolid& solid, std::span<const Face> dividers) {
    std::vector<Face> faces = solid.region().faces();
    faces.insert(faces.end(), dividers.begin(), dividers.end());
    return faces;
}

std::size_t match_face(const UnitSolid& solid, std::span<const Face> faces, const mesher::SurfaceMarks& marks) {
    const auto nearest = std::ranges::min_element(faces, {}, [&](const Face& face) { return solid.gap(face, marks); });
    if (nearest == faces.end() || !(solid.gap(*nearest, marks) < face_match_gap)) {
        throw MeshMishap("OpenCASCADE gave it a face that is none of its own");
    }
    return nearest - faces.begin();
}

StraightMesh match_surfaces(const mesher::Tetrahedra& tetrahedra, const UnitSolid& solid,
                            std::span<const Face> dividers) {
    StraightMesh straight{.dimensions = 3, .cells = tetrahedra.cells};
    for (const Vector3& vertex : tetrahedra.vertices) {
        straight.vertices.push_back(solid.from_unit(vertex));
    }
    const std::vector<Face> faces = all_faces(solid, dividers);
    std::vector<Face> patch_faces;
    for (const auto& [marks, triangles, grid] : tetrahedra.patches) {
        for (const std::array<int, 3>& triangle : triangles) {
            straight.facets.push_back({triangle, static_cast<int>(patch_faces.size())});
        }
        patch_faces.push_back(faces[match_face(solid, faces, marks)]);
        straight.surfaces.push_back(surface_of(patch_faces.back()));
    }
    add_traces(tetrahedra, solid, dividers, patch_faces, straight);
    put_vertices_on_surfaces(straight, solid.shortest_unit());
    return straight;
}

StraightMesh follow_grids(const mesher::Tetrahedra& tetrahedra, const UnitFrame& frame) {
    const auto in_domain = [&](std::vector<Vector3> points) {
        std::ranges::for_each(points, [&](Vector3& point) { point = frame.from_unit(point); });
        return points;
    };
    StraightMesh straight{.dimensions = 3, .vertices = in_domain(tetrahedra.vertices), .cells = tetrahedra.cells};
    const auto add = [&](const auto& simplices, const mesher::Grid& grid, auto& marked) {
        for (const auto& simplex : simplices) {
            marked.push_back({simplex, static_cast<int>(straight.surfaces.size())});
        }
        straight.surfaces.push_back(surface_through({grid.counts, in_domain(grid.points)}));
    };
    for (const mesher::Tetrahedra::Patch& patch : tetrahedra.patches) {
        add(patch.triangles, patch.grid, straight.facets);
    }
    for (const mesher::Tetrahedra::Chain& chain : tetrahedra.chains) {
        add(chain.segments, chain.grid, straight.traces);
    }
    return straight;
}

void check_boundary(const Mesh& mesh, const UnitSolid& solid) {
    // A file's surfaces are known too roughly to tell a face that touches them from one that is lost.
    if (has_stray_sides(mesh, solid) || (solid.region().solids().empty() && misses_faces(mesh, solid))) {
        throw MeshMishap("its parts touch, or nearly touch, in a way that OpenCASCADE cannot follow");
    }
}

} // namespace pinnate
