#include "geometry/csg/chord_polygon.hpp"

#include "geometry/csg/contour.hpp"

#include <algorithm>
#include <cmath>

// Arcs are halved until no chord crosses another edge, and no corner lies within a lens.
namespace pinnate {
namespace {

constexpr double largest_lens_bulge = 0.42; // just over a quarter turn
constexpr int most_lens_halvings = 1000;
constexpr double lens_margin_share = 1e-9;

// One whose lens is in the way, if there is any.
std::optional<std::size_t> arc_to_halve(std::span<const Segment> segments) {
    const double margin = lens_margin_share * diagonal_of(bounds_of(segments));
    std::vector<Segment> both(segments.begin(), segments.end());
    for (std::size_t i = 0; i < segments.size(); ++i) {
        const Segment& arc = segments[i];
        const Segment& chord = both.emplace_back(Segment{arc.from, arc.to});
        if (arc.bulge == 0) {
            continue;
        }
        const auto is_in_lens = [&, centre = arc.centre(), along = chord.tangent(0),
                                 radius = arc.radius()](const Segment& other) {
            return std::copysign(1.0, arc.bulge) * cross_in_plane(along, step(other.from, -1, arc.from)) < margin &&
                   distance_in_plane(other.from, centre) < radius - margin;
        };
        if (std::ranges::any_of(segments, is_in_lens)) {
            return i;
        }
    }
    const std::optional<SegmentCrossing> crossing = find_crossing(both, margin);
    if (!crossing) {
        return {};
    }
    const auto height = [&](std::size_t i) { return std::abs(segments[i].bulge) * segments[i].chord(); };
    return std::ranges::max(crossing->segments[0] % segments.size(), crossing->segments[1] % segments.size(), {},
                            height);
}

} // namespace

std::optional<ChordPolygon> chord_polygon_of(const Shape& contour, std::span<const double> parameters) {
    std::vector<EdgeFormula> edges = edges_of(contour, parameters);
    std::vector<Segment> segments(edges.size());
    const auto evaluate = [&](const EdgeFormula& edge) { return edge.at(parameters); };
    std::ranges::transform(edges, segments.begin(), evaluate);
    if (area_within(segments) < 0) {
        std::ranges::reverse(edges);
        std::ranges::for_each(edges, [](EdgeFormula& edge) { edge = {edge.to, edge.from, -edge.bulge}; });
        std::ranges::transform(edges, segments.begin(), evaluate);
    }
    const auto halve = [&](std::size_t index) {
        const auto [first, second] = edges[index].halves();
        edges[index] = second;
        segments[index] = evaluate(second);
        edges.insert(edges.begin() + static_cast<std::ptrdiff_t>(index), first);
        segments.insert(segments.begin() + static_cast<std::ptrdiff_t>(index), evaluate(first));
    };
    for (std::size_t i = 0; i < edges.size(); ++i) {
        while (std::abs(segments[i].bulge) > largest_lens_bulge || (edges.size() < 3 && segments[i].bulge != 0)) {
            halve(i);
        }
    }
    for (int count = 0; const std::optional<std::size_t> index = arc_to_halve(segments); ++count) {
        if (count == most_lens_halvings || segments[*index].bulge == 0) {
            return {};
        }
        halve(*index);
    }
    std::vector<Expr> corners;
    std::vector<double> sizes;
    for (std::size_t i = 0; i < edges.size(); ++i) {
        corners.insert(corners.end(), edges[i].from.begin(), edges[i].from.end());
        sizes.insert(sizes.end(), {segments[i].from[0], segments[i].from[1]});
    }
    std::optional<HalfPlanes> half_planes = as_half_planes(sizes);
    if (!half_planes) {
        return {};
    }
    return ChordPolygon{std::move(edges), std::move(corners), std::move(*half_planes)};
}

} // namespace pinnate
