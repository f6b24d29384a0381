#include "geometry/import/closed_surface.hpp"

#include "geometry/import/imported_solid.hpp"
#include "geometry/vectors.hpp"

#include <fmt/core.h>

#include <map>
#include <numbers>

// Whether a point is inside a closed surface follows from the solid angles of its triangles (Van Oosterom and Strackee,
// The solid angle of a plane triangle, 1983):
//
//     tan(angle/2) = a . (b x c) / (|a||b||c| + (a . b)|c| + (b . c)|a| + (c . a)|b|).
namespace pinnate {
namespace {

// Each is tested against those around it.
constexpr std::size_t most_closed_pieces = 1000;

// A corner joins the first vertex that is near it, so that no chain of them collapses.
FacetedSurface welded(std::span<const Triangle> triangles, double tolerance) {
    FacetedSurface surface;
    std::map<Vector3, int> seen;
    std::multimap<Vector3, int> by_cube;
    const auto vertex_at = [&](const Vector3& corner) {
        const auto [entry, is_new] = seen.try_emplace(corner, static_cast<int>(surface.vertices.size()));
        const auto cube_of = [&](const Vector3& shift) {
            Vector3 cube = step(step({}, 0.5 / tolerance, corner), 0.5, shift);
            std::ranges::for_each(cube, [](double& part) { part = std::floor(part); });
            return cube;
        };
        for (int around = 0; around < 8 && is_new; ++around) {
            const auto sign = [&](int axis) { return (around >> axis & 1) == 0 ? -1.0 : 1.0; };
            const auto [first, last] = by_cube.equal_range(cube_of({sign(0), sign(1), sign(2)}));
            for (auto known = first; known != last; ++known) {
                if (norm_of(arrow(corner, surface.vertices[known->second])) <= tolerance) {
                    return entry->second = known->second;
                }
            }
        }
        if (is_new) {
            by_cube.emplace(cube_of({}), entry->second);
            surface.vertices.push_back(corner);
        }
        return entry->second;
    };
    for (const Triangle& triangle : triangles) {
        FacetedSurface::Facet facet;
        std::ranges::transform(triangle, facet.corners.begin(), vertex_at);
        if (const auto [a, b, c] = facet.corners; a != b && b != c && c != a) {
            surface.facets.push_back(facet);
        }
    }
    return surface;
}

void refuse_leaks(const FacetedSurface& surface) {
    const std::vector<FacetEdgeUse> uses = edge_uses_of(surface.facets);
    std::vector<std::array<int, 2>> open;
    std::vector<std::array<int, 2>> crowded;
    for (auto first = uses.begin(); first != uses.end();) {
        const auto last = std::find_if(first, uses.end(), [&](const auto& use) { return use.ends != first->ends; });
        if (last - first != 2) {
            (last - first == 1 ? open : crowded).push_back(first->ends);
        }
        first = last;
    }
    const auto edge = [&](const std::array<int, 2>& ends) {
        return fmt::format("the edge from {} to {}", place_in_file(surface.vertices[ends[0]]),
                           place_in_file(surface.vertices[ends[1]]));
    };
    if (!open.empty()) {
        throw InputError(fmt::format("The surface is not closed: {} has a triangle on one side only. There are {} such "
                                     "edges. Repair the surface, or export the part as STEP.",
                                     edge(open.front()), open.size()));
    }
    if (!crowded.empty()) {
        throw InputError(fmt::format("More than two triangles meet at {}, as where a triangle is repeated or two "
                                     "bodies touch. Unite the bodies, or export the assembly as STEP.",
                                     edge(crowded.front())));
    }
}

// Gives the connected pieces, in each of which the facets then face the same way.
std::vector<std::vector<int>> orient_alike(FacetedSurface& surface) {
    const std::vector<std::array<int, 3>> neighbours = neighbours_of(surface.facets);
    std::vector<std::optional<bool>> turned(neighbours.size());
    std::vector<std::vector<int>> pieces;
    for (int seed = 0; seed < std::ssize(turned); ++seed) {
        if (turned[seed]) {
            continue;
        }
        turned[seed] = false;
        std::vector<int>& piece = pieces.emplace_back(1, seed);
        for (std::size_t next = 0; next < piece.size(); ++next) {
            const std::array<int, 3>& own = surface.facets[piece[next]].corners;
            for (int corner = 0; corner < 3; ++corner) {
                const int other = neighbours[piece[next]][corner];
                const std::array<int, 3>& its = surface.facets[other].corners;
                const bool runs_alike =
                    its[(std::ranges::find(its, own[corner]) - its.begin() + 1) % 3] == own[(corner + 1) % 3];
                const bool must_turn = runs_alike != turned[piece[next]].value_or(false);
                if (!turned[other]) {
                    turned[other] = must_turn;
                    piece.push_back(other);
                } else if (turned[other] != must_turn) {
                    throw InputError(fmt::format("The surface has no inside: it is twisted, near {}.",
                                                 place_in_file(surface.vertices[own[corner]])));
                }
            }
        }
    }
    for (std::size_t facet = 0; facet < turned.size(); ++facet) {
        if (turned[facet] == true) {
            std::ranges::reverse(surface.facets[facet].corners);
        }
    }
    return pieces;
}

class ClosedPiece {
public:
    ClosedPiece(const FacetedSurface& surface, std::span<const int> facets) {
        for (const int facet : facets) {
            m_triangles.push_back(triangle_of(surface.vertices, surface.facets[facet].corners));
        }
        m_bounds = bounds_of_points(m_triangles.front());
        for (const Triangle& triangle : m_triangles) {
            m_bounds = bounds_of_both(m_bounds, bounds_of_points(triangle));
            m_volume += dot(arrow(m_triangles.front()[0], triangle[0]), area_vector(triangle)) / 6;
            m_area += norm_of(area_vector(triangle)) / 2;
        }
    }

