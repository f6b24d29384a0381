#include "geometry/import/dxf_curves.hpp"

#include "geometry/import/biarcs.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <numbers>

// Group codes are those of Autodesk's DXF Reference: 10, 20 and 30 hold a point, 11, 21 and 31 a second, 40 a radius or
// a knot, 42 a bulge, 50 and 51 angles in degrees, 70 flags, and 210 to 230 the normal of an entity's plane.
namespace pinnate {
namespace {

constexpr double full_turn = 2 * std::numbers::pi;
// Rounding in directions and in angles, as files write them.
constexpr double dxf_direction_rounding = 1e-9;
constexpr double dxf_angle_rounding = 1e-6;
constexpr double most_dxf_tilt = 1e-4;
constexpr int highest_spline_degree = 25;
constexpr double largest_dxf_bulge = 1e6;
constexpr double largest_drawn_coordinate = 1e15;

constexpr int closed_polyline = 1;
constexpr int spatial_polyline = 8;
constexpr int surface_polyline = 16 | 64;
constexpr int control_vertex = 16;

Vector3 point_in(const DxfRecord& record, int code) {
    return {record.number(code), record.number(code + 10), 0};
}

[[noreturn]] void refuse_tilt(const DxfRecord& entity) {
    entity.fail(fmt::format("This {} does not lie flat in the plane of x and y. Export one flat view of the part, or "
                            "the solid as a STEP file.",
                            entity.type));
}

void require_level(const DxfRecord& entity, std::span<const double> heights, std::span<const Vector3> points) {
    double size = 0;
    for (const Vector3& point : points) {
        size = std::max(size, distance_in_plane(point, points.front()));
    }
    if (!heights.empty() &&
        std::ranges::max(heights) - std::ranges::min(heights) > most_dxf_tilt * size + dxf_direction_rounding) {
        refuse_tilt(entity);
    }
}

DrawnCurve fitted(const ParametricCurve& curve) {
    return {.stretches = fit_arcs(curve, most_part_edges + 1), .is_fitted = true};
}

// centre + cos t `first` + sin t `second`
DrawnCurve elliptic_arc(const PlaneMap& axes, Interval angles) {
    const auto [centre, first, second] = axes;
    const bool is_whole = std::abs(angles.length()) > full_turn - dxf_angle_rounding;
    const double sweep = is_whole ? std::copysign(full_turn, angles.length()) : angles.length();
    const auto at = [&](double fraction) {
        const double angle = angles.low + (is_whole && fraction == 1 ? 0 : fraction * sweep);
        return axes.of({std::cos(angle), std::sin(angle), 0});
    };
    const double rounding = dxf_direction_rounding * (dot(first, first) + dot(second, second));
    if (std::abs(dot(first, second)) + std::abs(dot(first, first) - dot(second, second)) <= rounding) {
        const int count = std::abs(sweep) > full_turn / 2 ? 2 : 1;
        const double bulge = std::copysign(1.0, cross_in_plane(first, second)) * std::tan(sweep / count / 4);
        SegmentPath arcs;
        for (int i = 0; i < count; ++i) {
            arcs.push_back({at(1.0 * i / count), at((i + 1.0) / count), bulge});
        }
        return {{arcs}};
    }
    DrawnCurve curve = fitted({at, {0, 0.25, 0.5, 0.75, 1}});
    if (is_whole && std::abs(first[0] * first[1] + second[0] * second[1]) <= rounding) {
        curve.ellipse = {centre[0], centre[1], std::hypot(first[0], second[0]), std::hypot(first[1], second[1])};
    }
    return curve;
}

// Anticlockwise from one angle to the other. Those that differ by whole turns make one.
Interval sweep_between(double first, double last) {
    const double sweep = last - first - full_turn * std::floor((last - first) / full_turn);
    return {first, first + (sweep < dxf_angle_rounding && std::abs(last - first) > 1 ? full_turn : sweep)};
}

// Its corners have their bulges as third entries.
DrawnCurve polyline(std::vector<Vector3> corners, bool closed, const PlaneMap& map) {
    if (closed && !corners.empty()) {
        corners.push_back(corners.front());
    }
    DrawnCurve curve;
    for (std::size_t i = 0; i + 1 < corners.size(); ++i) {
        const Segment own{{corners[i][0], corners[i][1], 0},
                          {corners[i + 1][0], corners[i + 1][1], 0},
                          std::clamp(corners[i][2], -largest_dxf_bulge, largest_dxf_bulge)};
        const double sign = std::copysign(1.0, cross_in_plane(map.first, map.second));
        const bool keeps_circles = distance_in_plane(map.second, {-sign * map.first[1], sign * map.first[0], 0}) <=
                                   dxf_direction_rounding * distance_in_plane(map.first, {});
        const auto at = [&](double fraction) { return map.of(own.at(fraction)); };
        if (own.bulge != 0 && !keeps_circles) {
            std::ranges::move(fitted({at, {0, 0.5, 1}}).stretches, std::back_inserter(curve.stretches));
            curve.is_fitted = true;
        } else if (std::abs(own.bulge) > 1) {
            const double bulge = sign * own.part(0, 0.5).bulge;
            curve.stretches.push_back({{at(0), at(0.5), bulge}, {at(0.5), at(1), bulge}});
        } else {
            curve.stretches.push_back({{at(0), at(1), sign * own.bulge}});
        }
        if (curve.stretches.size() > most_part_edges) {
            break;
        }
    }
    return curve;
}

DrawnCurve dxf_line(const DxfRecord& entity, const PlaneMap& map) {
    const std::vector ends{point_in(entity, 10), point_in(entity, 11)};
    require_level(entity, std::array{entity.number(30), entity.number(31)}, ends);
    return polyline(ends, false, map);
}

DrawnCurve dxf_arc(const DxfRecord& entity, const PlaneMap& map) {
    const double radius = std::abs(entity.number(40));
    const Interval angles = entity.type == "CIRCLE" ? Interval{0, full_turn}
                                                    : sweep_between(entity.number(50) / 360 * full_turn,
                                                                    entity.number(51) / 360 * full_turn);
    const PlaneMap axes{point_in(entity, 10), {radius, 0, 0}, {0, radius, 0}};
    return elliptic_arc(map.after(own_plane_of(entity)).after(axes), angles);
}

// Its points are the drawing's, but its sense follows its normal.
DrawnCurve dxf_ellipse(const DxfRecord& entity, const PlaneMap& map) {
    const Vector3 major = point_in(entity, 11);
    const Vector3 minor = step({}, own_plane_of(entity).first[0] * entity.number(40, 1), {-major[1], major[0], 0});
    return elliptic_arc(map.after({point_in(entity, 10), major, minor}),
                        sweep_between(entity.number(41), entity.number(42, full_turn)));
}

DrawnCurve dxf_light_polyline(const DxfRecord& entity, const PlaneMap& map) {
    std::vector<Vector3> corners;
    for (const DxfGroup& group : entity.groups) {
        if (group.code == 10) {
            corners.push_back({group.number(), 0, 0});
        } else if ((group.code == 20 || group.code == 42) && !corners.empty()) {
            corners.back()[group.code == 20 ? 1 : 2] = group.number();
        }
    }
    return polyline(corners, (entity.whole_number(70) & closed_polyline) != 0, map.after(own_plane_of(entity)));
}

DrawnCurve dxf_polyline(const DxfRecord& entity, const PlaneMap& map) {
    const int flags = entity.whole_number(70);
    if ((flags & surface_polyline) != 0) {
        refuse_tilt(entity);
    }
    std::vector<Vector3> corners;
    std::vector<double> heights;
    for (const DxfRecord& vertex : entity.vertices) {
        if ((vertex.whole_number(70) & control_vertex) == 0) {
            corners.push_back({vertex.number(10), vertex.number(20), vertex.number(42)});
            heights.push_back(vertex.number(30));
        }
    }
    require_level(entity, heights, corners);
    return polyline(corners, (flags & closed_polyline) != 0,
                    (flags & spatial_polyline) != 0 ? map : map.after(own_plane_of(entity)));
}

DrawnCurve dxf_spline(const DxfRecord& entity, const PlaneMap& map) {
    const std::vector<double> xs = entity.numbers(10);
    const std::vector<double> ys = entity.numbers(20);
    const std::vector<double> knots = entity.numbers(40);
    std::vector<double> weights = entity.numbers(41);
    const int degree = entity.whole_number(71, 3);
    if (xs.empty()) {
        entity.fail("This SPLINE has no control points, and programs differ on the curve through fit points alone. "
                    "Save the drawing from a CAD program, which adds them.");
    }
    weights.resize(weights.empty() ? xs.size() : weights.size(), 1);
    if (degree < 1 || degree > highest_spline_degree || std::ssize(xs) <= degree || ys.size() != xs.size() ||
        xs.size() > 10 * most_part_edges || knots.size() != xs.size() + degree + 1 || !std::ranges::is_sorted(knots) ||
        !(knots[degree] < knots[xs.size()]) || weights.size() != xs.size() || !(std::ranges::min(weights) > 0)) {
        entity.fail("This SPLINE is damaged: its degree, knots, weights and control points do not fit together.");
    }
    std::vector<Vector3> points(xs.size());
    std::ranges::transform(xs, ys, points.begin(), [](double x, double y) { return Vector3{x, y, 0}; });
    require_level(entity, entity.numbers(30), points);
    std::ranges::transform(points, points.begin(), [&](const Vector3& point) { return map.of(point); });
    return fitted(spline_curve(degree, knots, std::move(points), std::move(weights)));
}

struct DxfCurveType {
    std::string_view name;
    DrawnCurve (*read)(const DxfRecord&, const PlaneMap&);
};

constexpr auto dxf_curve_types = std::to_array<DxfCurveType>({
    {"LINE", dxf_line},
    {"ARC", dxf_arc},
    {"CIRCLE", dxf_arc},
    {"ELLIPSE", dxf_ellipse},
    {"LWPOLYLINE", dxf_light_polyline},
    {"POLYLINE", dxf_polyline},
    {"SPLINE", dxf_spline},
});

} // namespace

PlaneMap own_plane_of(const DxfRecord& entity) {
    const double up = entity.number(230, 1);
    if (std::hypot(entity.number(210), entity.number(220)) > most_dxf_tilt * std::abs(up)) {
        refuse_tilt(entity);
    }
    return {.first = {up < 0 ? -1.0 : 1.0, 0, 0}};
}

bool is_dxf_curve(const DxfRecord& entity) {
    return std::ranges::count(dxf_curve_types, entity.type, &DxfCurveType::name) > 0;
}

DrawnCurve curve_of(const DxfRecord& entity, const PlaneMap& map) {
    DrawnCurve curve = std::ranges::find(dxf_curve_types, entity.type, &DxfCurveType::name)->read(entity, map);
    for (SegmentPath& stretch : curve.stretches) {
        std::erase_if(stretch, [](const Segment& each) { return each.from == each.to; });
        for (Segment& each : stretch) {
            each.bulge = std::abs(each.bulge) < dxf_direction_rounding ? 0 : each.bulge;
            if (!(distance_in_plane(each.from, {}) + distance_in_plane(each.to, {}) + std::abs(each.bulge) <
                  largest_drawn_coordinate)) {
                entity.fail("This curve lies too far out to be computed.");
            }
        }
    }
    std::erase_if(curve.stretches, [](const SegmentPath& stretch) { return stretch.empty(); });
    curve.line = entity.line;
    return curve;
}

} // namespace pinnate
