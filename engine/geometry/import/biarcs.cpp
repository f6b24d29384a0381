#include "geometry/import/biarcs.hpp"

#include <algorithm>
#include <cmath>

// A biarc is two arcs that meet with one tangent, and match a curve's position and tangent at both ends. Their joint
// may be anywhere on the arc that has the same ends and total turn, and is put in its middle (Meek and Walton,
// Approximating smooth planar curves by arc splines, Journal of Computational and Applied Mathematics, 1995). A stretch
// is halved until its biarc is near enough. Splines are evaluated by de Boor's algorithm.
namespace pinnate {
namespace {

// In radians: tangents that differ by less are one, and a larger turn at a knot is a corner.
constexpr double same_tangent_angle = 1e-7;
constexpr double least_knot_turn = 1e-4;
// A biarc's ends turn from its chord by no more than this.
constexpr double most_biarc_angle = 0.8;
constexpr int samples_per_knot_span = 8;
constexpr int most_biarc_halvings = 20;
// The step of a difference quotient, as a share of its knot span.
constexpr double tangent_step_share = 1e-5;

double signed_angle(const Vector3& from, const Vector3& to) {
    return std::atan2(cross_in_plane(from, to), dot(from, to));
}

class ArcFitter {
public:
    ArcFitter(const ParametricCurve& curve, std::size_t most) : m_curve(curve), m_left(most) {
        const std::vector<Vector3> points = samples({curve.knots.front(), curve.knots.back()});
        double size = 0;
        for (const Vector3& point : points) {
            size = std::max(size, distance_in_plane(point, points.front()));
        }
        m_tolerance = arc_fit_share * size;
    }

    std::vector<SegmentPath> run() && {
        const std::vector<double>& knots = m_curve.knots;
        for (std::size_t first = 0, last = 1; last < knots.size() && m_tolerance > 0; ++last) {
            const Vector3 arriving = tangent(knots[last], -1);
            if (last + 1 == knots.size() ||
                !(std::abs(signed_angle(arriving, tangent(knots[last], 1))) <= least_knot_turn)) {
                m_paths.emplace_back();
                fit({knots[first], knots[last]}, tangent(knots[first], 1), arriving, 0);
                first = last;
            }
        }
        std::erase_if(m_paths, [](const SegmentPath& path) { return path.empty(); });
        return std::move(m_paths);
    }

private:
    // Forwards along the curve, from the points on one side of `t`.
    [[nodiscard]] Vector3 tangent(double t, double side) const {
        const std::vector<double>& knots = m_curve.knots;
        const auto next = side > 0 ? std::ranges::upper_bound(knots, t) : std::ranges::lower_bound(knots, t);
        const auto end = std::clamp(next, knots.begin() + 1, knots.end() - 1);
        const double h = side * tangent_step_share * (*end - *(end - 1));
        const Vector3 here = m_curve.at(t);
        const Vector3 near = step(m_curve.at(t + h), -1, here);
        const Vector3 slope = step(near, -0.25, step(m_curve.at(t + 2 * h), -1, here));
        // Where the curve comes to rest, the two terms cancel.
        return step({}, side, dot(slope, near) > dot(near, near) / 4 ? slope : near);
    }

    [[nodiscard]] std::vector<Vector3> samples(Interval range) const {
        std::vector<double> ends(std::ranges::upper_bound(m_curve.knots, range.low),
                                 std::ranges::upper_bound(m_curve.knots, range.high));
        ends.push_back(range.high);
        std::vector<Vector3> points;
        for (std::size_t span = 0; span < ends.size(); ++span) {
            const double start = span == 0 ? range.low : ends[span - 1];
            for (int i = 0; i < samples_per_knot_span && start < ends[span]; ++i) {
                points.push_back(m_curve.at(start + (ends[span] - start) * (i + 0.5) / samples_per_knot_span));
            }
        }
        return points;
    }

