#include "geometry/body/mesh_across.hpp"

#include "expression/calculus.hpp"
#include "geometry/body/meshed_shape.hpp"
#include "geometry/geometry.hpp"
#include "geometry/mesh/solid/solid_mesh.hpp"
#include "geometry/vectors.hpp"

namespace pinnate {
namespace {

constexpr std::size_t most_meshes_across = 16;
// In radians. A cell's side then misses its circle by less than 1e-8 of its length.
constexpr double plane_rule_turn = 0.15;
// In a solid, each step divides the error by about twenty, and multiplies the cells at curved faces by about five.
constexpr double finer_rule_turn = 0.55;
constexpr int most_rule_fineness = 2;
constexpr std::size_t most_cells_to_refine = 20'000;
// A facet's miss is measured at its middle alone.
constexpr double rule_mesh_caution = 2;

// The volume between the facets and their surfaces, over the whole; or the misses over the facets' sizes, if more.
double error_of_shape(const Mesh& mesh) {
    double between = 0;
    double whole = 0;
    double squares = 0;
    double count = 0;
    for (const Simplex& cell : mesh.cells) {
        const CellMap map(mesh, cell);
        whole += std::abs(map.straight_volume());
        for (int opposite = 0; opposite <= mesh.dimensions && !map.is_straight(); ++opposite) {
            if (const int side = cell.sides[opposite]; side >= 0) {
                const MappedPoint middle = map.at(middle_of_facet(mesh.dimensions, opposite));
                const double miss =
                    std::abs(dot(arrow(middle.position, mesh.sides[side].point), mesh.sides[side].normal));
                between += miss * mesh.dimensions * std::abs(middle.volume) * norm_of(middle.gradients[opposite]);
                squares += std::pow(miss / cell_diameter(mesh, cell), 2);
                ++count;
            }
        }
    }
    return rule_mesh_caution * std::max(between / whole, std::sqrt(squares / std::max(1.0, count)));
}

// As much of it as the mesher reads.
std::shared_ptr<const Geometry> in_space_alone(const Geometry& geometry) {
    const Bounds box = geometry.bounds_of(geometry.box);
    const Vector3 tolerances = geometry.position(geometry.geometric_tolerances);
    auto own = std::make_shared<Geometry>(Geometry{.parameters = geometry.parameters,
                                                   .region = geometry.region,
                                                   .outline = geometry.outline,
                                                   .corners = geometry.corners});
    for (int axis = 0; axis < std::ssize(geometry.space); ++axis) {
        own->box.push_back(box.at(axis));
        own->geometric_tolerances.push_back(tolerances.at(axis));
        own->space.push_back(axis);
        own->sides.insert(own->sides.end(), {{axis, box.at(axis).low, -1}, {axis, box.at(axis).high, 1}});
    }
    return own;
}

std::shared_ptr<const Mesh> new_mesh_across(const Domain& domain, std::span<const Expr> levels, bool on_boundary,
                                            int fineness) {
    const Geometry& geometry = domain.geometry();
    MeshRequest request = rough_request(geometry.bounds_of(geometry.box));
    const bool is_plane = geometry.space.size() == 2;
    request.turn = is_plane ? plane_rule_turn : request.turn * std::pow(finer_rule_turn, fineness);
    for (const Expr& level : levels) {
        const Expr in_space = substitute(level, [&](const Expr& part) -> std::optional<Expr> {
            if (part->op != Op::Coordinate) {
                return {};
            }
            return coordinate(
                static_cast<int>(std::ranges::find(geometry.space, part->index) - geometry.space.begin()));
        });
        (on_boundary ? request.cuts : request.interfaces).push_back(in_space);
        if (!on_boundary) {
            request.materials.push_back(call(Op::Less, {in_space, 0}));
        }
    }
    try {
        return std::make_shared<const Mesh>(
            (is_plane ? mesh_plane : mesh_solid)(Domain(in_space_alone(geometry)), request));
    } catch (const MeshFailure&) {
        return nullptr;
    }
}

RuleMesh remembered_across(const Domain& domain, const std::vector<Expr>& levels, bool on_boundary, int fineness) {
    const Geometry& geometry = domain.geometry();
    const std::scoped_lock lock(geometry.meshes->mutex);
    std::vector<MeshesAcross::Entry>& entries = geometry.meshes->entries;
    for (const MeshesAcross::Entry& entry : entries) {
        if (entry.levels == levels && entry.on_boundary == on_boundary && entry.fineness == fineness) {
            return entry.made;
        }
    }
    RuleMesh made{levels.empty() && geometry.meshed && fineness == 0
                      ? std::shared_ptr<const Mesh>(geometry.meshed, &geometry.meshed->body().mesh())
                      : new_mesh_across(domain, levels, on_boundary, fineness)};
    made.error = made.mesh ? error_of_shape(*made.mesh) : 0;
    entries.resize(std::min(entries.size(), most_meshes_across - 1));
    entries.insert(entries.begin(), {levels, on_boundary, fineness, made});
    return made;
}

} // namespace

RuleMesh mesh_across(const Domain& domain, const std::vector<Expr>& levels, bool on_boundary, double accuracy) {
    on_boundary = on_boundary && !levels.empty();
    RuleMesh best = remembered_across(domain, levels, on_boundary, 0);
    if (!best.mesh) {
        throw MeshFailure("no mesh follows the jumps of an integrand");
    }
    for (int fineness = 1; fineness <= most_rule_fineness && best.mesh->dimensions == 3 && best.error > accuracy &&
                           best.mesh->cells.size() <= most_cells_to_refine;
         ++fineness) {
        if (RuleMesh finer = remembered_across(domain, levels, on_boundary, fineness); finer.mesh) {
            best = std::move(finer);
        }
    }
    return best;
}

} // namespace pinnate
