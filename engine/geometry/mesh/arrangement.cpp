#include "geometry/csg/contour_distance.hpp"
#include "geometry/geometry.hpp"
#include "geometry/mesh/level_curves.hpp"
#include "geometry/mesh/levels.hpp"
#include "geometry/mesh/vertex_finder.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <numbers>
#include <set>

// The arrangement of the boundary and the levels' curves: every arc is cut where it meets another, and of the pieces
// those are kept that bound the domain or a material.
namespace pinnate {
namespace {

// An ellipse is taken in arcs that turn by no more than this, in radians: an eighth of a circle.
constexpr double most_outline_turn = 0.8;
// Where a piece is probed for a jump: off the middle, where shapes tend to touch, and twice, as a jump may pass zero.
constexpr std::array jump_probe_fractions{0.37, std::numbers::egamma};

bool on_one_face(const Curve& a, const Curve& b) {
    return a.face.primitive == b.face.primitive && a.face.centre == b.face.centre && a.face.slope == b.face.slope;
}

// Whether a condition on some shape could hold on just one of two curves.
bool shape_ends_between(const Region& region, const Curve& a, const Curve& b) {
    // The whole is the last node.
    for (int node = 0, whole = region.whole().node; node < whole; ++node) {
        if (region.separates(node, a.sides) != region.separates(node, b.sides)) {
            return true;
        }
    }
    return false;
}

class Arranger {
public:
    Arranger(const Domain& domain, const MeshRequest& request)
        : m_domain(domain), m_geometry(domain.geometry()), m_request(request),
          m_graph{.geometric_tolerance = m_geometry.position(m_geometry.geometric_tolerances)},
          m_vertices(m_graph, domain.box()) {}

    PlaneGraph run() {
        if (m_geometry.region) {
            add_outline();
        } else {
            add_box();
        }
        cut_at_crossings(Role::Boundary);
        move_ends_to_vertices();
        add_levels(m_request.interfaces, Role::Interface,
                   [&](const Vector3& point) { return m_domain.contains(std::span(point).first(2)); });
        add_levels(m_request.cuts, Role::Cut, [&](const Vector3& point) {
            return std::abs(m_domain.signed_distance(std::span(point).first(2))) <
                   vertex_snap_tolerances * std::ranges::max(m_graph.geometric_tolerance);
        });
        cut_at_crossings(Role::Interface);
        cut_at_points();
        add_pieces();
        drop_idle_interfaces();
        return std::move(m_graph);
    }

private:
    enum class Role { Boundary, Interface, Cut };

    struct WholeArc {
        int surface = 0;
        std::array<Vector3, 2> ends{};
        Role role = Role::Boundary;
        std::vector<int> vertices; // on it, in no order
    };

    [[nodiscard]] Arc arc_of(const WholeArc& whole) const {
        return {&m_graph.surfaces[whole.surface], whole.ends[0], whole.ends[1]};
    }

    // On the last surface.
    void add_arc(const Vector3& from, const Vector3& to, Role role) {
        const int surface = static_cast<int>(m_graph.surfaces.size()) - 1;
        m_arcs.push_back({surface, {from, to}, role});
        if (role == Role::Boundary) {
            m_arcs.back().vertices = {m_vertices.at_end(from, surface), m_vertices.at_end(to, surface)};
        }
    }

    void add_box() {
        const Box& box = m_geometry.box;
        for (const double y : {box[1].low, box[1].high}) {
            m_graph.surfaces.push_back(line_through({box[0].low, y, 0}, {0, 1, 0}));
            add_arc({box[0].low, y, 0}, {box[0].high, y, 0}, Role::Boundary);
        }
        for (const double x : {box[0].low, box[0].high}) {
            m_graph.surfaces.push_back(line_through({x, box[1].low, 0}, {1, 0, 0}));
            add_arc({x, box[1].low, 0}, {x, box[1].high, 0}, Role::Boundary);
        }
    }