    void fit(Interval range, const Vector3& leaving, const Vector3& arriving, int halvings) {
        if (m_left == 0) {
            return;
        }
        const Vector3 from = m_curve.at(range.low);
        const Vector3 to = m_curve.at(range.high);
        const double first = signed_angle(leaving, step(to, -1, from));
        const double last = signed_angle(step(to, -1, from), arriving);
        SegmentPath arcs{{from, to, std::tan((first + last) / 4)}};
        if (std::abs(first - last) > same_tangent_angle) {
            const Vector3 joint = arcs.front().at(0.5);
            arcs = {{from, joint, std::tan(signed_angle(leaving, step(joint, -1, from)) / 2)},
                    {joint, to, std::tan(signed_angle(step(to, -1, joint), arriving) / 2)}};
        } else if (std::abs(first) <= same_tangent_angle) {
            arcs.front().bulge = 0;
        }
        const std::vector<Vector3> points = samples(range);
        const auto is_near = [&](const Vector3& point) {
            return std::ranges::any_of(arcs, [&](const Segment& arc) { return arc.distance(point) <= m_tolerance; });
        };
        const auto is_at_start = [&](const Vector3& point) { return distance_in_plane(point, from) <= m_tolerance; };
        if (halvings == most_biarc_halvings || std::ranges::all_of(points, is_at_start)) {
            arcs = {{from, to}};
        } else if (from == to || std::max(std::abs(first), std::abs(last)) > most_biarc_angle ||
                   !std::ranges::all_of(points, is_near)) {
            const Vector3 middle = step(tangent(range.middle(), -1), 1, tangent(range.middle(), 1));
            fit({range.low, range.middle()}, leaving, middle, halvings + 1);
            fit({range.middle(), range.high}, middle, arriving, halvings + 1);
            return;
        }
        std::ranges::copy_if(arcs, std::back_inserter(m_paths.back()),
                             [](const Segment& arc) { return arc.from != arc.to; });
        m_left -= std::min(m_left, arcs.size());
    }

    const ParametricCurve& m_curve;
    std::size_t m_left;
    double m_tolerance = 0;
    std::vector<SegmentPath> m_paths;
};

} // namespace

std::vector<SegmentPath> fit_arcs(const ParametricCurve& curve, std::size_t most) {
    return ArcFitter(curve, most).run();
}

ParametricCurve spline_curve(int degree, std::vector<double> knots, std::vector<Vector3> points,
                             std::vector<double> weights) {
    ParametricCurve curve{.knots = {knots.begin() + degree, knots.end() - degree}};
    curve.knots.erase(std::unique(curve.knots.begin(), curve.knots.end()), curve.knots.end());
    // In homogeneous coordinates about the first point, with the weight last.
    const Vector3 origin = points.front();
    for (std::size_t i = 0; i < points.size(); ++i) {
        points[i] = step({0, 0, weights[i]}, weights[i], step(points[i], -1, origin));
    }
    const Interval range{curve.knots.front(), curve.knots.back()};
    curve.at = [degree, origin, range, knots = std::move(knots), points = std::move(points)](double t) {
        t = std::clamp(t, range.low, range.high);
        const auto end = t < range.high ? std::ranges::upper_bound(knots, t) : std::ranges::lower_bound(knots, t);
        const auto first = end - knots.begin() - 1 - degree;
        std::vector<Vector3> blend(points.begin() + first, points.begin() + first + degree + 1);
        for (int level = 1; level <= degree; ++level) {
            for (int i = degree; i >= level; --i) {
                const double low = knots[first + i];
                const double share = (t - low) / (knots[first + i + 1 + degree - level] - low);
                blend[i] = step(step({}, 1 - share, blend[i - 1]), share, blend[i]);
            }
        }
        return step(origin, 1 / blend.back()[2], {blend.back()[0], blend.back()[1], 0});
    };
    return curve;
}

} // namespace pinnate
