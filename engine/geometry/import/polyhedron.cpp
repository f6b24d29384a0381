#include "geometry/import/polyhedron.hpp"

#include "geometry/body/triangles.hpp"
#include "geometry/vectors.hpp"

#include <map>
#include <set>

namespace pinnate {
namespace {

class FacetMerger {
public:
    FacetMerger(const FacetedSurface& surface, double tolerance)
        : m_surface(surface), m_neighbours(neighbours_of(surface.facets)), m_faces(surface.facets.size(), -1),
          m_found{.vertices = surface.vertices, .tolerance = 2 * tolerance}, m_tolerance(tolerance) {}

    // The largest facets go first, since they give their planes best.
    mesher::Polyhedron run() && {
        std::vector<std::pair<double, int>> by_area;
        by_area.reserve(m_faces.size());
        for (int facet = 0; facet < std::ssize(m_faces); ++facet) {
            by_area.emplace_back(-norm_of(area_vector(triangle(facet))), facet);
        }
        std::ranges::sort(by_area);
        for (const auto& [area, facet] : by_area) {
            if (m_faces[facet] < 0) {
                add_face(facet);
            }
        }
        drop_straight_corners();
        return std::move(m_found);
    }

private:
    [[nodiscard]] Triangle triangle(int facet) const {
        return triangle_of(m_surface.vertices, m_surface.facets[facet].corners);
    }

    // A needle has no normal of its own. It belongs with the facet on its longest edge.
    [[nodiscard]] bool may_join(int facet, int from, int seed, const Vector3& normal) const {
        const Triangle own = triangle(facet);
        const auto is_in_plane = [&](const Vector3& corner) {
            return std::abs(dot(normal, arrow(triangle(seed)[0], corner))) <= m_tolerance;
        };
        const auto length = [&](int corner) { return norm_of(arrow(own[corner], own[(corner + 1) % 3])); };
        const int longest = std::ranges::max({0, 1, 2}, {}, length);
        const bool is_needle = norm_of(area_vector(own)) <= m_tolerance * length(longest);
        return m_surface.facets[facet].label == m_surface.facets[seed].label &&
               m_surface.facets[facet].volumes == m_surface.facets[seed].volumes &&
               std::ranges::all_of(own, is_in_plane) &&
               (is_needle ? m_neighbours[facet][longest] == from : dot(area_vector(own), normal) > 0);
    }

    void add_face(int seed) {
        const int face = m_faces[seed] = static_cast<int>(m_found.faces.size());
        const Vector3 normal = unit(area_vector(triangle(seed)));
        std::vector<int> members{seed};
        for (std::size_t next = 0; next < members.size(); ++next) {
            for (const int other : m_neighbours[members[next]]) {
                if (other >= 0 && m_faces[other] < 0 && may_join(other, members[next], seed, normal)) {
                    m_faces[other] = face;
                    members.push_back(other);
                }
            }
        }
        std::multimap<int, int> rim;
        for (const int member : members) {
            const std::array<int, 3>& corners = m_surface.facets[member].corners;
            for (int corner = 0; corner < 3; ++corner) {
                if (const int other = m_neighbours[member][corner]; other < 0 || m_faces[other] != face) {
                    rim.emplace(corners[corner], corners[(corner + 1) % 3]);
                }
            }
        }
        mesher::Polyhedron::Polygon polygon{.normal = normal, .volumes = m_surface.facets[seed].volumes};
        while (!rim.empty()) {
            std::vector<int>& loop = polygon.loops.emplace_back();
            for (auto edge = rim.begin(); edge != rim.end();) {
                loop.push_back(edge->first);
                const int to = edge->second;
                rim.erase(edge);
                edge = to == loop.front() ? rim.end() : rim.find(to);
            }
        }
        m_found.faces.push_back(std::move(polygon));
    }

    // Those along a straight edge would force a mesh to be as fine as the file's.
    void drop_straight_corners() {
        std::vector<std::set<int>> linked(m_found.vertices.size());
        for (const mesher::Polyhedron::Polygon& face : m_found.faces) {
            for (const std::vector<int>& loop : face.loops) {
                for (std::size_t i = 0; i < loop.size(); ++i) {
                    linked[loop[i]].insert({loop[(i + 1) % loop.size()], loop[(i + loop.size() - 1) % loop.size()]});
                }
            }
        }
        std::vector<bool> dropped(linked.size());
        for (int vertex = 0; vertex < std::ssize(linked); ++vertex) {
            if (linked[vertex].size() != 2) {
                continue;
            }
            const int one = *linked[vertex].begin();
            const int other = *linked[vertex].rbegin();
            const Vector3 back = arrow(m_found.vertices[vertex], m_found.vertices[one]);
            const Vector3 ahead = arrow(m_found.vertices[vertex], m_found.vertices[other]);
            if (dot(back, ahead) < 0 && !linked[one].contains(other) &&
                norm_of(normal_to(back, ahead)) <= m_tolerance * norm_of(arrow(back, ahead))) {
                dropped[vertex] = true;
                for (const auto& [from, to] : {std::pair(one, other), std::pair(other, one)}) {
                    linked[from].erase(vertex);
                    linked[from].insert(to);
                }
            }
        }
        for (mesher::Polyhedron::Polygon& face : m_found.faces) {
            for (std::vector<int>& loop : face.loops) {
                std::erase_if(loop, [&](int vertex) { return dropped[vertex]; });
            }
        }
    }

    const FacetedSurface& m_surface;
    std::vector<std::array<int, 3>> m_neighbours;
    std::vector<int> m_faces; // by facet
    mesher::Polyhedron m_found;
    double m_tolerance;
};

} // namespace

std::vector<FacetEdgeUse> edge_uses_of(std::span<const FacetedSurface::Facet> facets) {
    std::vector<FacetEdgeUse> uses;
    for (int facet = 0; facet < std::ssize(facets); ++facet) {
        for (int corner = 0; corner < 3; ++corner) {
            const auto [low, high] =
                std::minmax(facets[facet].corners[corner], facets[facet].corners[(corner + 1) % 3]);
            uses.push_back({{low, high}, facet, corner});
        }
    }
    std::ranges::sort(uses);
    return uses;
}

std::vector<std::array<int, 3>> neighbours_of(std::span<const FacetedSurface::Facet> facets) {
    const std::vector<FacetEdgeUse> uses = edge_uses_of(facets);
    std::vector<std::array<int, 3>> neighbours(facets.size(), {-1, -1, -1});
    for (auto first = uses.begin(); first != uses.end();) {
        const auto last = std::find_if(first, uses.end(), [&](const auto& use) { return use.ends != first->ends; });
        if (last - first == 2) {
            neighbours[first[0].facet][first[0].corner] = first[1].facet;
            neighbours[first[1].facet][first[1].corner] = first[0].facet;
        }
        first = last;
    }
    return neighbours;
}

mesher::Polyhedron polyhedron_of(const FacetedSurface& surface, double tolerance) {
    return FacetMerger(surface, tolerance).run();
}

} // namespace pinnate