    void add_outline() {
        const std::span<const Curve> outline = m_geometry.outline;
        if (outline.empty()) {
            throw MeshFailure("it has no outline");
        }
        pin_corners_of_contours();
        for (std::size_t first = 0, end = 0; first < outline.size(); first = end) {
            stop_meshing_if_asked(m_request.stop);
            m_graph.surfaces.push_back(surface_of(outline[first].face));
            for (; end < outline.size() && on_one_face(outline[first], outline[end]); ++end) {
                add_curve(outline[end], {0, 1}, outline[end].from, outline[end].to);
            }
            for (std::size_t i = first; i < end && end - first > 1; ++i) {
                mark_joint(outline[i], outline[i + 1 < end ? i + 1 : first]);
            }
        }
    }

    void pin_corners_of_contours() {
        const Region::Selection whole = m_geometry.region->whole();
        for (const int node : whole.primitives) {
            const Region::Part& part = m_geometry.region->part(node);
            const std::vector<double>& sizes = part.primitive->sizes();
            for (std::size_t i = 0; part.kind == Shape::Kind::Contour && i < sizes.size(); i += 3) {
                if (const Vector3 corner{sizes[i], sizes[i + 1], 0};
                    holds(m_geometry.region->bounds(), corner, m_graph.geometric_tolerance)) {
                    m_vertices.pin(corner);
                }
            }
        }
    }

    void mark_joint(const Curve& curve, const Curve& next) {
        const Vector3& joint = m_vertices.agree(curve.to, next.from) ? curve.to : curve.from;
        bool met = false;
        for (const Face& face : m_geometry.region->faces()) {
            if (holds(face.bounds, joint, m_graph.geometric_tolerance) && face.primitive != curve.face.primitive) {
                const Vector3 normal = face.gradient(joint);
                if (m_vertices.agree(joint, step(joint, -face.level(joint) / dot(normal, normal), normal))) {
                    m_vertices.note_crossing(m_vertices.at(joint), normal, curve.face.gradient(joint));
                    met = true;
                }
            }
        }
        if ((met && shape_ends_between(*m_geometry.region, curve, next)) ||
            m_geometry.region->side_ends_between(curve.sides, next.sides)) {
            m_vertices.fix(joint);
        }
    }

    void add_curve(const Curve& curve, Interval part, const Vector3& from, const Vector3& to) {
        const Arc arc{&m_graph.surfaces.back(), from, to};
        // Along a slim ellipse, the level is only a guide to the curve while its gradient stays much the same.
        const Vector3 first = curve.face.gradient(from);
        const Vector3 last = curve.face.gradient(to);
        const double least = std::sqrt(std::min(dot(first, first), dot(last, last)));
        if (arc.surface->flat || distance_between(first, last) <= most_outline_turn * least ||
            m_vertices.agree(from, to)) {
            add_arc(from, to, Role::Boundary);
            return;
        }
        const Vector3 middle = curve.at(part.middle());
        add_curve(curve, {part.low, part.middle()}, from, middle);
        add_curve(curve, {part.middle(), part.high}, middle, to);
    }

    void add_contour(const Contour& contour, Role role) {
        const std::vector<Face>& faces = contour.faces();
        const Bounds box = m_geometry.bounds_of(m_geometry.box);
        for (std::size_t i = 0; i < faces.size(); ++i) {
            if (i == 0 || faces[i].centre != faces[i - 1].centre || faces[i].slope != faces[i - 1].slope) {
                m_graph.surfaces.push_back(surface_of(faces[i]));
            }
            const Segment& part = contour.parts()[i];
            if (!overlap(faces[i].bounds, box, m_graph.geometric_tolerance) || m_vertices.agree(part.from, part.to)) {
                continue;
            }
            const int count = 1 + static_cast<int>(std::abs(part.turn()) / most_outline_turn);
            for (int k = 0; k < count; ++k) {
                add_arc(part.at(1.0 * k / count), part.at((k + 1.0) / count), role);
            }
            if (role == Role::Interface) {
                m_vertices.pin(part.from);
                m_vertices.pin(part.to);
            }
        }
    }

