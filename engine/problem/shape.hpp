#pragma once

#include "expression/expr.hpp"

#include <pinnate/error.hpp>

#include <string>

namespace pinnate {

struct ImportedSolid;
struct NamedSide;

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
        // x0, y0, b0, x1, y1, b1, ...: a loop of lines and circular arcs. The bulge b of the edge that leaves a corner
        // is the tangent of a quarter of its turn, which is positive anticlockwise.
        Contour,
        Solid, // from a file; its bounds, as for a cuboid
    };

    Kind kind = Kind::Box;
    std::vector<Expr> sizes; // of parameters, over the space coordinates in their order
    std::vector<Shape> parts;
    std::vector<std::string> names; // the entries of [shapes], and a file's regions, that stand for it

    std::shared_ptr<const ImportedSolid> solid;
    std::vector<int> selected;   // that solid's bodies, or all if there are none; in a side, its faces
    std::size_t fingerprint = 0; // of that solid's file and scale

    std::vector<NamedSide> sides; // of the domain's whole shape alone

    bool operator==(const Shape& other) const;
};

// A part of the boundary that is picked by points, or that a file marks.
struct NamedSide {
    std::string name; // empty for one curve of a file that is made of several pieces, which `near` takes as a whole
    std::vector<std::vector<Expr>> near; // points, of parameters
    std::vector<Shape> pieces;           // faces of solids, or contours that lack the edge from their last corner
    Location location;

    bool operator==(const NamedSide& other) const {
        return name == other.name && near == other.near && pieces == other.pieces;
    }
};

} // namespace pinnate
