#include "geometry/csg/segment.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>

// An arc with chord c and bulge b turns by 4 atan(b), has the radius |c| (1 + b^2)/(4 |b|), and its centre lies
// (1 - b^2)/(4 b) chords to the left of the chord's middle. Points are measured from its start, so that a nearly
// straight arc loses no digits.
namespace pinnate {
namespace {

// An arc is not cut where it turns back by less than this share of its chord.
constexpr double least_overshoot_share = 1e-13;

Vector3 turned_in_plane(const Vector3& vector, double angle) {
    const double cosine = std::cos(angle);
    const double sine = std::sin(angle);
    return {cosine * vector[0] - sine * vector[1], sine * vector[0] + cosine * vector[1], 0};
}

} // namespace

double Segment::turn() const {
    return 4 * std::atan(bulge);
}

double Segment::chord() const {
    return distance_in_plane(from, to);
}

Vector3 Segment::centre() const {
    const Vector3 along = step(to, -1, from);
    return step(step(from, 0.5, along), (1 - bulge * bulge) / (4 * bulge), {-along[1], along[0], 0});
}

double Segment::radius() const {
    return chord() * (1 + bulge * bulge) / (4 * std::abs(bulge));
}

Vector3 Segment::at(double fraction) const {
    if (fraction == 0 || fraction == 1) {
        return fraction == 0 ? from : to;
    }
    const Vector3 along = step(to, -1, from);
    if (bulge == 0) {
        return step(from, fraction, along);
    }
    const double half = turn() / 2;
    return step(from, std::sin(fraction * half) / std::sin(half), turned_in_plane(along, (fraction - 1) * half));
}

Vector3 Segment::tangent(double fraction) const {
    return turned_in_plane(unit(step(to, -1, from)), (fraction - 0.5) * turn());
}

double Segment::fraction_nearest(const Vector3& point) const {
    if (from == to) {
        return 0;
    }
    const Vector3 along = tangent(0.5);
    const Vector3 offset = step(point, -1, at(0.5));
    if (bulge == 0) {
        return std::clamp(0.5 + dot(offset, along) / chord(), 0.0, 1.0);
    }
    const double inward = std::copysign(1.0, bulge) * cross_in_plane(along, offset);
    return std::clamp(0.5 + std::atan2(dot(offset, along), radius() - inward) / std::abs(turn()), 0.0, 1.0);
}

double Segment::distance(const Vector3& point) const {
    return distance_in_plane(at(fraction_nearest(point)), point);
}

Segment Segment::part(double first, double last) const {
    return {at(first), at(last), std::tan((last - first) * turn() / 4)};
}

std::vector<Segment> Segment::monotone_parts() const {
    if (bulge == 0 || from == to) {
        return {*this};
    }
    constexpr double quarter = std::numbers::pi / 2;
    const double whole = std::abs(turn());
    const double least = std::sqrt(2 * least_overshoot_share * chord() / radius());
    const Vector3 start = tangent(0);
    const double heading = std::copysign(1.0, bulge) * std::atan2(start[1], start[0]);
    std::vector<Segment> parts;
    double done = 0;
    for (int count = 1; count <= 4; ++count) {
        const double angle = (std::floor(heading / quarter) + count) * quarter - heading;
        if (angle > least && angle < whole - least) {
            parts.push_back(part(done, angle / whole));
            done = angle / whole;
        }
    }
    parts.push_back(part(done, 1));
    return parts;
}

Bounds Segment::bounds() const {
    return bounds_of({this, 1});
}

double distance_in_plane(const Vector3& a, const Vector3& b) {
    return std::sqrt((a[0] - b[0]) * (a[0] - b[0]) + (a[1] - b[1]) * (a[1] - b[1]));
}

Bounds bounds_of(std::span<const Segment> segments) {
    Bounds bounds = bounds_between(segments.front().from, segments.front().from);
    for (const Segment& segment : segments) {
        for (const Segment& part : segment.monotone_parts()) {
            for (const int axis : {0, 1}) {
                bounds[axis] = {std::min({bounds[axis].low, part.from[axis], part.to[axis]}),
                                std::max({bounds[axis].high, part.from[axis], part.to[axis]})};
            }
        }
    }
    return bounds;
}

double diagonal_of(const Bounds& bounds) {
    return std::hypot(bounds[0].length(), bounds[1].length());
}

double area_within(std::span<const Segment> loop) {
    double twice = 0;
    for (const Segment& each : loop) {
        twice += cross_in_plane(step(each.from, -1, loop.front().from), step(each.to, -1, loop.front().from));
        if (each.bulge != 0) {
            twice += each.radius() * each.radius() * (each.turn() - std::sin(each.turn()));
        }
    }
    return twice / 2;
}

std::vector<Segment> segments_of(std::span<const double> sizes, bool closed) {
    std::vector<Segment> segments;
    for (std::size_t i = 0; i + (closed ? 0 : 3) < sizes.size(); i += 3) {
        const std::size_t next = (i + 3) % sizes.size();
        segments.push_back({{sizes[i], sizes[i + 1], 0}, {sizes[next], sizes[next + 1], 0}, sizes[i + 2]});
    }
    return segments;
}

} // namespace pinnate
