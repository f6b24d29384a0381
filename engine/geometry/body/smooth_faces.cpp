#include "geometry/body/smooth_faces.hpp"

#include "base/disjoint_sets.hpp"
#include "geometry/mesh/solid/solid_mesh.hpp"
#include "geometry/vectors.hpp"

#include <map>
#include <numbers>

namespace pinnate {
namespace {

// Thirty degrees, which is the coarsest that CAD programs cut a curve by, and a little for rounding.
constexpr double feature_angle = 30.5 * std::numbers::pi / 180;
// Two surfaces are one if their normals agree to this sine a little way beyond the edge between them. Those that are
// only tangent have parted by then.
constexpr double same_surface_sine = 5e-4;
constexpr double beyond_edge_share = 0.1; // of a facet's height

struct FacetEdge {
    int side = 0;
    int across = 0; // the facet's corner that is not on the edge
};

std::map<std::array<int, 2>, std::vector<FacetEdge>> edges_of_boundary(const Body& body) {
    std::map<std::array<int, 2>, std::vector<FacetEdge>> edges;
    for (int side = 0; side < std::ssize(body.facets()); ++side) {
        const Body::Facet& facet = body.facets()[side];
        const std::array<int, 4>& vertices = body.mesh().cells[facet.cell].vertices;
        std::array<int, 3> own{};
        std::ranges::remove_copy(vertices, own.begin(), vertices[facet.opposite]);
        for (int across = 0; across < 3 && body.bounds(side); ++across) {
            edges[{own[across == 0 ? 1 : 0], own[across == 2 ? 1 : 2]}].push_back({side, across});
        }
    }
    return edges;
}

Body::Contact beside_edge(const Body& body, const FacetEdge& edge, double share) {
    Vector3 weights{(1 - share) / 2, (1 - share) / 2, (1 - share) / 2};
    weights[edge.across] = share;
    return body.contact_at(edge.side, weights);
}

// By pair of patches that meet, whether they are one face all along their edge.
std::map<std::array<int, 2>, bool> find_joins(const Body& body, const LabelledMesh& labelled, bool is_faceted) {
    std::map<std::array<int, 2>, bool> joins;
    for (const auto& [ends, facets] : edges_of_boundary(body)) {
        const int one = labelled.patches[facets.front().side];
        const int other = labelled.patches[facets.back().side];
        if (one == other || facets.size() != 2) {
            continue;
        }
        const std::vector<LevelSurface>& surfaces = labelled.surfaces;
        const auto agree_beside = [&](const FacetEdge& edge) {
            const Vector3 point = beside_edge(body, edge, beyond_edge_share).point;
            return norm_of(normal_to(surfaces[one].level(point).gradient, surfaces[other].level(point).gradient)) <
                   same_surface_sine;
        };
        const bool by_angle = surfaces.empty() || (is_faceted && surfaces[one].flat && surfaces[other].flat);
        bool& joined = joins.try_emplace({std::min(one, other), std::max(one, other)}, true).first->second;
        joined = joined &&
                 dot(beside_edge(body, facets[0], 0).normal, beside_edge(body, facets[1], 0).normal) >
                     std::cos(feature_angle) &&
                 (by_angle || std::ranges::all_of(facets, agree_beside));
    }
    return joins;
}

} // namespace

FacedBody::FacedBody(LabelledMesh labelled, bool is_faceted, double rounding)
    : Body(std::move(labelled.mesh), std::move(labelled.volumes), rounding) {
    DisjointSets joined(std::ranges::max(labelled.patches) + 1);
    for (const auto& [patches, is_joined] : find_joins(*this, labelled, is_faceted)) {
        if (is_joined) {
            joined.join(patches[0], patches[1]);
        }
    }
    std::map<int, int> numbers;
    faces.assign(facets().size(), -1);
    for (int side = 0; side < std::ssize(faces); ++side) {
        if (bounds(side)) {
            faces[side] = numbers.try_emplace(joined.root_of(labelled.patches[side]), numbers.size()).first->second;
            face_bounds.resize(numbers.size(), facets()[side].bounds);
            face_bounds[faces[side]] = bounds_of_both(face_bounds[faces[side]], facets()[side].bounds);
        }
    }
}

} // namespace pinnate