    // Negative if the facets face inward.
    [[nodiscard]] double volume() const { return m_volume; }
    [[nodiscard]] double area() const { return m_area; }
    [[nodiscard]] Vector3 point() const { return point_of(m_triangles.front(), {1.0 / 3, 1.0 / 3, 1.0 / 3}); }

    [[nodiscard]] bool encloses(const ClosedPiece& other) const {
        const auto is_within = [](Interval inner, Interval outer) {
            return inner.low > outer.low && inner.high < outer.high;
        };
        if (!std::ranges::equal(other.m_bounds, m_bounds, is_within)) {
            return false;
        }
        const Vector3 from = other.point();
        double half_angle = 0;
        for (const Triangle& triangle : m_triangles) {
            const Vector3 a = unit(arrow(from, triangle[0]));
            const Vector3 b = unit(arrow(from, triangle[1]));
            const Vector3 c = unit(arrow(from, triangle[2]));
            half_angle += std::atan2(dot(a, normal_to(b, c)), 1 + dot(a, b) + dot(b, c) + dot(c, a));
        }
        return std::abs(half_angle) > std::numbers::pi;
    }

private:
    std::vector<Triangle> m_triangles;
    Bounds m_bounds{};
    double m_volume = 0;
    double m_area = 0;
};

} // namespace

FacetedSurface closed_surface_of(std::span<const Triangle> triangles, double tolerance) {
    FacetedSurface surface = welded(triangles, tolerance);
    if (surface.facets.empty()) {
        throw InputError("The file has no triangle with an area.");
    }
    refuse_leaks(surface);
    const std::vector<std::vector<int>> members = orient_alike(surface);
    if (members.size() > most_closed_pieces) {
        throw InputError(
            fmt::format("The file has {} separate surfaces, and the limit is {}.", members.size(), most_closed_pieces));
    }
    std::vector<std::pair<ClosedPiece, std::size_t>> pieces;
    for (const std::vector<int>& own : members) {
        const ClosedPiece& piece = pieces.emplace_back(ClosedPiece(surface, own), pieces.size()).first;
        if (std::abs(piece.volume()) <= tolerance * piece.area()) {
            throw InputError(fmt::format("The surface through {} encloses no volume.", place_in_file(piece.point())));
        }
    }
    // From the largest, so that the last to enclose a piece is the innermost.
    std::ranges::stable_sort(pieces, {}, [](const auto& each) { return -std::abs(each.first.volume()); });
    std::vector<int> inside; // by piece, the volume that is just within it; -1 for a void
    int volumes = 0;
    for (const auto& [piece, index] : pieces) {
        std::size_t outer = inside.size();
        while (outer > 0 && !pieces[outer - 1].first.encloses(piece)) {
            --outer;
        }
        const int around = outer > 0 ? inside[outer - 1] : -1;
        inside.push_back(around >= 0 ? -1 : volumes++);
        for (const int facet : members[index]) {
            surface.facets[facet].volumes[0] = std::max(around, inside.back());
            if ((piece.volume() < 0) != (around >= 0)) {
                std::ranges::reverse(surface.facets[facet].corners);
            }
        }
    }
    return surface;
}

void refuse_crossings(const FacetedSurface& surface, double tolerance) {
    std::vector<std::array<int, 3>> triangles;
    std::ranges::transform(surface.facets, std::back_inserter(triangles), &FacetedSurface::Facet::corners);
    if (const auto crossings = crossing_triangles(surface.vertices, triangles, tolerance, 1); !crossings.empty()) {
        throw InputError(fmt::format("The surface touches or crosses itself at {}. Unite its bodies, or export the "
                                     "assembly as STEP.",
                                     place_in_file(crossings.front().point)));
    }
}

} // namespace pinnate
