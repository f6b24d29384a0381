#include "geometry/csg/rounding.hpp"

#include "expression/tape.hpp"
#include "geometry/csg/contour.hpp"
#include "geometry/csg/edge_formulas.hpp"
#include "geometry/csg/extent.hpp"
#include "geometry/csg/loops.hpp"
#include "geometry/csg/outline.hpp"
#include "problem/switches.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

// The outline is traced in numbers, and each of its edges is matched with the line or circle that it lies on, as a
// formula. A fillet's centre is where two of those meet once both are moved sideways by its radius, and it ends at the
// feet of that centre on them.
namespace pinnate {
namespace {

constexpr double rounding_margin_share = 1e-8; // of the shape's size
constexpr double least_rounded_turn = 1e-6;    // in radians

PlaneFormula moved_by(const PlaneFormula& point, const Expr& factor, const PlaneFormula& direction) {
    return {point[0] + factor * direction[0], point[1] + factor * direction[1]};
}

PlaneFormula between(const PlaneFormula& from, const PlaneFormula& to) {
    return {to[0] - from[0], to[1] - from[1]};
}

PlaneFormula left_of(const PlaneFormula& direction) {
    return {-direction[1], direction[0]};
}

Expr inner_product(const PlaneFormula& a, const PlaneFormula& b) {
    return a[0] * b[0] + a[1] * b[1];
}

Expr length_of(const PlaneFormula& vector) {
    return call(Op::Sqrt, {inner_product(vector, vector)});
}

// A whole line or circle, and the way in which an edge runs along it.
struct Carrier {
    PlaneFormula point;             // on a line, or a circle's centre
    PlaneFormula direction;         // of a line, with length 1
    std::optional<Expr> radius;     // of a circle
    double sense = 1;               // -1 against the direction, or clockwise
    std::vector<std::string> names; // of a disk, which keeps them if it stays whole

    [[nodiscard]] PlaneFormula tangent(const PlaneFormula& at) const {
        return radius ? moved_by({}, sense / *radius, left_of(between(point, at))) : moved_by({}, sense, direction);
    }

    [[nodiscard]] Carrier moved_left(const Expr& distance) const {
        return radius ? Carrier{point, {}, *radius - sense * distance, sense}
                      : Carrier{moved_by(point, sense * distance, left_of(direction)), direction, {}, sense};
    }

    // Of a point that lies `distance` to the left.
    [[nodiscard]] PlaneFormula foot(const PlaneFormula& of, const Expr& distance) const {
        return moved_by(of, -distance, left_of(moved_left(distance).tangent(of)));
    }
};

class CornerRounder {
public:
    CornerRounder(const Shape& shape, std::array<Expr, 2> radii, std::span<const double> parameters)
        : m_shape(shape), m_radii(std::move(radii)), m_parameters(parameters) {
        collect(shape);
    }

    Shape run() && {
        std::vector<LoopShape> loops;
        SegmentPath all;
        for (const std::vector<Edge>& edges : trace()) {
            const SegmentPath& path = loops.emplace_back(rounded(edges)).path;
            all.insert(all.end(), path.begin(), path.end());
        }
        if (loops.empty()) {
            throw InputError("The shape to be rounded is empty.");
        }
        if (const std::optional<SegmentCrossing> crossing = find_crossing(all, m_margin)) {
            refuse_radius(crossing->point);
        }
        if (const std::optional<Vector3> point = find_miswound(loops, m_margin)) { // as where a hole is cut off
            refuse_radius(*point);
        }
        return within_loops(std::move(loops), m_margin,
                            [](std::size_t, std::size_t, const Vector3& point) { refuse_radius(point); });
    }

private:
    struct Edge {
        Segment segment;
        std::size_t index = 0; // of its carrier
        Carrier carrier;
    };

    // Where one edge ends and the next starts.
    struct Joint {
        PlaneFormula arrival;
        PlaneFormula departure;
        std::optional<Expr> bulge; // of the fillet between them
    };

