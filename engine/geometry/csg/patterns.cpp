#include "geometry/csg/patterns.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>

// Each copy is x -> origin + R (x - pivot). About the unit vector k, R = I cos a + [k]x sin a + k k^T (1 - cos a)
// (Rodrigues, 1840).
namespace pinnate {
namespace {

using PointFormula = std::vector<Expr>;

class RigidMotion {
public:
    RigidMotion(std::vector<PointFormula> rotation, PointFormula pivot, PointFormula origin)
        : m_rotation(std::move(rotation)), m_pivot(std::move(pivot)), m_origin(std::move(origin)) {}

    [[nodiscard]] Shape of(Shape shape) const {
        using Kind = Shape::Kind;
        shape.names.clear();
        std::ranges::for_each(shape.parts, [this](Shape& part) { part = of(std::move(part)); });
        for (NamedSide& side : shape.sides) {
            std::ranges::for_each(side.pieces, [this](Shape& piece) { piece = of(std::move(piece)); });
        }
        std::vector<Expr>& sizes = shape.sizes;
        switch (shape.kind) {
        case Kind::Box:
            throw InputError("'box' cannot be repeated. Write a rectangle or a cuboid in its place.");
        case Kind::Solid:
            throw InputError("A solid from a file cannot be repeated. Make the pattern in the program that drew it.");
        case Kind::Ellipse:
            sizes = {sizes[0], sizes[1], sizes[2 + source_axis(0, "An ellipse")],
                     sizes[3 - source_axis(0, "An ellipse")]};
            [[fallthrough]];
        case Kind::Disk:
        case Kind::Ball:
            move(sizes, sizes.size());
            break;
        case Kind::Rectangle:
            if (!keeps_axes()) {
                shape.kind = Kind::Polygon;
                sizes = {sizes[0], sizes[1], sizes[2], sizes[1], sizes[2], sizes[3], sizes[0], sizes[3]};
                move(sizes, 2);
                break;
            }
            [[fallthrough]];
        case Kind::Cuboid:
            move_block(sizes);
            break;
        case Kind::Polygon:
        case Kind::Cylinder:
        case Kind::Contour:
            move(sizes, shape.kind == Kind::Polygon ? 2 : 3);
            break;
        default:
            break;
        }
        return shape;
    }

private:
    // Moves the point that starts each `stride` sizes.
    void move(std::span<Expr> sizes, std::size_t stride) const {
        for (std::size_t first = 0; first + m_pivot.size() <= sizes.size(); first += stride) {
            PointFormula moved = m_origin;
            for (std::size_t row = 0; row < moved.size(); ++row) {
                for (std::size_t column = 0; column < moved.size(); ++column) {
                    moved[row] = moved[row] + m_rotation[row][column] * (sizes[first + column] - m_pivot[column]);
                }
            }
            std::ranges::copy(moved, sizes.subspan(first).begin());
        }
    }

    void move_block(std::span<Expr> sizes) const {
        const std::size_t dimensions = m_pivot.size();
        move(sizes, dimensions);
        for (std::size_t axis = 0; axis < dimensions; ++axis) {
            if (m_rotation[axis][source_axis(axis, "A cuboid")]->value < 0) {
                std::swap(sizes[axis], sizes[dimensions + axis]);
            }
        }
    }

    [[nodiscard]] bool keeps_axes() const {
        return std::ranges::all_of(m_rotation, [](const PointFormula& row) {
            return std::ranges::count(row, Expr(0)) + 1 == std::ssize(row) &&
                   std::ranges::all_of(row, [](const Expr& entry) { return entry->op == Op::Constant; });
        });
    }

    // The axis that is turned onto this one.
    [[nodiscard]] std::size_t source_axis(std::size_t axis, const std::string& subject) const {
        if (!keeps_axes()) {
            throw InputError(subject +
                             " keeps to the directions of the coordinates, so it turns only by right angles.");
        }
        const PointFormula& row = m_rotation[axis];
        return std::ranges::find_if(row, [](const Expr& entry) { return !is_constant(entry, 0); }) - row.begin();
    }

    std::vector<PointFormula> m_rotation;
    PointFormula m_pivot;
    PointFormula m_origin;
};

// So that right angles are exact.
double without_rounding(double value) {
    constexpr double rounding = 1e-15;
    return std::abs(value) < rounding ? 0 : value;
}

std::vector<PointFormula> rotation_about(const PointFormula& direction, double angle, std::size_t dimensions) {
    const double cosine = without_rounding(std::cos(angle));
    const double sine = without_rounding(std::sin(angle));
    std::vector<PointFormula> rotation(dimensions, PointFormula(dimensions));
    for (std::size_t row = 0; row < dimensions; ++row) {
        for (std::size_t column = 0; column < dimensions; ++column) {
            const Expr along = direction[row] * direction[column];
            const double sign = (row + 1) % 3 == column ? -1 : 1;
            rotation[row][column] = row == column ? along + cosine * (1 - along)
                                                  : (1 - cosine) * along + sign * sine * direction[3 - row - column];
        }
    }
    return rotation;
}

PointFormula direction_along(std::span<const Expr> axis) {
    if (axis.size() == 2) {
        return {0, 0, 1};
    }
    PointFormula along{axis[3] - axis[0], axis[4] - axis[1], axis[5] - axis[2]};
    const bool is_aligned = std::ranges::count(along, Expr(0)) == 2;
    const Expr length = call(Op::Sqrt, {along[0] * along[0] + along[1] * along[1] + along[2] * along[2]});
    for (Expr& part : along) {
        part = is_constant(part, 0) ? part : is_aligned ? 1 : part / length;
    }
    return along;
}

template <typename Motion>
Shape pattern_of(const Shape& shape, int count, Motion motion) {
    std::vector<Shape> copies;
    copies.reserve(count);
    for (int index = 0; index < count; ++index) {
        copies.push_back(motion(index).of(shape));
    }
    Shape whole = union_of(std::move(copies));
    whole.names = shape.names;
    return whole;
}

} // namespace

Shape repeated(const Shape& shape, int count, std::span<const Expr> step) {
    return pattern_of(shape, count, [&](int index) {
        PointFormula shift(step.size());
        std::ranges::transform(step, shift.begin(), [&](const Expr& each) { return index * each; });
        return RigidMotion(rotation_about({0, 0, 1}, 0, step.size()), PointFormula(step.size()), shift);
    });
}

Shape repeated_around(const Shape& shape, int count, std::span<const Expr> axis) {
    const std::size_t dimensions = axis.size() == 2 ? 2 : 3;
    return pattern_of(shape, count, [&](int index) {
        const PointFormula pivot =
            index == 0 ? PointFormula(dimensions) : PointFormula(&axis[0], &axis[0] + dimensions);
        return RigidMotion(rotation_about(direction_along(axis), 2 * std::numbers::pi * index / count, dimensions),
                           pivot, pivot);
    });
}

Shape union_of(std::vector<Shape> shapes) {
    while (shapes.size() > 1) {
        std::vector<Shape> pairs;
        for (std::size_t i = 0; i < shapes.size(); i += 2) {
            if (i + 1 == shapes.size()) {
                pairs.push_back(std::move(shapes[i]));
                break;
            }
            Shape& pair = pairs.emplace_back(Shape{.kind = Shape::Kind::Union});
            pair.parts.push_back(std::move(shapes[i]));
            pair.parts.push_back(std::move(shapes[i + 1]));
        }
        shapes = std::move(pairs);
    }
    return std::move(shapes.front());
}

} // namespace pinnate
