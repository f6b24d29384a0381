#include "geometry/mesh/solid/solid_mesh.hpp"

#include "geometry/import/imported_solid.hpp"
#include "geometry/mesh/cell_map.hpp"
#include "geometry/mesh/refinement.hpp"
#include "geometry/mesh/solid/dividers.hpp"
#include "geometry/mesh/solid/flat_corners.hpp"
#include "geometry/mesh/solid/matching.hpp"
#include "geometry/mesh/solid/mesher_link.hpp"
#include "geometry/mesh/solid/thin_walls.hpp"
#include "geometry/mesh/solid/untangling.hpp"
#include "geometry/vectors.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <map>

// Gmsh builds the solid with OpenCASCADE and fills it with straight tetrahedra (Geuzaine and Remacle, International
// Journal for Numerical Methods in Engineering 79, 2009). They are curved and untangled here. Where folds remain, it
// meshes again with smaller cells there.
namespace pinnate {
namespace {

constexpr int most_solid_attempts = 3;
// After a mishap the seams turn by an angle that no drawing is likely to hold, and curved faces get smaller facets,
// since coarse ones may cut through a thin wall.
constexpr double seam_angle_step = 0.83;
constexpr double turn_shrinkage = 0.65;
constexpr int most_local_refinements = 5;
constexpr double fold_size_share = 0.6;
// No edge in the unit cube is this long.
constexpr double largest_unit_size = 4;
// In the unit cube: a vertex this near to a requested point is that point.
constexpr double point_match_gap = 1e-6;
// As coarse as the first mesh of a solve is likely to be, so that one mesh often serves both.
constexpr double rough_size_share = 0.39;
constexpr double rough_turn = 0.75;

std::vector<int> vertices_at(std::span<const Vector3> points, std::span<const Vector3> vertices) {
    std::vector<int> found;
    for (int vertex = 0; vertex < std::ssize(vertices); ++vertex) {
        if (std::ranges::any_of(points, [&](const Vector3& point) {
                const Vector3 gap = step(point, -1, vertices[vertex]);
                return dot(gap, gap) < point_match_gap * point_match_gap;
            })) {
            found.push_back(vertex);
        }
    }
    return found;
}

// Smaller than the cell's middling edge, since its longest may be the one that runs away from the fold.
mesher::Sizes::Spot spot_at_fold(const Mesh& mesh, std::size_t cell, const UnitFrame& solid) {
    const std::array<int, 4>& vertices = mesh.cells[cell].vertices;
    std::vector<double> edges;
    for (int i = 0; i < 4; ++i) {
        for (int j = 0; j < i; ++j) {
            edges.push_back(stretched_distance(mesh, mesh.vertices[vertices[i]], mesh.vertices[vertices[j]]) /
                            solid.scale());
        }
    }
    std::ranges::sort(edges);
    return {solid.to_unit(CellMap(mesh, cell).at(middle_of_cell(3)).position), fold_size_share * edges[2],
            edges.back() / 2};
}

// What to mesh.
struct SolidJob {
    const UnitFrame& frame;
    mesher::Construction construction;
    const MeshRequest& request;
    bool by_grids = true;               // or else each surface is a face of the solid, or a divider
    const UnitSolid* solid = nullptr;   // none for a file alone
    const Dividers* dividers = nullptr; // likewise
};

// Gives the requested points that are in the solid.
std::vector<Vector3> prepare_solid(MesherLink& link, const SolidJob& job, int attempt) {
    mesher::Construction construction = job.construction;
    construction.seam_angle = attempt * seam_angle_step;
    link.build(construction);
    mesher::Imprints imprints;
    if (job.dividers != nullptr && !job.dividers->faces().empty()) {
        for (const mesher::InnerFace& inner : link.divide(job.dividers->in_unit_cube())) {
            imprints.faces.push_back(job.dividers->keep_of(inner));
        }
    }
    for (const Vector3& point : job.request.points) {
        if (job.solid != nullptr && job.solid->region().contains(point)) {
            imprints.points.push_back(job.frame.to_unit(point));
        }
    }
    link.imprint(imprints);
    return imprints.points;
}

LabelledMesh labelled(Mesh mesh, StraightMesh straight, std::vector<int> volumes) {
    std::map<std::array<int, 3>, int> patch_at;
    for (auto [vertices, surface] : straight.facets) {
        std::ranges::sort(vertices);
        patch_at[vertices] = surface;
    }
    std::vector<int> patches(mesh.sides.size());
    for (const Simplex& cell : mesh.cells) {
        for (int opposite = 0; opposite < 4; ++opposite) {
            if (cell.sides[opposite] >= 0) {
                std::array<int, 3> others{};
                std::ranges::remove_copy(cell.vertices, others.begin(), cell.vertices[opposite]);
                patches[cell.sides[opposite]] = patch_at.at(others);
            }
        }
    }
    return {std::move(mesh), std::move(volumes), std::move(patches), std::move(straight.surfaces)};
}

// Leaves its best mesh so far in `usable`, whether it returns or throws.
void attempt_solid(const SolidJob& job, const MesherLimits& limits, int attempt, std::optional<LabelledMesh>& usable) {
    const MeshRequest& request = job.request;
    MesherLink link(limits);
    const std::vector<Vector3> points = prepare_solid(link, job, attempt);
    mesher::Sizes sizes{.size = std::min(request.size / job.frame.scale(), largest_unit_size),
                        .turn = request.turn * std::pow(turn_shrinkage, attempt),
                        .most_cells = request.most_cells,
                        .wants_grids = job.by_grids};
    std::size_t usable_weak_cells = 0;
    for (int refinement = 0; refinement <= most_local_refinements; ++refinement) {
        const mesher::Tetrahedra tetrahedra = link.mesh(sizes);
        if (tetrahedra.cells.empty()) {
            const auto spots = job.by_grids ? spots_at_crossings(follow_grids(tetrahedra, job.frame), job.frame)
                                            : spots_at_thin_walls(tetrahedra, *job.solid,
                                                                  all_faces(*job.solid, job.dividers->faces()));
            if (spots.empty()) {
                throw MeshMishap("Gmsh could not fill it with tetrahedra");
            }
            sizes.spots.insert(sizes.spots.end(), spots.begin(), spots.end());
            continue;
        }
        StraightMesh straight = job.by_grids ? follow_grids(tetrahedra, job.frame)
                                             : match_surfaces(tetrahedra, *job.solid, job.dividers->faces());
        std::vector<int> volumes;
        for (const std::size_t parent : split_flat_corners(straight)) {
            volumes.push_back(tetrahedra.volumes[parent]);
        }
        limits.check_cells(straight.cells.size());
        Mesh mesh = curve_cells(straight, request.stretch).mesh;
        const Tangles tangles =
            untangle(mesh, straight, vertices_at(points, tetrahedra.vertices), [&] { limits.check(); });
        for (const std::size_t cell : tangles.weak) {
            sizes.spots.push_back(spot_at_fold(mesh, cell, job.frame));
        }
        // Along a cusp, smaller cells are only more weak cells.
        if (usable && (tangles.any_folded || tangles.weak.size() >= usable_weak_cells)) {
            return;
        }
        if (!tangles.any_folded) {
            if (job.solid != nullptr) {
                check_boundary(mesh, *job.solid);
            }
            usable = labelled(std::move(mesh), std::move(straight), std::move(volumes));
            usable_weak_cells = tangles.weak.size();
            if (tangles.weak.empty()) {
                return;
            }
        }
    }
    const auto [x, y, z] = job.frame.from_unit(sizes.spots.back().position);
    throw MeshMishap(fmt::format("it is too thin, or its surfaces touch, near ({:.4g}, {:.4g}, {:.4g})", x, y, z));
}

LabelledMesh carry_out(const SolidJob& job) {
    const MesherLimits limits(job.request);
    std::optional<LabelledMesh> usable;
    for (int attempt = 0; !usable; ++attempt) {
        try {
            attempt_solid(job, limits, attempt, usable);
        } catch (const MeshFailure& failure) {
            const bool may_retry =
                dynamic_cast<const MeshMishap*>(&failure) != nullptr && attempt + 1 < most_solid_attempts;
            if (job.request.stop.stop_requested() || !(usable || may_retry)) {
                throw;
            }
        }
    }
    return std::move(*usable);
}

// A file's own cells, halved until they are small enough.
Mesh halved_to(Mesh mesh, const MeshRequest& request) {
    for (std::size_t before = 0; before != mesh.cells.size() && mesh.cells.size() < request.most_cells;) {
        before = mesh.cells.size();
        Marks marks;
        for (const Simplex& cell : mesh.cells) {
            marks.bisections.push_back(cell_diameter(mesh, cell) > request.size ? 1 : 0);
        }
        mesh = refined(mesh, marks);
    }
    return mesh;
}

} // namespace

MeshRequest rough_request(const Bounds& bounds) {
    return {.size = rough_size_share * longest_side(bounds), .turn = rough_turn};
}

LabelledMesh mesh_region(const Region& region) {
    const MeshRequest request = rough_request(region.bounds());
    const UnitSolid solid(region, {1, 1, 1});
    return carry_out({solid, solid.construction(), request, true, &solid});
}

LabelledMesh mesh_part(const ImportedSolid& solid) {
    const MeshRequest request = rough_request(solid.bounds);
    const UnitFrame frame(solid.bounds, {1, 1, 1});
    return carry_out({frame,
                      {.steps = {{.kind = mesher::Construction::Kind::NextPart}}, .parts = {frame.placed(solid, {})}},
                      request});
}

Mesh mesh_solid(const Domain& domain, const MeshRequest& request) {
    const UnitSolid solid(domain, request.stretch);
    const Dividers dividers(domain, solid, request);
    const ImportedSolid* alone = solid.sole_file();
    if (alone != nullptr && dividers.faces().empty() && dividers.inlays().empty() && request.points.empty()) {
        if (alone->is_mesh) {
            return halved_to(alone->body->mesh(), request);
        }
        if (const MeshRequest made = rough_request(alone->bounds);
            request.size >= made.size && request.turn >= made.turn) {
            return alone->body->mesh();
        }
    }
    SolidJob job{solid, solid.construction(), request, false, &solid, &dividers};
    for (const RegionDistance* inlay : dividers.inlays()) {
        job.construction.inlays.push_back(solid.placed(inlay->solid(), inlay->volumes()));
    }
    job.by_grids = !job.construction.parts.empty() || !job.construction.inlays.empty();
    return carry_out(job).mesh;
}

} // namespace pinnate