    [[noreturn]] static void refuse_radius(const Vector3& point) {
        throw InputError(
            fmt::format("The radius is too large for the edges near ({:.6g}, {:.6g}).", point[0], point[1]));
    }

    [[nodiscard]] double value(const Expr& size) const { return value_of(size, m_parameters); }
    [[nodiscard]] Vector3 value(const PlaneFormula& point) const { return {value(point[0]), value(point[1]), 0}; }

    void add_line(const PlaneFormula& from, const PlaneFormula& to) {
        const PlaneFormula along = between(from, to);
        const bool is_level = from[1] == to[1];
        m_carriers.push_back({from, is_level || from[0] == to[0] ? PlaneFormula{is_level ? 1 : 0, is_level ? 0 : 1}
                                                                 : moved_by({}, 1 / length_of(along), along)});
    }

    void collect(const Shape& shape) {
        const std::vector<Expr>& sizes = shape.sizes;
        std::ranges::for_each(shape.parts, [this](const Shape& part) { collect(part); });
        if (shape.kind == Shape::Kind::Ellipse) {
            throw InputError("A shape with an ellipse cannot be rounded. Add or cut the ellipse afterwards.");
        }
        if (shape.kind == Shape::Kind::Disk) {
            m_carriers.push_back({{sizes[0], sizes[1]}, {}, sizes[2], 1, shape.names});
        }
        for (std::size_t i = 0; shape.kind == Shape::Kind::Rectangle && i < 4; i += 2) {
            m_carriers.push_back({{sizes[i], sizes[i + 1]}, {1, 0}});
            m_carriers.push_back({{sizes[i], sizes[i + 1]}, {0, 1}});
        }
        for (std::size_t i = 0; shape.kind == Shape::Kind::Polygon && i < sizes.size(); i += 2) {
            add_line({sizes[i], sizes[i + 1]}, {sizes[(i + 2) % sizes.size()], sizes[(i + 3) % sizes.size()]});
        }
        for (const EdgeFormula& edge :
             shape.kind == Shape::Kind::Contour ? edges_of(shape, m_parameters) : std::vector<EdgeFormula>()) {
            if (value(edge.bulge) == 0) {
                add_line(edge.from, edge.to);
            } else {
                m_carriers.push_back({edge.centre(), {}, edge.radius()});
            }
        }
    }

    [[nodiscard]] Edge edge_along(const Curve& curve, std::span<const std::pair<Vector3, Vector3>> numbers) const {
        const Segment segment{curve.from, curve.to, curve.face.flat() ? 0 : std::tan(curve.angles.length() / 4)};
        for (std::size_t i = 0; i < m_carriers.size(); ++i) {
            const auto is_on = [&, &own = numbers[i]](double fraction) {
                const Vector3 offset = step(segment.at(fraction), -1, own.first);
                return std::abs(curve.face.flat() ? cross_in_plane(own.second, offset)
                                                  : distance_in_plane(offset, {}) - own.second[0]) <= m_margin;
            };
            if (m_carriers[i].radius.has_value() != curve.face.flat() && is_on(0) && is_on(0.5) && is_on(1)) {
                Edge edge{segment, i, m_carriers[i]};
                edge.carrier.sense =
                    std::copysign(1.0, curve.face.flat() ? dot(segment.tangent(0), numbers[i].second) : segment.bulge);
                return edge;
            }
        }
        throw std::logic_error("An edge of an outline lies on none of the shape's faces.");
    }

    [[nodiscard]] std::vector<Curve> outline() {
        Bounds box{};
        Vector3 tolerance{};
        for (const std::size_t axis : {0, 1}) {
            const auto [low, high] = extent_of(m_shape, axis, 2);
            const double room = std::abs(value(high) - value(low)) / 8;
            box.at(axis) = {value(low) - room, value(high) + room};
            tolerance.at(axis) = geometric_tolerance_of(box.at(axis));
        }
        m_margin = rounding_margin_share * diagonal_of(box);
        return trace_outline(Region(m_shape, box, tolerance, m_parameters));
    }

