#pragma once

#include "problem/shape.hpp"

namespace pinnate {

// These unite `count` copies of a shape, of which the first is the shape itself. The union takes the shape's own names
// and all the copies' sides. They throw InputError for a shape that cannot be moved so.

// Each copy lies `step` beyond the last.
Shape repeated(const Shape& shape, int count, std::span<const Expr> step);

// The copies share a full turn evenly. `axis` is a point in the plane, or two in a solid.
Shape repeated_around(const Shape& shape, int count, std::span<const Expr> axis);

// As a balanced tree.
Shape union_of(std::vector<Shape> shapes);

} // namespace pinnate
