#include "geometry/mesh/cell_map.hpp"
#include "geometry/mesh/mesher.hpp"

#include <algorithm>
#include <cmath>
#include <map>

// Curves the cells that touch a curved surface. The nodes of edges, and then of faces, are moved onto their surfaces,
// and each offset is carried into the cell by a polynomial that vanishes on the facets that do not hold that edge or
// face:
//
//     x(l) = sum of l_i x_i  +  sum over edges of l_a l_b p(l_b - l_a)  +  sum over faces of l_a l_b l_c q(l),
//
// which keeps the elements' order of accuracy (Lenoir, SIAM Journal on Numerical Analysis 23, 1986).
namespace pinnate {
namespace {

static_assert(shape_degree == 4, "An edge has three inner nodes here, and so has a face.");

constexpr int projection_steps = 30;
constexpr double projection_accuracy = 1e-13; // of the edge's length
// Two surfaces whose normals are closer to parallel than this sine count as one.
constexpr double least_crossing_sine = 1e-3;
// An edge whose nodes move by less than this share of its length is straight, as along a cylinder's axis.
constexpr double straight_offset_share = 1e-11;
// A cell has folded where it keeps less than this share of its straight volume.
constexpr double least_volume_share = 0.02;

using EdgeKey = std::array<int, 2>;
using FacetKey = std::array<int, 3>;
using NodeOffsets = std::array<Vector3, 3>;
// Of a simplex's curved edges, by the later corner and then the earlier.
using EdgeOffsets = std::array<std::array<const NodeOffsets*, 3>, 4>;

double length_of(const Vector3& vector) {
    return std::sqrt(dot(vector, vector));
}

// Gauss-Newton steps of least length onto all the surfaces at once.
Vector3 project_onto(std::span<const LevelSurface* const> surfaces, Vector3 point, double size) {
    if (const auto curve = std::ranges::find(surfaces, true, &LevelSurface::is_curve); curve != surfaces.end()) {
        const auto [distance, away] = (*curve)->level(point);
        return step(point, -distance, away);
    }
    thread_local std::vector<Vector3> taken;
    for (int iteration = 0; iteration < projection_steps; ++iteration) {
        Vector3 move{};
        taken.clear();
        for (const LevelSurface* surface : surfaces) {
            const auto [value, gradient] = surface->level(point);
            Vector3 across = gradient;
            for (const Vector3& earlier : taken) {
                across = step(across, -dot(across, earlier), earlier);
            }
            if (length_of(across) > least_crossing_sine * length_of(gradient)) {
                move = step(move, -(value + dot(gradient, move)) / dot(across, across), across);
                taken.push_back(unit(across));
            }
        }
        point = step(point, 1, move);
        if (length_of(move) <= projection_accuracy * size) {
            break;
        }
    }
    return point;
}

template <std::size_t Size>
std::array<int, Size> ascending(std::array<int, Size> vertices, int count) {
    for (int i = 1; i < std::min<int>(count, Size); ++i) {
        for (int j = i; j > 0 && vertices[j] < vertices[j - 1]; --j) {
            std::swap(vertices[j], vertices[j - 1]);
        }
    }
    return vertices;
}

FacetKey facet_opposite(const std::array<int, 4>& vertices, int opposite) {
    FacetKey key{};
    for (int i = 0; i < 3; ++i) {
        key[i] = vertices[i < opposite ? i : i + 1];
    }
    return key;
}

class Curver {
public:
    explicit Curver(const StraightMesh& straight) : m_straight(straight), m_dimensions(straight.dimensions) {
        std::map<EdgeKey, std::vector<const LevelSurface*>> edges;
        for (const StraightMesh::Facet& facet : straight.facets) {
            const FacetKey key = ascending(facet.vertices, m_dimensions);
            const LevelSurface* surface = &straight.surfaces[facet.surface];
            m_facets[key].surface = surface;
            for (int i = 0; i < m_dimensions; ++i) {
                for (int j = 0; j < i; ++j) {
                    std::vector<const LevelSurface*>& own = edges[{key[j], key[i]}];
                    if (std::ranges::count(own, surface) == 0) {
                        own.push_back(surface);
                    }
                }
            }
        }
        for (const StraightMesh::Trace& trace : straight.traces) {
            edges[ascending(trace.vertices, 2)].push_back(&straight.surfaces[trace.surface]);
        }
        for (const auto& [key, surfaces] : edges) {
            if (!std::ranges::all_of(surfaces, &LevelSurface::flat)) {
                curve_edge(key, surfaces);
            }
        }
        for (auto& [key, facet] : m_facets) {
            if (m_dimensions == 3 && !facet.surface->flat) {
                curve_face(key, facet);
            }
        }
    }

