#include "geometry/mesh/solid/flat_corners.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <set>
#include <utility>

namespace pinnate {
namespace {

using EdgeEnds = std::array<int, 2>; // ascending
using EdgeSurfaces = std::map<EdgeEnds, std::set<int>>;

// Directions that are closer than about 15 degrees make an angle too flat to be worth keeping.
constexpr double flat_corner_cosine = 0.965;

EdgeEnds ends_of(int one, int other) {
    return {std::min(one, other), std::max(one, other)};
}

EdgeSurfaces surfaces_of_edges(const StraightMesh& mesh) {
    EdgeSurfaces edges;
    for (const auto& [vertices, surface] : mesh.facets) {
        for (int i = 0; i < 3; ++i) {
            edges[ends_of(vertices[i], vertices[(i + 1) % 3])].insert(surface);
        }
    }
    for (const auto& [vertices, surface] : mesh.traces) {
        edges[ends_of(vertices[0], vertices[1])].insert(surface);
    }
    return edges;
}

// A point of the edge from `from`, at a share of the way, on all of its surfaces.
Vector3 along_edge(const StraightMesh& mesh, const EdgeSurfaces& edges, int from, int to, double share) {
    std::vector<const LevelSurface*> surfaces;
    if (const auto own = edges.find(ends_of(from, to)); own != edges.end()) {
        std::ranges::transform(own->second, std::back_inserter(surfaces),
                               [&](int each) { return &mesh.surfaces[each]; });
    }
    const Vector3 chord = step(mesh.vertices[to], -1, mesh.vertices[from]);
    return nearest_on(surfaces, step(mesh.vertices[from], share, chord), std::sqrt(dot(chord, chord)));
}

void find_flat_facet_corners(const StraightMesh& mesh, const EdgeSurfaces& edges, std::set<EdgeEnds>& opposite) {
    constexpr double tangent_share = 0.01;
    for (const StraightMesh::Facet& facet : mesh.facets) {
        for (int i = 0; i < 3; ++i) {
            const int corner = facet.vertices[i];
            const EdgeEnds ends = ends_of(facet.vertices[(i + 1) % 3], facet.vertices[(i + 2) % 3]);
            const auto is_on_curve = [&](int end) { return edges.at(ends_of(corner, end)).size() > 1; };
            const auto tangent = [&](int end) {
                return unit(step(along_edge(mesh, edges, corner, end, tangent_share), -1, mesh.vertices[corner]));
            };
            if (std::ranges::all_of(ends, is_on_curve) &&
                dot(tangent(ends[0]), tangent(ends[1])) < -flat_corner_cosine) {
                opposite.insert(ends);
            }
        }
    }
}

// Of a cell's angle at `edge`. Between tangent surfaces it may also be a cusp.
bool is_obtuse(const StraightMesh& mesh, const EdgeEnds& edge, const EdgeEnds& opposite) {
    const auto arm = [&](int vertex) { return step(mesh.vertices[vertex], -1, mesh.vertices[edge[0]]); };
    const Vector3 along = unit(arm(edge[1]));
    return dot(arm(opposite[0]), arm(opposite[1])) < dot(arm(opposite[0]), along) * dot(arm(opposite[1]), along);
}

void find_flat_cell_edges(const StraightMesh& mesh, std::set<EdgeEnds>& opposite) {
    std::map<std::array<int, 3>, int> surface_at;
    for (StraightMesh::Facet facet : mesh.facets) {
        std::ranges::sort(facet.vertices);
        surface_at[facet.vertices] = facet.surface;
    }
    for (std::array<int, 4> cell : mesh.cells) {
        std::ranges::sort(cell);
        std::vector<std::pair<int, const LevelSurface*>> facing; // a vertex, and the surface of the facet opposite
        for (const int vertex : cell) {
            std::array<int, 3> others{};
            std::ranges::remove_copy(cell, others.begin(), vertex);
            if (const auto found = surface_at.find(others); found != surface_at.end()) {
                facing.emplace_back(vertex, &mesh.surfaces[found->second]);
            }
        }
        for (std::size_t i = 0; i < facing.size(); ++i) {
            for (std::size_t j = 0; j < i; ++j) {
                const EdgeEnds ends = ends_of(facing[i].first, facing[j].first);
                EdgeEnds shared{};
                std::ranges::set_difference(cell, ends, shared.begin());
                const auto is_tangent_at = [&](int vertex) {
                    const Vector3 one = unit(facing[i].second->level(mesh.vertices[vertex]).gradient);
                    const Vector3 other = unit(facing[j].second->level(mesh.vertices[vertex]).gradient);
                    return std::abs(dot(one, other)) > flat_corner_cosine;
                };
                const bool may_curve =
                    !facing[i].second->flat || !facing[j].second->flat || facing[i].second == facing[j].second;
                if (may_curve && std::ranges::any_of(shared, is_tangent_at) && is_obtuse(mesh, shared, ends)) {
                    opposite.insert(ends);
                }
            }
        }
    }
}

// Each simplex that holds the edge becomes two.
template <typename Simplices, typename VerticesOf>
void halve_simplices(Simplices& simplices, VerticesOf vertices_of, const EdgeEnds& ends, int middle) {
    for (std::size_t i = 0, count = simplices.size(); i < count; ++i) {
        const auto holds_end = [&](int end) {
            return std::ranges::count(std::invoke(vertices_of, simplices[i]), end) > 0;
        };
        if (std::ranges::all_of(ends, holds_end)) {
            simplices.push_back(simplices[i]);
            std::ranges::replace(std::invoke(vertices_of, simplices[i]), ends[0], middle);
            std::ranges::replace(std::invoke(vertices_of, simplices.back()), ends[1], middle);
        }
    }
}

} // namespace

std::vector<std::size_t> split_flat_corners(StraightMesh& mesh) {
    const EdgeSurfaces edges = surfaces_of_edges(mesh);
    std::set<EdgeEnds> opposite;
    find_flat_facet_corners(mesh, edges, opposite);
    find_flat_cell_edges(mesh, opposite);
    using Descendant = std::pair<std::array<int, 4>, std::size_t>;
    std::vector<Descendant> cells;
    for (const std::array<int, 4>& cell : std::exchange(mesh.cells, {})) {
        cells.emplace_back(cell, cells.size());
    }
    for (const EdgeEnds& ends : opposite) {
        const int middle = static_cast<int>(mesh.vertices.size());
        mesh.vertices.push_back(along_edge(mesh, edges, ends[0], ends[1], 0.5));
        halve_simplices(cells, &Descendant::first, ends, middle);
        halve_simplices(mesh.facets, &StraightMesh::Facet::vertices, ends, middle);
        halve_simplices(mesh.traces, &StraightMesh::Trace::vertices, ends, middle);
    }
    std::vector<std::size_t> parents;
    for (const auto& [cell, parent] : cells) {
        mesh.cells.push_back(cell);
        parents.push_back(parent);
    }
    return parents;
}

} // namespace pinnate
