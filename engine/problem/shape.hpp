#pragma once

#include "expression/expr.hpp"

#include <string>

namespace pinnate {

// A region of space: a primitive, or two shapes combined.
struct Shape {
    enum class Kind {
        Box,       // the ranges of [domain]
        Disk,      // cx, cy, r
        Ellipse,   // cx, cy, rx, ry
        Rectangle, // x0, y0, x1, y1
        Polygon,   // x0, y0, x1, y1, ...
        Ball,      // cx, cy, cz, r
        Cuboid,    // x0, y0, z0, x1, y1, z1
        Cylinder,  // x0, y0, z0, x1, y1, z1 (the ends of its axis), r
        Union,
        Difference,
        Intersection,
    };

    Kind kind = Kind::Box;
    std::vector<Expr> sizes; // of parameters, over the space coordinates in their order
    std::vector<Shape> parts;
    std::vector<std::string> names; // the entries of [shapes] that stand for it
};

} // namespace pinnate
