#include "library/motion/surface_motion.hpp"

#include "geometry/mesh/cell_map.hpp"
#include "library/motion/sparse_system.hpp"

#include <algorithm>
#include <cmath>
#include <map>

// The vertices on surfaces move to the x that minimises the sum over the surfaces' edges e of |x_i - x_j - M e|^2 over
// their lengths, while each stays on its surfaces. M is a quadric's own stretch. So a straight side stretches evenly
// between its ends, and a hole moves as a whole, linearly in its sizes. Each step takes the surfaces to be their
// tangent planes (Nocedal and Wright, Numerical Optimization, 2006, chapter 18).
namespace pinnate {
namespace {

// The counts are fixed, so that the result is smooth in the parameters.
constexpr int sliding_stages = 6;
constexpr int steps_per_stage = 2;
constexpr int last_sliding_steps = 4;
// A solid's edges lead its faces.
constexpr double ridge_stiffness = 1e4;
constexpr double least_crossing = 1e-3; // the sine between surfaces that count as two
constexpr double idle_stiffness = 1e-9; // of an edge's: for what no surface holds back

// How a vertex can stay on its surfaces, to first order.
struct Freedom {
    Vector3 position{}; // the nearest that does
    std::vector<Vector3> tangents;
    int first = 0; // among the unknowns
};

Freedom freedom_of(const Vector3& position, std::span<const int> own, const Attachments& attachments, int dimensions,
                   std::span<const double> parameters) {
    std::vector<Vector3> taken;
    const auto across_those = [&](Vector3 direction) {
        std::ranges::for_each(
            taken, [&](const Vector3& earlier) { direction = step(direction, -dot(direction, earlier), earlier); });
        return direction;
    };
    Vector3 move{};
    for (const int surface : own) {
        const auto [value, gradient] = attachments.surfaces[surface].at(position, parameters);
        const Vector3 across = across_those(gradient);
        if (dot(across, across) > least_crossing * least_crossing * dot(gradient, gradient)) {
            move = step(move, -(value + dot(gradient, move)) / dot(across, across), across);
            taken.push_back(unit(across));
        }
    }
    Freedom found{step(position, 1, move)};
    while (std::ssize(taken) < dimensions) {
        Vector3 longest{};
        for (int c = 0; c < dimensions; ++c) {
            Vector3 axis{};
            axis[c] = 1;
            axis = across_those(axis);
            longest = dot(axis, axis) > dot(longest, longest) ? axis : longest;
        }
        found.tangents.push_back(taken.emplace_back(unit(longest)));
    }
    return found;
}

struct Spring {
    double stiffness = 0;
    int surface = 0; // whose stretch it rests at
};

using Stiffnesses = std::map<std::pair<int, int>, Spring>;
using Stretch = std::array<Vector3, 3>;

Vector3 stretched_by(const Stretch& rows, const Vector3& edge) {
    return {dot(rows[0], edge), dot(rows[1], edge), dot(rows[2], edge)};
}

// By surface. Those that no facet lies on are left 0.
std::vector<Stretch> stretches_of(const Mesh& home, const Attachments& attachments, std::span<const double> from,
                                  std::span<const double> to) {
    std::vector<Stretch> stretches(attachments.surfaces.size());
    for (const auto& [vertices, surface] : attachments.facets) {
        if (stretches[surface] == Stretch{}) {
            stretches[surface] = attachments.surfaces[surface].stretch(home.vertices[vertices[0]],
                                                                       attachments.sizes[vertices[0]], from, to);
        }
    }
    return stretches;
}

Stiffnesses edge_stiffnesses(const Mesh& home, const Attachments& attachments) {
    Stiffnesses found;
    for (const StraightMesh::Facet& facet : attachments.facets) {
        for (int i = 0; i < home.dimensions; ++i) {
            for (const int other : std::span(facet.vertices).first(i)) {
                const Vector3 edge = step(home.vertices[facet.vertices[i]], -1, home.vertices[other]);
                const auto shared = std::ranges::count_if(attachments.of_vertices[other], [&](int surface) {
                    return std::ranges::count(attachments.of_vertices[facet.vertices[i]], surface) > 0;
                });
                // Of two surfaces that share an edge, a curved one leads.
                const auto key = std::minmax(other, facet.vertices[i]);
                if (!found.contains(key) || !attachments.surfaces[facet.surface].fixed({}).flat) {
                    found[key] = {(home.dimensions == 3 && shared > 1 ? ridge_stiffness : 1) /
                                      std::sqrt(dot(edge, edge)),
                                  facet.surface};
                }
            }
        }
    }
    return found;
}

void slide(const Mesh& home, const Attachments& attachments, const Stiffnesses& stiffnesses,
           std::span<const Stretch> stretches, std::span<const double> parameters, std::vector<Vector3>& vertices) {
    std::vector<Freedom> freedoms(vertices.size());
    int unknowns = 0;
    std::vector<SparseSystem::Entry> entries;
    for (std::size_t vertex = 0; vertex < vertices.size(); ++vertex) {
        if (const std::vector<int>& own = attachments.of_vertices[vertex]; !own.empty()) {
            Freedom& freedom = freedoms[vertex] =
                freedom_of(vertices[vertex], own, attachments, home.dimensions, parameters);
            vertices[vertex] = freedom.position;
            for (freedom.first = unknowns; unknowns < freedom.first + std::ssize(freedom.tangents); ++unknowns) {
                entries.push_back({unknowns, unknowns, idle_stiffness / attachments.sizes[vertex]});
            }
        }
    }
    std::vector<double> pulls(unknowns);
    for (const auto& [ends, spring] : stiffnesses) {
        const double stiffness = spring.stiffness;
        for (const auto& [own, other] : {ends, std::pair(ends.second, ends.first)}) {
            const Vector3 stretch =
                step(step(vertices[other], -1, vertices[own]), -1,
                     stretched_by(stretches[spring.surface], step(home.vertices[other], -1, home.vertices[own])));
            for (int row = freedoms[own].first; const Vector3& tangent : freedoms[own].tangents) {
                pulls[row] += stiffness * dot(tangent, stretch);
                entries.push_back({row, row, stiffness});
                for (int column = freedoms[other].first; const Vector3& another : freedoms[other].tangents) {
                    entries.push_back({row, column++, -stiffness * dot(tangent, another)});
                }
                ++row;
            }
        }
    }
    SparseSystem(unknowns, entries).solve(pulls);
    for (std::size_t vertex = 0; vertex < vertices.size(); ++vertex) {
        for (int row = freedoms[vertex].first; const Vector3& tangent : freedoms[vertex].tangents) {
            vertices[vertex] = step(vertices[vertex], pulls[row++], tangent);
        }
    }
}

} // namespace

std::vector<Vector3> slide_vertices(const Mesh& home, const Attachments& attachments, std::span<const double> from,
                                    std::span<const double> to) {
    const Stiffnesses stiffnesses = edge_stiffnesses(home, attachments);
    std::vector<Vector3> vertices = home.vertices;
    std::vector<Vector3> before = vertices;
    std::vector<double> parameters(to.size());
    for (int stage = 1; stage <= sliding_stages; ++stage) {
        std::ranges::transform(from.first(to.size()), to, parameters.begin(), [stage](double a, double b) {
            return std::lerp(a, b, static_cast<double>(stage) / sliding_stages);
        });
        // Each stage sets out as the one before it went.
        for (std::size_t vertex = 0; vertex < vertices.size(); ++vertex) {
            const Vector3 went = step(vertices[vertex], -1, before[vertex]);
            before[vertex] = vertices[vertex];
            vertices[vertex] = step(vertices[vertex], 1, went);
        }
        const std::vector<Stretch> stretches = stretches_of(home, attachments, from, parameters);
        for (int count = 0; count < (stage == sliding_stages ? last_sliding_steps : steps_per_stage); ++count) {
            slide(home, attachments, stiffnesses, stretches, parameters, vertices);
        }
    }
    for (std::size_t vertex = 0; vertex < vertices.size(); ++vertex) {
        for (int count = 0; count < last_sliding_steps && !attachments.of_vertices[vertex].empty(); ++count) {
            vertices[vertex] =
                freedom_of(vertices[vertex], attachments.of_vertices[vertex], attachments, home.dimensions, to)
                    .position;
        }
    }
    return vertices;
}

Freedoms freedoms_of(const Mesh& home, const Attachments& attachments, const Columns& members) {
    constexpr double turning_rounding = 1e-14;
    std::vector<bool> is_steady;
    for (const MovingSurface& surface : attachments.surfaces) {
        const auto normal_at = [&](const std::vector<double>& member) { return unit(surface.at({}, member).gradient); };
        is_steady.push_back(surface.fixed({}).flat && std::ranges::all_of(members, [&](const auto& member) {
                                return dot(normal_at(member), normal_at(members.front())) > 1 - turning_rounding;
                            }));
    }
    Freedoms freedoms(home.vertices.size());
    for (std::size_t vertex = 0; vertex < freedoms.size(); ++vertex) {
        if (const std::vector<int>& own = attachments.of_vertices[vertex];
            std::ranges::all_of(own, [&](int surface) { return is_steady[surface]; })) {
            freedoms[vertex] =
                freedom_of(home.vertices[vertex], own, attachments, home.dimensions, members.front()).tangents;
        }
    }
    return freedoms;
}

std::vector<Vector3> bulges_at(const Mesh& home, const Attachments& attachments, std::vector<Vector3> vertices,
                               std::span<const double> from, std::span<const double> to) {
    if (home.shapes.empty()) {
        return {};
    }
    StraightMesh straight{.dimensions = home.dimensions,
                          .vertices = std::move(vertices),
                          .facets = attachments.facets,
                          .traces = attachments.traces};
    std::ranges::transform(home.cells, std::back_inserter(straight.cells), &Simplex::vertices);
    // Nodes approach a quadric as they would at home, along M Mᵀ times its gradient.
    for (auto surface = attachments.surfaces.begin(); const Stretch& rows : stretches_of(home, attachments, from, to)) {
        LevelSurface& own = straight.surfaces.emplace_back(surface++->fixed(to));
        if (!own.flat && rows != Stretch{}) {
            own.level = [plain = own.level, rows](const Vector3& point) {
                const auto [value, gradient] = plain(point);
                const Vector3 way = stretched_by(
                    rows, step(step(step({}, gradient[0], rows[0]), gradient[1], rows[1]), gradient[2], rows[2]));
                return LevelSurface::Level{value, step({}, dot(gradient, way) / dot(way, way), way)};
            };
        }
    }
    const Mesh curved = curve_cells(straight, home.stretch).mesh;
    const std::vector<std::array<int, 4>> lattice = simplex_lattice(home.dimensions, shape_degree);
    std::vector<Vector3> bulges(home.shapes.size() * lattice.size());
    for (std::size_t cell = 0; cell < home.cells.size(); ++cell) {
        const Simplex& own = curved.cells[cell];
        for (std::size_t node = 0; home.cells[cell].shape >= 0 && own.shape >= 0 && node < lattice.size(); ++node) {
            Vector3& bulge = bulges[home.cells[cell].shape * lattice.size() + node] = curved.shapes[own.shape][node];
            for (int corner = 0; corner <= home.dimensions; ++corner) {
                bulge = step(bulge, -static_cast<double>(lattice[node][corner]) / shape_degree,
                             curved.vertices[own.vertices[corner]]);
            }
        }
    }
    return bulges;
}

} // namespace pinnate
