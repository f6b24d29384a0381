#include "geometry/csg/extent.hpp"

#include "geometry/csg/edge_formulas.hpp"

namespace pinnate {
namespace {

// In pairs, so that the formula stays shallow.
Expr extreme_of(Op op, std::span<const Expr> values) {
    const std::size_t half = values.size() / 2;
    if (half == 0) {
        return values.front();
    }
    const Expr first = extreme_of(op, values.first(half));
    const Expr second = extreme_of(op, values.subspan(half));
    return first == second ? first : call(op, {first, second});
}

// The corners, and the point of each arc's circle that lies furthest that way if the arc holds it.
std::vector<Expr> contour_reaches(const Shape& shape, std::size_t axis, double outward) {
    constexpr double rounding = 1e-12; // of the radius squared; an arc that ends at that point adds nothing
    std::vector<Expr> reaches;
    for (const EdgeFormula& edge : edges_of(shape)) {
        reaches.push_back(edge.from.at(axis));
        if (!edge.is_straight()) {
            PlaneFormula point = edge.centre();
            point.at(axis) = point.at(axis) + outward * edge.radius();
            const Expr beyond = edge.left_of_chord(point) * call(Op::Sign, {edge.bulge});
            const Expr is_on_arc = call(Op::Less, {beyond, -rounding * edge.radius() * edge.radius()});
            reaches.push_back(if_else(is_on_arc, point.at(axis), edge.from.at(axis)));
        }
    }
    return reaches;
}

Expr reach_of(const Shape& shape, std::size_t axis, std::size_t dimensions, double outward) {
    using Kind = Shape::Kind;
    const std::vector<Expr>& sizes = shape.sizes;
    const Op outermost = outward < 0 ? Op::Min : Op::Max;
    const auto of_part = [&](std::size_t part) { return reach_of(shape.parts[part], axis, dimensions, outward); };
    std::vector<Expr> reaches;
    switch (shape.kind) {
    case Kind::Box:
        throw InputError("With 'coordinates', the ranges come from the shape, so it cannot use 'box'. Write a "
                         "rectangle or a cuboid in its place.");
    case Kind::Disk:
    case Kind::Ball:
        return sizes[axis] + outward * sizes.back();
    case Kind::Ellipse:
        return sizes[axis] + outward * sizes[2 + axis];
    case Kind::Rectangle:
    case Kind::Cuboid:
    case Kind::Solid:
        return sizes[outward < 0 ? axis : dimensions + axis];
    case Kind::Polygon:
        for (std::size_t i = axis; i < sizes.size(); i += 2) {
            reaches.push_back(sizes[i]);
        }
        break;
    case Kind::Contour:
        reaches = contour_reaches(shape, axis, outward);
        break;
    case Kind::Cylinder: {
        const auto square = [&](std::size_t k) { return call(Op::Power, {sizes[3 + k % 3] - sizes[k % 3], 2}); };
        const Expr across = square(axis + 1) + square(axis + 2);
        const Expr sine = is_constant(square(axis), 0) ? 1 : call(Op::Sqrt, {across / (across + square(axis))});
        return extreme_of(outermost, std::array{sizes[axis], sizes[3 + axis]}) + outward * sizes[6] * sine;
    }
    case Kind::Union:
        reaches = {of_part(0), of_part(1)};
        break;
    case Kind::Difference:
        return of_part(0);
    case Kind::Intersection:
        return extreme_of(outward < 0 ? Op::Max : Op::Min, std::array{of_part(0), of_part(1)});
    }
    return extreme_of(outermost, reaches);
}

} // namespace

std::array<Expr, 2> extent_of(const Shape& shape, std::size_t axis, std::size_t dimensions) {
    return {reach_of(shape, axis, dimensions, -1), reach_of(shape, axis, dimensions, 1)};
}

} // namespace pinnate
