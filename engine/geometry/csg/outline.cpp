#include "geometry/csg/outline.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>

// The boundary of a plane region: every segment and ellipse is cut where it meets another, and a piece is kept if the
// region lies on just one side of it (boundary evaluation: Requicha and Voelcker, Boolean operations in solid modeling,
// Proceedings of the IEEE, 1985).
namespace pinnate {
namespace {

// Lines at a smaller angle are parallel.
constexpr double parallel_sine = 1e-14;
// Bisections that take a crossing of ellipses, and the nearest point of an arc, to rounding.
constexpr int crossing_bisections = 48;
constexpr int nearest_point_bisections = 50;
// The share of each curve that a chord at a corner spans.
constexpr double corner_chord_share = 1e-3;
// A smaller turn, in radians, is no corner.
constexpr double least_corner_turn = 1e-6;

using std::numbers::pi;
constexpr double grazing = 1e-13; // a quadric's level that rounding could give at a tangent point
constexpr double join = 100;      // geometric tolerances within which the ends of two curves meet

double radius(const Face& ellipse, int axis) {
    return 1 / std::sqrt(ellipse.quadric[axis][axis]);
}

Vector3 on_ellipse(const Face& ellipse, double angle) {
    return step(ellipse.centre, 1, {radius(ellipse, 0) * std::cos(angle), radius(ellipse, 1) * std::sin(angle), 0});
}

double angle_of(const Face& ellipse, const Vector3& point) {
    const Vector3 d = step(point, -1, ellipse.centre);
    return std::atan2(d[1] / radius(ellipse, 1), d[0] / radius(ellipse, 0));
}

Vector3 direction_of(const Face& line) {
    return {-line.slope[1], line.slope[0], 0};
}

std::array<Vector3, 2> ends_of(const Face& segment) {
    const auto [x, y, z] = segment.bounds;
    const bool rises = segment.slope[0] * segment.slope[1] <= 0;
    return {Vector3{x.low, rises ? y.low : y.high, 0}, Vector3{x.high, rises ? y.high : y.low, 0}};
}

// Of a whole ellipse, or else of a contour's arc, which is monotone and so runs between two corners of its bounds.
Interval angles_of(const Face& ellipse) {
    const auto [x, y, z] = ellipse.bounds;
    if (x.length() > 1.5 * radius(ellipse, 0)) {
        return {-pi, pi};
    }
    const bool is_right = x.middle() > ellipse.centre[0];
    const bool is_above = y.middle() > ellipse.centre[1];
    const double middle = angle_of(ellipse, {x.middle(), y.middle(), 0});
    const auto near_middle = [&](const Vector3& end) {
        return middle + std::remainder(angle_of(ellipse, end) - middle, 2 * pi);
    };
    return {near_middle({is_above ? x.high : x.low, is_right ? y.low : y.high, 0}),
            near_middle({is_above ? x.low : x.high, is_right ? y.high : y.low, 0})};
}

std::vector<Vector3> where_line_meets(const Face& line, const Face& other) {
    const Vector3 start = ends_of(line)[0];
    const Vector3 along = direction_of(line);
    const double rate = dot(other.gradient(start), along);
    if (other.flat()) {
        return std::abs(rate) < parallel_sine ? std::vector<Vector3>{}
                                              : std::vector{step(start, -other.level(start) / rate, along)};
    }
    const double curvature = other.quadric[0][0] * along[0] * along[0] + other.quadric[1][1] * along[1] * along[1];
    const Vector3 deepest = step(start, -rate / (2 * curvature), along);
    const double depth = -other.level(deepest);
    if (depth <= grazing) {
        return depth < -grazing ? std::vector<Vector3>{} : std::vector{deepest};
    }
    const double half_chord = std::sqrt(depth / curvature);
    return {step(deepest, -half_chord, along), step(deepest, half_chord, along)};
}

// Walks round the first from the line of centres, on which two circles touch or overlap most.
std::vector<Vector3> where_ellipses_meet(const Face& small, const Face& large) {
    constexpr int steps = 720;
    const double start = angle_of(small, large.centre);
    const auto level = [&](double angle) { return large.level(on_ellipse(small, angle)); };
    std::vector<Vector3> points;
    for (int i = 0; i < steps; ++i) {
        double low = start + 2 * pi * i / steps;
        double high = start + 2 * pi * (i + 1) / steps;
        const double first = level(low);
        const double last = level(high);
        if (std::abs(first) <= grazing && std::abs(last) > grazing) {
            points.push_back(on_ellipse(small, low));
        } else if (std::abs(last) > grazing && first * last < 0) {
            for (int halving = 0; halving < crossing_bisections; ++halving) {
                const double middle = (low + high) / 2;
                (level(middle) * first > 0 ? low : high) = middle;
            }
            points.push_back(on_ellipse(small, low));
        }
    }
    return points;
}

std::vector<Vector3> where_faces_meet(const Face& a, const Face& b) {
    if (a.flat() || b.flat()) {
        return a.flat() ? where_line_meets(a, b) : where_line_meets(b, a);
    }
    return radius(a, 0) < radius(b, 0) ? where_ellipses_meet(a, b) : where_ellipses_meet(b, a);
}

bool coincide(const Vector3& a, const Vector3& b, const Vector3& geometric_tolerance) {
    return holds(bounds_between(a, a), b, step({}, join, geometric_tolerance));
}

std::vector<Curve> cut_segment(const Face& face, std::vector<Vector3> cuts) {
    const std::array<Vector3, 2> ends = ends_of(face);
    cuts.insert(cuts.end(), ends.begin(), ends.end());
    for (Vector3& cut : cuts) {
        for (int axis = 0; axis < 2; ++axis) {
            cut[axis] = std::clamp(cut[axis], face.bounds[axis].low, face.bounds[axis].high);
        }
    }
    std::ranges::sort(cuts, {}, [&](const Vector3& cut) { return dot(cut, direction_of(face)); });
    std::vector<Curve> curves;
    for (std::size_t i = 0; i + 1 < cuts.size(); ++i) {
        curves.push_back({.face = face, .from = cuts[i], .to = cuts[i + 1]});
    }
    return curves;
}

// Also at the axes and, in the box scaled to a square, the diagonals: each arc is then a gentle graph.
std::vector<Curve> cut_ellipse(const Face& face, const std::vector<Vector3>& cuts, const Vector3& geometric_tolerance) {
    const double diagonal =
        std::atan2(geometric_tolerance[0] * radius(face, 1), geometric_tolerance[1] * radius(face, 0));
    std::vector<double> angles{-pi, diagonal - pi, -pi / 2, -diagonal, 0, diagonal, pi / 2, pi - diagonal, pi};
    for (const Vector3& cut : cuts) {
        angles.push_back(angle_of(face, cut));
    }
    const Interval range = angles_of(face);
    std::erase_if(angles, [&](double angle) { return angle <= range.low || angle >= range.high; });
    angles.insert(angles.end(), {range.low, range.high});
    std::ranges::sort(angles);
    std::vector<Curve> curves;
    for (std::size_t i = 0; i + 1 < angles.size(); ++i) {
        curves.push_back({.face = face,
                          .from = on_ellipse(face, angles[i]),
                          .to = on_ellipse(face, angles[i + 1]),
                          .angles = {angles[i], angles[i + 1]}});
    }
    return curves;
}

// The angle through which `from` turns anticlockwise to reach `to`.
double turn(const Vector3& from, const Vector3& to) {
    const double angle = std::atan2(from[0] * to[1] - from[1] * to[0], dot(from, to));
    return angle < 0 ? angle + 2 * pi : angle;
}

// Short chords tell a cusp from a slit, which have the same tangents.
double rough_angle(const Curve& in, const Curve& out) {
    return turn(step(out.at(corner_chord_share), -1, out.from), step(in.at(1 - corner_chord_share), -1, in.to));
}

} // namespace

Vector3 Curve::at(double fraction) const {
    return face.flat() ? step(from, fraction, step(to, -1, from))
                       : on_ellipse(face, angles.low + fraction * angles.length());
}

Vector3 Curve::normal(const Vector3& point) const {
    return step({}, outward, unit(face.gradient(point)));
}

double Curve::distance(const Vector3& point) const {
    if (face.flat()) {
        return distance_to_segment(point, from, to);
    }
    const auto gap = [&](const Vector3& other) { return std::hypot(other[0] - point[0], other[1] - point[1]); };
    // Within a quadrant of an ellipse, the distance has at most one minimum between the ends.
    const auto falls = [&](double fraction) {
        const Vector3 here = at(fraction);
        const Vector3 gradient = face.gradient(here);
        return angles.length() * dot(step(here, -1, point), {-gradient[1], gradient[0], 0}) < 0;
    };
    double low = 0;
    if (falls(0) && !falls(1)) {
        for (int halving = 1; halving < nearest_point_bisections; ++halving) {
            const double next = low + std::ldexp(1, -halving);
            low = falls(next) ? next : low;
        }
    }
    return std::min(gap(at(low)), gap(to));
}

std::array<Curve, 2> Curve::cut_at(const Vector3& point, const Region& region) const {
    const Vector3 chord = step(to, -1, from);
    const double fraction = face.flat() ? dot(step(point, -1, from), chord) / dot(chord, chord)
                                        : std::remainder(angle_of(face, point) - angles.low, 2 * pi) / angles.length();
    std::array parts{*this, *this};
    parts[0].to = parts[1].from = at(fraction);
    parts[0].angles.high = parts[1].angles.low = angles.low + fraction * angles.length();
    for (Curve& part : parts) {
        const Vector3 probe = part.at(std::numbers::egamma);
        part.face.bounds = bounds_between(part.from, part.to);
        part.sides = region.straddle(probe, normal(probe));
    }
    return parts;
}

std::vector<Curve> trace_outline(const Region& region) {
    const std::vector<Face>& faces = region.faces();
    const Vector3& geometric_tolerance = region.geometric_tolerance();
    std::vector<std::vector<Vector3>> cuts(faces.size());
    for (std::size_t i = 0; i < faces.size(); ++i) {
        // A contour's faces meet only at their ends, where many are tangent.
        const bool is_contour = region.part(faces[i].primitive).kind == Shape::Kind::Contour;
        for (std::size_t j = 0; j < i && (!is_contour || faces[j].primitive != faces[i].primitive); ++j) {
            if (!overlap(faces[i].bounds, faces[j].bounds, geometric_tolerance)) {
                continue;
            }
            for (const Vector3& point : where_faces_meet(faces[i], faces[j])) {
                if (holds(faces[i].bounds, point, geometric_tolerance) &&
                    holds(faces[j].bounds, point, geometric_tolerance)) {
                    cuts[i].push_back(point);
                    cuts[j].push_back(point);
                }
            }
        }
    }
    const Region::Selection whole = region.whole();
    std::vector<Curve> outline;
    for (std::size_t i = 0; i < faces.size(); ++i) {
        for (Curve& curve :
             faces[i].flat() ? cut_segment(faces[i], cuts[i]) : cut_ellipse(faces[i], cuts[i], geometric_tolerance)) {
            const Vector3 probe = curve.at(std::numbers::egamma); // off the middle, where shapes tend to touch
            const std::optional<Vector3> normal = region.outward(faces[i], probe, whole);
            if (!normal || coincide(curve.from, curve.to, geometric_tolerance)) {
                continue;
            }
            if (dot(*normal, faces[i].gradient(probe)) < 0) {
                curve.outward = -1;
                std::swap(curve.from, curve.to);
                std::swap(curve.angles.low, curve.angles.high);
            }
            curve.face.bounds = bounds_between(curve.from, curve.to);
            curve.sides = region.straddle(probe, *normal);
            outline.push_back(curve);
        }
    }
    return outline;
}

std::vector<Corner> find_corners(const std::vector<Curve>& outline, const Vector3& geometric_tolerance) {
    const auto start_of = [](const Curve* curve) { return curve->from[0]; };
    std::vector<const Curve*> by_start(outline.size());
    std::ranges::transform(outline, by_start.begin(), [](const Curve& curve) { return &curve; });
    std::ranges::stable_sort(by_start, {}, start_of);
    const double reach = join * geometric_tolerance[0];
    std::vector<Corner> corners;
    for (const Curve& in : outline) {
        const Curve* next = nullptr;
        for (const Curve* out : std::span(std::ranges::lower_bound(by_start, in.to[0] - reach, {}, start_of),
                                          std::ranges::upper_bound(by_start, in.to[0] + reach, {}, start_of))) {
            if (coincide(in.to, out->from, geometric_tolerance) &&
                (!next || rough_angle(in, *out) < rough_angle(in, *next))) {
                next = out;
            }
        }
        if (!next) {
            continue;
        }
        const double rough = rough_angle(in, *next);
        const double exact = pi - turn(in.normal(in.to), next->normal(next->from));
        const double angle = std::clamp(rough + std::remainder(exact - rough, 2 * pi), 0.0, 2 * pi);
        if (std::abs(angle - pi) > least_corner_turn) {
            corners.push_back({{in.to[0], in.to[1]}, angle});
        }
    }
    return corners;
}

} // namespace pinnate