    void add_levels(std::span<const Expr> levels, Role role, const std::function<bool(const Vector3&)>& matters) {
        std::set<std::size_t> contours;
        for (const Expr& branch : smooth_branches(levels, m_geometry.parameters)) {
            stop_meshing_if_asked(m_request.stop);
            if (const ContourDistance* distance = contour_in(branch)) {
                if (contours.insert(distance->hash()).second) {
                    add_contour(distance->contour(), role);
                }
                continue;
            }
            for (LevelCurve& curve : find_level_curves(branch, m_geometry.box, matters, m_request.stop)) {
                m_graph.surfaces.push_back(std::move(curve.surface));
                for (const auto& [from, to] : curve.arcs) {
                    if (!m_vertices.agree(from, to)) {
                        add_arc(from, to, role);
                    } else if (role == Role::Interface) {
                        m_vertices.at(from); // so that both its neighbours end here
                    }
                }
            }
        }
    }

    // So that no level slips through a gap that merging has closed.
    void move_ends_to_vertices() {
        std::erase_if(m_arcs, [&](const WholeArc& whole) {
            return m_vertices.merged(whole.vertices[0]) == m_vertices.merged(whole.vertices[1]);
        });
        for (WholeArc& whole : m_arcs) {
            for (int i = 0; i < 2; ++i) {
                if (const int vertex = m_vertices.merged(whole.vertices[i]); vertex != whole.vertices[i]) {
                    whole.ends[i] = m_graph.vertices[vertex].position;
                }
            }
        }
    }

    // Of the pairs that have an arc of this role or a later one. Sweeps along the first coordinate.
    void cut_at_crossings(Role least) {
        const Vector3 margin = step({}, vertex_snap_tolerances, m_graph.geometric_tolerance);
        std::vector<std::pair<Bounds, std::size_t>> sorted;
        sorted.reserve(m_arcs.size());
        for (std::size_t i = 0; i < m_arcs.size(); ++i) {
            sorted.emplace_back(arc_of(m_arcs[i]).bounds(), i);
        }
        std::ranges::stable_sort(sorted, {}, [](const auto& entry) { return entry.first[0].low; });
        for (auto a = sorted.begin(); a != sorted.end(); ++a) {
            stop_meshing_if_asked(m_request.stop);
            for (auto b = a + 1; b != sorted.end() && b->first[0].low <= a->first[0].high + margin[0]; ++b) {
                if (m_arcs[std::max(a->second, b->second)].role >= least && overlap(a->first, b->first, margin)) {
                    cut_pair(m_arcs[std::min(a->second, b->second)], m_arcs[std::max(a->second, b->second)]);
                }
            }
        }
        m_vertices.merge_contacts();
    }

    void cut_pair(WholeArc& earlier, WholeArc& later) {
        const bool marks = later.role == Role::Cut;
        if (earlier.surface == later.surface || (marks && earlier.role != Role::Boundary)) {
            return;
        }
        const auto [points, coincident] = cross_arcs(arc_of(earlier), arc_of(later), m_graph.geometric_tolerance);
        if (marks && coincident) {
            return;
        }
        for (const Vector3& point : points) {
            const int vertex = m_vertices.at_meeting(point, earlier.surface, later.surface);
            earlier.vertices.push_back(vertex);
            later.vertices.push_back(vertex);
            m_graph.vertices[vertex].fixed |= marks;
        }
    }

    void cut_at_points() {
        for (const Vector3& point : m_request.points) {
            stop_meshing_if_asked(m_request.stop);
            if (!m_domain.contains(std::span(point).first(2))) {
                continue;
            }
            m_vertices.fix(point);
            for (WholeArc& whole : m_arcs) {
                // One that is very near a curve would only make cells as small as its distance.
                const Arc arc = arc_of(whole);
                if (m_vertices.agree(arc.at(std::clamp(arc.foot_of(point), 0.0, 1.0)), point)) {
                    whole.vertices.push_back(m_vertices.at(point));
                }
            }
        }
    }

