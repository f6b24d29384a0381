#pragma once

#include "problem/shape.hpp"

#include <array>

namespace pinnate {

// The low and the high end of a shape along one of its `dimensions`, as formulas of parameters. What is cut away or
// intersected may leave the shape short of them. Throws InputError if they depend on the box.
std::array<Expr, 2> extent_of(const Shape& shape, std::size_t axis, std::size_t dimensions);

} // namespace pinnate