    CurvedMesh run(const Vector3& stretch) {
        CurvedMesh curved{{.dimensions = m_dimensions, .vertices = m_straight.vertices, .stretch = stretch}};
        curved.mesh.cells.reserve(m_straight.cells.size());
        for (const std::array<int, 4>& vertices : m_straight.cells) {
            add_cell(ascending(vertices, m_dimensions + 1), curved.mesh);
            if (is_folded(curved.mesh, curved.mesh.cells.size() - 1)) {
                curved.folded.push_back(curved.mesh.cells.size() - 1);
            }
        }
        return curved;
    }

private:
    struct MarkedFacet {
        const LevelSurface* surface = nullptr;
        std::optional<NodeOffsets> offsets; // of its inner nodes, beyond what its edges give them
        int side = -1;
    };

    void curve_edge(const EdgeKey& key, std::span<const LevelSurface* const> surfaces) {
        const Vector3& from = m_straight.vertices[key[0]];
        const Vector3 along = step(m_straight.vertices[key[1]], -1, from);
        NodeOffsets offsets{};
        // Halving spaces the nodes evenly along a circle, which a polynomial then follows tens of times more closely.
        const auto between = [&](const Vector3& a, const Vector3& b) {
            return project_onto(surfaces, step(a, 0.5, step(b, -1, a)), length_of(along));
        };
        const Vector3& to = m_straight.vertices[key[1]];
        const Vector3 middle = between(from, to);
        const std::array nodes{between(from, middle), middle, between(middle, to)};
        for (int node = 0; node < 3; ++node) {
            offsets[node] = step(nodes[node], -1, step(from, (node + 1.0) / shape_degree, along));
        }
        const auto is_slight = [&](const Vector3& offset) {
            return length_of(offset) < straight_offset_share * length_of(along);
        };
        if (!std::ranges::all_of(offsets, is_slight)) {
            m_edges[key] = offsets;
        }
    }

    void curve_face(const FacetKey& key, MarkedFacet& facet) const {
        const double size = length_of(step(m_straight.vertices[key[0]], -1, m_straight.vertices[key[1]]));
        const std::array vertices{key[0], key[1], key[2], -1};
        const EdgeOffsets edges = curved_edges_of(vertices);
        NodeOffsets offsets{};
        for (int node = 0; node < 3; ++node) {
            Barycentric point{0.25, 0.25, 0.25};
            point[node] = 0.5;
            const Vector3 blended = position(vertices, edges, point);
            offsets[node] = step(project_onto({&facet.surface, 1}, blended, size), -1, blended);
        }
        facet.offsets = offsets;
    }

    [[nodiscard]] Vector3 position(const std::array<int, 4>& vertices, const EdgeOffsets& edges,
                                   const Barycentric& point) const {
        Vector3 sum = m_straight.vertices[vertices[0]];
        for (int i = 1; i < 4 && vertices[i] >= 0; ++i) {
            sum = step(sum, point[i], step(m_straight.vertices[vertices[i]], -1, m_straight.vertices[vertices[0]]));
            for (int j = 0; j < i; ++j) {
                if (const NodeOffsets* edge = edges[i][j]) {
                    // The nodes lie at s = -1/2, 0 and 1/2, where l_a l_b is 3/16, 1/4 and 3/16.
                    const double s = point[i] - point[j];
                    const double bubble = point[i] * point[j];
                    sum = step(sum, bubble * 16 / 3 * s * (2 * s - 1), (*edge)[0]);
                    sum = step(sum, bubble * 4 * (1 - 4 * s * s), (*edge)[1]);
                    sum = step(sum, bubble * 16 / 3 * s * (2 * s + 1), (*edge)[2]);
                }
            }
        }
        for (int opposite = 0; opposite < 4 && vertices[3] >= 0; ++opposite) {
            const auto facet = m_facets.find(facet_opposite(vertices, opposite));
            if (facet == m_facets.end() || !facet->second.offsets) {
                continue;
            }
            const FacetKey own = facet_opposite({0, 1, 2, 3}, opposite);
            const double bubble = 32 * point[own[0]] * point[own[1]] * point[own[2]];
            for (int node = 0; node < 3; ++node) {
                const double share = 4 * point[own[node]] - 1 + point[opposite] * 4 / 3;
                sum = step(sum, bubble * share, (*facet->second.offsets)[node]);
            }
        }
        return sum;
    }

