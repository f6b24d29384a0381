#include "export/confinement.hpp"

#include "export/rewriting.hpp"
#include "geometry/csg/edge_formulas.hpp"
#include "geometry/geometry.hpp"
#include "problem/shape.hpp"
#include "problem/switches.hpp"

#include <algorithm>
#include <limits>
#include <numbers>

// The domain as a formula, so that every format can hold it. It mirrors Domain::contains.
namespace pinnate {
namespace {

using ShapeKind = Shape::Kind;
using Position = std::vector<Expr>; // by the coordinates of space

// The share of a range by which single precision, or seven printed digits, may miss the boundary.
constexpr double rounding = 1e-6;

// In pairs, so that a long list stays shallow.
Expr joined(Op op, std::span<const Expr> tests) {
    const std::size_t half = tests.size() / 2;
    return half == 0 ? tests.front() : call(op, {joined(op, tests.first(half)), joined(op, tests.subspan(half))});
}

Expr at_most(const Expr& a, const Expr& b) {
    return call(Op::LessEqual, {a, b});
}

Expr within(const Expr& value, const Expr& low, const Expr& high) {
    return call(Op::And, {at_most(low, value), at_most(value, high)});
}

Expr dot(const Position& a, const Position& b) {
    Position products;
    std::ranges::transform(a, b, std::back_inserter(products), std::multiplies());
    return sum(products);
}

Position offset_from(std::span<const Expr> point, std::span<const Expr> origin) {
    Position difference;
    std::ranges::transform(point, origin, std::back_inserter(difference), std::minus());
    return difference;
}

// The lowest corner, then the highest.
Expr in_block(std::span<const Expr> corners, const Position& point) {
    std::vector<Expr> tests;
    tests.reserve(point.size());
    for (std::size_t axis = 0; axis < point.size(); ++axis) {
        tests.push_back(within(point[axis], corners[axis], corners[point.size() + axis]));
    }
    return joined(Op::And, tests);
}

Expr in_ellipsoid(const Shape& shape, const Position& point) {
    Position scaled = offset_from(point, shape.sizes);
    for (std::size_t axis = 0; axis < point.size(); ++axis) {
        scaled[axis] = scaled[axis] / (shape.kind == ShapeKind::Ellipse ? shape.sizes[2 + axis] : shape.sizes.back());
    }
    return at_most(dot(scaled, scaled), 1);
}

Expr in_cylinder(std::span<const Expr> sizes, const Position& point) {
    const Position axis = offset_from(sizes.subspan(3, 3), sizes);
    Position across = offset_from(point, sizes);
    const Expr along = dot(across, axis) / dot(axis, axis);
    for (std::size_t k = 0; k < across.size(); ++k) {
        across[k] = across[k] - along * axis[k];
    }
    return call(Op::And, {within(along, 0, 1), at_most(dot(across, across), sizes.back() * sizes.back())});
}

// By the winding number: the edges that rise across a ray to the right, less those that fall.
Expr in_polygon(std::span<const Expr> sizes, const Position& point) {
    std::vector<Expr> crossings;
    for (std::size_t i = 0, j = sizes.size() - 2; i < sizes.size(); j = i, i += 2) {
        const Expr rises = at_most(sizes[j + 1], point[1]) - at_most(sizes[i + 1], point[1]);
        const Expr slope = (sizes[j] - sizes[i]) / (sizes[j + 1] - sizes[i + 1]);
        crossings.push_back(rises * at_most(point[0], sizes[i] + slope * (point[1] - sizes[i + 1])));
    }
    return call(Op::Not, {call(Op::Equal, {sum(crossings), 0})});
}

// May go either way on a surface.
Expr in_shape(const Shape& shape, std::span<const Expr> box, const Position& point) {
    std::vector<Expr> parts;
    for (const Shape& part : shape.parts) {
        const Expr holds = in_shape(part, box, point);
        parts.push_back(shape.kind == ShapeKind::Difference && !parts.empty() ? call(Op::Not, {holds}) : holds);
    }
    switch (shape.kind) {
    case ShapeKind::Box:
        return in_block(box, point);
    case ShapeKind::Rectangle:
    case ShapeKind::Cuboid:
        return in_block(shape.sizes, point);
    case ShapeKind::Disk:
    case ShapeKind::Ellipse:
    case ShapeKind::Ball:
        return in_ellipsoid(shape, point);
    case ShapeKind::Cylinder:
        return in_cylinder(shape.sizes, point);
    case ShapeKind::Polygon:
        return in_polygon(shape.sizes, point);
    case ShapeKind::Contour:
        return call(Op::Not, {call(Op::Equal, {winding_number(shape, {point[0], point[1]}), 0})});
    case ShapeKind::Solid:
        break;
    case ShapeKind::Union:
        return joined(Op::Or, parts);
    case ShapeKind::Difference:
    case ShapeKind::Intersection:
        return joined(Op::And, parts);
    }
    throw std::logic_error("A shape has no formula.");
}

// Whether any of 3^d probes around the point is inside. A distance would not do: it is zero on a face that a hole
// shares with the box, which is no part of the domain.
Expr near_shape(const Shape& shape, std::span<const Expr> box, const Position& point, std::span<const double> margins) {
    constexpr std::array skews{3.1e-4, 1.7e-4, 0.7e-4}; // so that no probe stays on a seam between two shapes
    if (point.size() > skews.size()) {                  // where the shape is one ball
        Shape wider = shape;
        wider.sizes.back() = shape.sizes.back() * (1 + 2 * rounding);
        return in_ellipsoid(wider, point);
    }
    std::vector<Expr> tests(point.size() == 2 ? 9 : 27);
    for (std::size_t index = 0; index < tests.size(); ++index) {
        Position probe = point;
        for (std::size_t axis = 0, rest = index; axis < point.size(); ++axis, rest /= 3) {
            probe[axis] = probe[axis] + (static_cast<double>(rest % 3) - 1 + skews.at(axis)) * margins[axis];
        }
        tests[index] = call(Op::And, {in_block(box, probe), in_shape(shape, box, probe)});
    }
    return joined(Op::Or, tests);
}

// The tip of a narrow wedge lies between the probes.
Expr at_tip(const Domain& domain, const Position& point, std::span<const double> margins) {
    std::vector<Expr> tests{0};
    for (const auto& [tip, angle] : domain.corners()) {
        if (angle < std::numbers::pi / 2) {
            const std::array<Expr, 4> square{tip[0] - margins[0], tip[1] - margins[1], tip[0] + margins[0],
                                             tip[1] + margins[1]};
            tests.push_back(in_block(square, point));
        }
    }
    return joined(Op::Or, tests);
}

} // namespace

std::optional<double> mesh_margin_of(const Problem& problem) {
    // A solve's curved cells may miss the surface by more than those of the domain's own mesh.
    constexpr double margin_tolerances = 8;
    const Domain domain(problem);
    const Geometry& geometry = domain.geometry();
    return geometry.meshed ? std::optional(margin_tolerances * geometry.geometric_tolerances[geometry.space.front()])
                           : std::nullopt;
}

Model confined(Model model, const Problem& problem, std::span<const int> family, const Box& ranges) {
    const std::size_t coordinates = problem.coordinates.size();
    const auto of_inputs = [&](const Expr& formula) { return with_parameters_as_inputs(formula, family, coordinates); };
    std::vector<Expr> tests;
    std::vector<Expr> nearest; // within its range, since the steepest fields leave their values within rounding
    std::vector<double> margins;
    for (std::size_t index = 0; index < ranges.size(); ++index) {
        const Expr low = index < coordinates ? problem.coordinates[index].low : ranges[index].low;
        const Expr high = index < coordinates ? problem.coordinates[index].high : ranges[index].high;
        const Expr value = coordinate(static_cast<int>(index));
        margins.push_back(std::max(rounding * ranges[index].length(), geometric_tolerance_of(ranges[index])));
        tests.push_back(of_inputs(within(value, low - margins.back(), high + margins.back())));
        nearest.push_back(of_inputs(call(Op::Min, {call(Op::Max, {value, low}), high})));
    }
    if (problem.shape && !mesh_margin_of(problem)) {
        const std::vector<int> space = problem.space();
        std::vector<Expr> box(2 * space.size());
        Position point;
        std::vector<double> reach;
        for (std::size_t axis = 0; axis < space.size(); ++axis) {
            box[axis] = problem.coordinates[space[axis]].low;
            box[space.size() + axis] = problem.coordinates[space[axis]].high;
            point.push_back(nearest[space[axis]]);
            reach.push_back(margins[space[axis]]);
        }
        const Expr fixed = near_shape(*problem.shape, box, point, reach);
        const Expr moving = of_inputs(fixed);
        tests.push_back(moving == fixed ? call(Op::Or, {fixed, at_tip(Domain(problem), point, reach)}) : moving);
    }
    const Expr inside = joined(Op::And, tests);
    for (Piece& piece : model.pieces) {
        piece = rebuilt(std::move(piece), [&](const Expr& part, std::vector<Expr> operands) {
            return part->op == Op::Coordinate ? nearest[part->index] : with_operands(part, std::move(operands));
        });
        for (Expr& formula : piece.fields) {
            formula = if_else(inside, formula, std::numeric_limits<double>::quiet_NaN());
        }
    }
    return model;
}

} // namespace pinnate