    // The loops of the outline, with each edge whole.
    std::vector<std::vector<Edge>> trace() {
        std::vector<std::pair<Vector3, Vector3>> numbers; // each carrier's point, and its direction or radius
        numbers.reserve(m_carriers.size());
        for (const Carrier& each : m_carriers) {
            numbers.emplace_back(value(each.point),
                                 value(each.radius ? PlaneFormula{*each.radius, 0} : each.direction));
        }
        std::vector<Vector3> vertices;
        const auto vertex_at = [&](const Vector3& point) {
            const auto found = std::ranges::find_if(
                vertices, [&](const Vector3& known) { return distance_in_plane(known, point) <= 2 * m_margin; });
            const auto index = static_cast<int>(found - vertices.begin());
            vertices.resize(std::max<std::size_t>(vertices.size(), index + 1), point);
            return index;
        };
        std::vector<Edge> pieces;
        std::vector<PathLink> links;
        for (const Curve& curve : outline()) {
            if (const std::array ends{vertex_at(curve.from), vertex_at(curve.to)}; ends[0] != ends[1]) {
                links.push_back({ends[0], ends[1], {pieces.emplace_back(edge_along(curve, numbers)).segment}});
            }
        }
        std::vector<std::vector<Edge>> loops;
        for (LinkChain& chain : join_links(links, true)) {
            if (!chain.closed) {
                throw InputError("The shape cannot be rounded where its parts only touch.");
            }
            const auto differ = [&](std::size_t a, std::size_t b) { return pieces[a].index != pieces[b].index; };
            const auto change = std::ranges::adjacent_find(chain.links, differ);
            std::ranges::rotate(chain.links, change == chain.links.end() ? change : change + 1);
            std::vector<Edge>& edges = loops.emplace_back();
            for (const std::size_t link : chain.links) {
                if (edges.empty() || edges.back().index != pieces[link].index) {
                    edges.push_back(pieces[link]);
                } else {
                    Segment& whole = edges.back().segment;
                    const Segment& more = pieces[link].segment;
                    whole = {whole.from, more.to, std::tan((whole.turn() + more.turn()) / 4)};
                }
            }
        }
        return loops;
    }

    // Of two, the one nearer to `corner`. If they only touch, that is the foot of a centre on the other.
    [[nodiscard]] PlaneFormula meeting(Carrier a, Carrier b, const Vector3& corner, bool touch) const {
        if (!b.radius) {
            std::swap(a, b);
        }
        if (!b.radius) {
            const PlaneFormula across = left_of(b.direction);
            return moved_by(a.point,
                            inner_product(between(a.point, b.point), across) / inner_product(a.direction, across),
                            a.direction);
        }
        if (a.radius) { // they meet on this line
            const PlaneFormula apart = between(a.point, b.point);
            const Expr share = (1 + (*a.radius * *a.radius - *b.radius * *b.radius) / inner_product(apart, apart)) / 2;
            a = {moved_by(a.point, share, apart), moved_by({}, 1 / length_of(apart), left_of(apart))};
        }
        const PlaneFormula foot = moved_by(a.point, inner_product(between(a.point, b.point), a.direction), a.direction);
        const PlaneFormula depth = between(foot, b.point);
        const double side = std::copysign(1.0, dot(step(corner, -1, value(foot)), value(a.direction)));
        return touch ? foot
                     : moved_by(foot, side * call(Op::Sqrt, {*b.radius * *b.radius - inner_product(depth, depth)}),
                                a.direction);
    }

