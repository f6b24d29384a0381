#include "geometry/csg/edge_formulas.hpp"

#include "expression/tape.hpp"
#include "geometry/csg/contour.hpp"

#include <algorithm>

// The formulas of segment.cpp. A loop winds round a point as its chords do, and once more, either way, for each arc
// that has the point between itself and its chord.
namespace pinnate {

PlaneFormula EdgeFormula::centre() const {
    const Expr reach = (1 - bulge * bulge) / (4 * bulge);
    return {(from[0] + to[0]) / 2 - reach * (to[1] - from[1]), (from[1] + to[1]) / 2 + reach * (to[0] - from[0])};
}

Expr EdgeFormula::radius() const {
    const Expr chord = call(Op::Sqrt, {call(Op::Power, {to[0] - from[0], 2}) + call(Op::Power, {to[1] - from[1], 2})});
    return chord * ((1 + bulge * bulge) / (4 * call(Op::Abs, {bulge})));
}

Expr EdgeFormula::left_of_chord(const PlaneFormula& point) const {
    return (to[0] - from[0]) * (point[1] - from[1]) - (to[1] - from[1]) * (point[0] - from[0]);
}

Expr EdgeFormula::level(const PlaneFormula& point) const {
    if (is_straight()) {
        return left_of_chord(point);
    }
    const auto [x, y] = centre();
    return call(Op::Power, {point[0] - x, 2}) + call(Op::Power, {point[1] - y, 2}) - call(Op::Power, {radius(), 2});
}

std::array<EdgeFormula, 2> EdgeFormula::halves() const {
    const PlaneFormula middle{(from[0] + to[0] + bulge * (to[1] - from[1])) / 2,
                              (from[1] + to[1] - bulge * (to[0] - from[0])) / 2};
    const Expr half = bulge / (1 + call(Op::Sqrt, {1 + bulge * bulge}));
    return {EdgeFormula{from, middle, half}, EdgeFormula{middle, to, half}};
}

Segment EdgeFormula::at(std::span<const double> parameters) const {
    const auto value = [&](const Expr& size) {
        return size->op == Op::Constant ? size->value : value_of(size, parameters);
    };
    return {{value(from[0]), value(from[1]), 0}, {value(to[0]), value(to[1]), 0}, value(bulge)};
}

std::vector<EdgeFormula> edges_of(const Shape& shape) {
    const std::vector<Expr>& sizes = shape.sizes;
    std::vector<EdgeFormula> edges;
    for (std::size_t i = 0; i < sizes.size(); i += 3) {
        const std::size_t next = (i + 3) % sizes.size();
        edges.push_back({{sizes[i], sizes[i + 1]}, {sizes[next], sizes[next + 1]}, sizes[i + 2]});
    }
    return edges;
}

std::vector<EdgeFormula> edges_of(const Shape& shape, std::span<const double> parameters) {
    std::vector<EdgeFormula> edges = edges_of(shape);
    std::vector<Segment> segments(edges.size());
    std::ranges::transform(edges, segments.begin(), [&](const EdgeFormula& edge) { return edge.at(parameters); });
    const Bounds bounds = bounds_of(segments);
    std::erase_if(edges, [&](const EdgeFormula& edge) { return is_negligible(edge.at(parameters), bounds); });
    return edges;
}

Expr winding_number(const Shape& shape, const PlaneFormula& point) {
    const auto less = [](const Expr& a, const Expr& b) { return call(Op::Less, {a, b}); };
    std::vector<Expr> turns;
    for (const EdgeFormula& edge : edges_of(shape)) {
        // One test of the side serves both terms, so that they agree on the chord.
        const Expr is_left = less(0, edge.left_of_chord(point));
        const Expr rises = less(point[1], edge.to[1]) - less(point[1], edge.from[1]);
        turns.push_back(rises * if_else(less(edge.from[1], edge.to[1]), is_left, 1 - is_left));
        if (!edge.is_straight()) {
            turns.push_back(less(edge.level(point), 0) * (less(0, edge.bulge) - is_left));
        }
    }
    return sum(turns);
}

} // namespace pinnate
