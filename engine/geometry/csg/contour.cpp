#include "geometry/csg/contour.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

// A point is inside if a ray towards larger x crosses the loop an odd number of times.
namespace pinnate {
namespace {

constexpr double negligible_segment_share = 1e-12;
constexpr std::size_t most_contour_strips = 256;
// Curves that meet at a smaller sine only touch.
constexpr double least_crossing_sine = 1e-3;

Face face_along(const Segment& segment) {
    if (segment.bulge == 0) {
        const Vector3 along = step(segment.to, -1, segment.from);
        return {.centre = segment.from, .slope = unit({along[1], -along[0], 0})};
    }
    Face face{.centre = segment.centre()};
    face.quadric[0][0] = face.quadric[1][1] = 1 / (segment.radius() * segment.radius());
    return face;
}

// Where the whole lines or circles meet. Two circles meet on the line along which their levels' numerators agree.
std::vector<Vector3> where_carriers_meet(const Segment& a, const Segment& b) {
    if (a.bulge != 0 && b.bulge == 0) {
        return where_carriers_meet(b, a);
    }
    Vector3 start = a.from;
    Vector3 along = a.tangent(0);
    if (b.bulge == 0) {
        const Vector3 other = b.tangent(0);
        return {step(start, cross_in_plane(step(b.from, -1, start), other) / cross_in_plane(along, other), along)};
    }
    if (a.bulge != 0) {
        const Vector3 apart = step(b.centre(), -1, a.centre());
        const double squares = (a.radius() - b.radius()) * (a.radius() + b.radius());
        start = step(a.centre(), (1 + squares / dot(apart, apart)) / 2, apart);
        along = unit({-apart[1], apart[0], 0});
    }
    const Vector3 foot = step(start, dot(step(b.centre(), -1, start), along), along);
    const double depth = distance_in_plane(foot, b.centre());
    const double half = std::sqrt((b.radius() - depth) * (b.radius() + depth));
    return {step(foot, -half, along), step(foot, half, along)};
}

std::optional<Vector3> crossing_of(const Segment& a, const Segment& b, double margin) {
    for (const Vector3& point : where_carriers_meet(a, b)) {
        const auto is_well_on = [&](const Segment& each) {
            return each.distance(point) <= margin / 2 && distance_in_plane(point, each.from) > margin &&
                   distance_in_plane(point, each.to) > margin;
        };
        if (std::isfinite(point[0] + point[1]) && is_well_on(a) && is_well_on(b) &&
            std::abs(cross_in_plane(a.tangent(a.fraction_nearest(point)), b.tangent(b.fraction_nearest(point)))) >
                least_crossing_sine) {
            return point;
        }
    }
    return {};
}

} // namespace

Contour::Contour(std::span<const Segment> loop) : m_bounds(bounds_of(loop)) {
    std::vector<Segment> kept;
    std::ranges::copy_if(loop, std::back_inserter(kept),
                         [&](const Segment& each) { return !is_negligible(each, m_bounds); });
    const bool is_clockwise = area_within(loop) < 0;
    for (std::size_t i = 0; i < kept.size(); ++i) {
        kept[i].to = kept[(i + 1) % kept.size()].from;
        const Segment segment = kept[i].bulge < 0 ? kept[i].reversed() : kept[i];
        Face face = face_along(segment);
        for (const Segment& part : segment.monotone_parts()) {
            face.bounds = bounds_between(part.from, part.to);
            m_faces.push_back(face);
            m_parts.push_back(is_clockwise != (kept[i].bulge < 0) ? part.reversed() : part);
        }
    }
    m_strips.resize(std::min(most_contour_strips, 1 + m_faces.size() / 4));
    for (std::size_t i = 0; i < m_faces.size(); ++i) {
        const auto [low, high] = m_faces[i].bounds[1];
        for (std::size_t strip = strip_of(low); strip <= strip_of(high); ++strip) {
            m_strips[strip].push_back(i);
        }
    }
}

std::size_t Contour::strip_of(double y) const {
    const auto count = static_cast<double>(m_strips.size());
    const double strip = count * (y - m_bounds[1].low) / m_bounds[1].length();
    return strip > 0 ? static_cast<std::size_t>(std::min(strip, count - 1)) : 0;
}

bool Contour::holds(const Vector3& point) const {
    bool inside = false;
    for (const std::size_t index : m_strips[strip_of(point[1])]) {
        const Face& face = m_faces[index];
        const auto [x, y, z] = face.bounds;
        if (point[1] < y.low || point[1] >= y.high || point[0] >= x.high) {
            continue;
        }
        // Within the bounds, the level rises or falls steadily with x.
        const bool is_left =
            point[0] <= x.low || (face.level(point) < 0) == (face.gradient({x.middle(), y.middle(), 0})[0] > 0);
        inside = inside != is_left;
    }
    return inside;
}

std::optional<Contour::Nearest> Contour::nearest(const Vector3& point, double reach) const {
    const Segment* best = nullptr;
    for (std::size_t strip = strip_of(point[1] - reach); strip <= strip_of(point[1] + reach); ++strip) {
        for (const std::size_t index : m_strips[strip]) {
            if (pinnate::holds(m_faces[index].bounds, {point[0], point[1], 0}, {reach, reach, 0})) {
                const double distance = m_parts[index].distance(point);
                best = distance <= reach ? &m_parts[index] : best;
                reach = std::min(reach, distance);
            }
        }
    }
    if (best == nullptr) {
        return {};
    }
    const Vector3 along = best->tangent(best->fraction_nearest(point));
    return Nearest{reach, {along[1], -along[0], 0}};
}

bool is_negligible(const Segment& segment, const Bounds& bounds) {
    return segment.chord() <= negligible_segment_share * diagonal_of(bounds);
}

std::optional<SegmentCrossing> find_crossing(std::span<const Segment> segments, double margin) {
    std::vector<Bounds> bounds(segments.size());
    std::ranges::transform(segments, bounds.begin(), &Segment::bounds);
    // From left to right, so that each meets only those beside it.
    std::vector<std::size_t> order(segments.size());
    std::iota(order.begin(), order.end(), 0);
    std::ranges::stable_sort(order, {}, [&](std::size_t i) { return bounds[i][0].low; });
    for (auto a = order.begin(); a != order.end(); ++a) {
        for (auto b = a + 1; b != order.end() && bounds[*b][0].low <= bounds[*a][0].high; ++b) {
            if (!overlap(bounds[*a], bounds[*b], {})) {
                continue;
            }
            if (const std::optional<Vector3> point = crossing_of(segments[*a], segments[*b], margin)) {
                return SegmentCrossing{*point, {std::min(*a, *b), std::max(*a, *b)}};
            }
        }
    }
    return {};
}

} // namespace pinnate