    [[nodiscard]] Joint joint_of(const Edge& in, const Edge& out) const {
        const Vector3 before = in.segment.tangent(1);
        const Vector3 after = out.segment.tangent(0);
        const double sine = cross_in_plane(before, after);
        const Expr& radius = m_radii[sine > 0 ? 0 : 1];
        const bool touch = std::abs(sine) < least_rounded_turn;
        if (touch && dot(before, after) < 0) {
            refuse_radius(in.segment.to);
        }
        if (touch || is_constant(radius, 0)) {
            const PlaneFormula point = meeting(in.carrier, out.carrier, in.segment.to, touch);
            return {point, point};
        }
        const Expr offset = std::copysign(1.0, sine) * radius;
        const PlaneFormula centre =
            meeting(in.carrier.moved_left(offset), out.carrier.moved_left(offset), in.segment.to, false);
        const PlaneFormula first = in.carrier.moved_left(offset).tangent(centre);
        const PlaneFormula last = out.carrier.moved_left(offset).tangent(centre);
        const Expr turn = call(Op::Atan2, {inner_product(left_of(first), last), inner_product(first, last)});
        return {in.carrier.foot(centre, offset), out.carrier.foot(centre, offset), call(Op::Tan, {turn / 4})};
    }

    [[nodiscard]] LoopShape rounded(const std::vector<Edge>& edges) const {
        if (const Carrier& sole = edges.front().carrier; edges.size() == 1 && sole.radius) {
            const Vector3 left = step(value(sole.point), value(*sole.radius), {-1, 0, 0});
            const Vector3 right = step(value(sole.point), value(*sole.radius), {1, 0, 0});
            return {{{left, right, sole.sense}, {right, left, sole.sense}},
                    {.kind = Shape::Kind::Disk,
                     .sizes = {sole.point[0], sole.point[1], *sole.radius},
                     .names = sole.names}};
        }
        std::vector<Joint> joints; // at the end of each edge
        joints.reserve(edges.size());
        for (std::size_t i = 0; i < edges.size(); ++i) {
            joints.push_back(joint_of(edges[i], edges[(i + 1) % edges.size()]));
        }
        LoopShape loop{.shape = {.kind = Shape::Kind::Contour}};
        for (std::size_t i = 0; i < edges.size(); ++i) {
            const auto& [segment, index, carrier] = edges[i];
            const PlaneFormula& from = joints[(i + edges.size() - 1) % edges.size()].departure;
            const PlaneFormula& to = joints[i].arrival;
            const double kept = segment.fraction_nearest(value(to)) - segment.fraction_nearest(value(from));
            if (!(segment.distance(value(from)) + segment.distance(value(to)) <= m_margin) ||
                kept * segment.chord() < (carrier.radius ? 1 : -1e-4) * m_margin) {
                refuse_radius(segment.at(0.5));
            }
            // Half an arc's turn is the angle from its first tangent to its chord.
            const PlaneFormula chord = between(from, to);
            const Expr bulge = carrier.radius ? inner_product(left_of(carrier.tangent(from)), chord) /
                                                    (length_of(chord) + inner_product(carrier.tangent(from), chord))
                                              : 0;
            loop.shape.sizes.insert(loop.shape.sizes.end(), {from[0], from[1], bulge});
            if (joints[i].bulge) {
                loop.shape.sizes.insert(loop.shape.sizes.end(), {to[0], to[1], *joints[i].bulge});
            }
        }
        for (const EdgeFormula& edge : edges_of(loop.shape, m_parameters)) {
            loop.path.push_back(edge.at(m_parameters));
        }
        return loop;
    }

    const Shape& m_shape;
    std::array<Expr, 2> m_radii;
    std::span<const double> m_parameters;
    std::vector<Carrier> m_carriers;
    double m_margin = 0;
};

} // namespace

Shape with_rounded_corners(const Shape& shape, const Expr& outer, const Expr& inner,
                           std::span<const double> parameters) {
    return CornerRounder(shape, {outer, inner}, parameters).run();
}

} // namespace pinnate