    void add_pieces() {
        std::multimap<std::pair<int, int>, std::size_t> by_ends;
        std::vector<PlaneGraph::Edge> pieces;
        std::vector<bool> cancelled;
        for (WholeArc& whole : m_arcs) {
            if (whole.role == Role::Cut) {
                continue;
            }
            stop_meshing_if_asked(m_request.stop);
            std::vector<int>& stops = whole.vertices;
            if (whole.role == Role::Interface) {
                stops.insert(stops.end(), {m_vertices.at(whole.ends[0]), m_vertices.at(whole.ends[1])});
            }
            std::ranges::transform(stops, stops.begin(), [&](int vertex) { return m_vertices.merged(vertex); });
            if (whole.role == Role::Boundary && stops[0] == stops[1]) {
                continue; // its ends have merged
            }
            std::ranges::sort(stops, {}, [&](int vertex) {
                return std::pair(arc_of(whole).foot_of(m_graph.vertices[vertex].position), vertex);
            });
            stops.erase(std::unique(stops.begin(), stops.end()), stops.end());
            for (std::size_t i = 0; i + 1 < stops.size(); ++i) {
                const PlaneGraph::Edge piece{stops[i], stops[i + 1], whole.surface, whole.role == Role::Boundary};
                const auto [first, last] = by_ends.equal_range(std::minmax(piece.from, piece.to));
                const auto twin = std::find_if(first, last, [&](const auto& entry) {
                    return m_vertices.agree(m_graph.arc(pieces[entry.second]).at(0.5), m_graph.arc(piece).at(0.5));
                });
                if (twin == last) {
                    by_ends.emplace(std::minmax(piece.from, piece.to), pieces.size());
                    pieces.push_back(piece);
                    cancelled.push_back(false);
                } else if (piece.boundary) {
                    // The two sides of a sliver that snapping has closed.
                    cancelled[twin->second] = !cancelled[twin->second];
                }
            }
        }
        for (std::size_t i = 0; i < pieces.size(); ++i) {
            if (!cancelled[i]) {
                m_graph.edges.push_back(pieces[i]);
            }
        }
    }

    [[nodiscard]] bool is_interior(const SurfaceProbe& probe) const {
        return std::ranges::all_of(std::array{-1.0, 1.0}, [&](double sign) {
            const Vector3 point = step(probe.point, sign, probe.across);
            return m_geometry.region ? m_geometry.region->holds(point)
                                     : holds(m_geometry.bounds_of(m_geometry.box), point);
        });
    }

    void drop_idle_interfaces() {
        std::vector<PlaneGraph::Edge> kept;
        std::vector<SurfaceProbe> probes;
        std::vector<std::size_t> probed;
        for (std::size_t i = 0; i < m_graph.edges.size(); ++i) {
            stop_meshing_if_asked(m_request.stop);
            if (m_graph.edges[i].boundary) {
                kept.push_back(m_graph.edges[i]);
                continue;
            }
            const Arc arc = m_graph.arc(m_graph.edges[i]);
            for (const double fraction : jump_probe_fractions) {
                // Snapping may have moved the ends off a line, so the point is put back.
                const Vector3 near = arc.at(fraction);
                const auto [value, normal] = arc.surface->level(near);
                const SurfaceProbe probe =
                    probe_across(step(near, -value / dot(normal, normal), normal), normal, m_graph.geometric_tolerance);
                if (is_interior(probe)) {
                    probes.push_back(probe);
                    probed.push_back(i);
                }
            }
        }
        const std::vector<bool> jumps = jumps_at(probes, m_request.materials, m_domain);
        for (std::size_t i = 0; i < probes.size(); ++i) {
            if (jumps[i] && (i == 0 || probed[i - 1] != probed[i] || !jumps[i - 1])) {
                kept.push_back(m_graph.edges[probed[i]]);
            }
        }
        m_graph.edges = std::move(kept);
    }

    const Domain& m_domain;
    const Geometry& m_geometry;
    const MeshRequest& m_request;
    PlaneGraph m_graph;
    VertexFinder m_vertices;
    std::vector<WholeArc> m_arcs; // by their roles' order, so that the boundary prevails where arcs coincide
};

} // namespace

PlaneGraph arrange_curves(const Domain& domain, const MeshRequest& request) {
    return Arranger(domain, request).run();
}

} // namespace pinnate