    [[nodiscard]] EdgeOffsets curved_edges_of(const std::array<int, 4>& vertices) const {
        EdgeOffsets edges{};
        for (int i = 1; i < 4 && vertices[i] >= 0; ++i) {
            for (int j = 0; j < i; ++j) {
                if (const auto edge = m_edges.find({vertices[j], vertices[i]}); edge != m_edges.end()) {
                    edges[i][j] = &edge->second;
                }
            }
        }
        return edges;
    }

    void add_cell(const std::array<int, 4>& vertices, Mesh& mesh) {
        Simplex& cell = mesh.cells.emplace_back(Simplex{.vertices = vertices});
        if (const EdgeOffsets edges = curved_edges_of(vertices); edges != EdgeOffsets{}) {
            cell.shape = static_cast<int>(mesh.shapes.size());
            std::vector<Vector3>& nodes = mesh.shapes.emplace_back();
            nodes.reserve(m_lattice.size());
            for (const std::array<int, 4>& node : m_lattice) {
                Barycentric point{};
                std::ranges::transform(node, point.begin(), [](int part) { return 1.0 * part / shape_degree; });
                nodes.push_back(position(vertices, edges, point));
            }
            for (int i = 0; i <= m_dimensions; ++i) {
                cell.corners[i][i] = 1;
            }
        }
        for (int opposite = 0; opposite <= m_dimensions; ++opposite) {
            if (const auto facet = m_facets.find(facet_opposite(vertices, opposite)); facet != m_facets.end()) {
                cell.sides[opposite] = side_of(facet->second, opposite, mesh);
            }
        }
    }

    // For a facet of the mesh's last cell.
    int side_of(MarkedFacet& facet, int opposite, Mesh& mesh) const {
        if (facet.side >= 0) {
            mesh.sides[facet.side].inner = true;
            return facet.side;
        }
        const MappedPoint middle = CellMap(mesh, mesh.cells.size() - 1).at(middle_of_facet(m_dimensions, opposite));
        const Vector3& inward = middle.gradients[opposite];
        const Vector3 point = project_onto({&facet.surface, 1}, middle.position, 1 / length_of(inward));
        const Vector3 normal = unit(facet.surface->level(point).gradient);
        mesh.sides.push_back({point, step({}, dot(normal, inward) > 0 ? -1 : 1, normal)});
        return facet.side = static_cast<int>(mesh.sides.size()) - 1;
    }

    // The points stay a little inside, since the map may rightly vanish at a cusp, or along an edge between two facets
    // of one smooth surface.
    [[nodiscard]] bool is_folded(const Mesh& mesh, std::size_t cell) const {
        const CellMap map(mesh, cell);
        const double middle = map.at(middle_of_cell(m_dimensions)).volume;
        if (!(std::abs(middle) > 0) || map.is_straight()) {
            return !(std::abs(middle) > 0);
        }
        const double straight = map.straight_volume();
        constexpr double inset = 0.1; // of the lattice's spacing
        return std::ranges::any_of(m_lattice, [&](const std::array<int, 4>& node) {
            Barycentric point{};
            for (int i = 0; i <= m_dimensions; ++i) {
                point[i] = (node[i] + inset) / (shape_degree + inset * (m_dimensions + 1));
            }
            return !(map.at(point).volume / straight > least_volume_share);
        });
    }

    const StraightMesh& m_straight;
    int m_dimensions;
    std::vector<std::array<int, 4>> m_lattice = simplex_lattice(m_dimensions, shape_degree);
    std::map<EdgeKey, NodeOffsets> m_edges; // those that are curved
    std::map<FacetKey, MarkedFacet> m_facets;
};

} // namespace

LevelSurface surface_of(const Face& face) {
    return {[face](const Vector3& point) { return LevelSurface::Level{face.level(point), face.gradient(point)}; },
            face.flat()};
}

Vector3 nearest_on(std::span<const LevelSurface* const> surfaces, const Vector3& point, double size) {
    return project_onto(surfaces, point, size);
}

CurvedMesh curve_cells(const StraightMesh& straight, const Vector3& stretch) {
    return Curver(straight).run(stretch);
}

} // namespace pinnate
