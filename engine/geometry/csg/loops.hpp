#pragma once

#include "geometry/csg/segment.hpp"
#include "problem/shape.hpp"

#include <functional>

namespace pinnate {

// Each segment starts where the last one ends.
using SegmentPath = std::vector<Segment>;

// An edge of a graph whose vertices are numbered from 0.
struct PathLink {
    int from = 0;
    int to = 0;
    SegmentPath path;
};

struct LinkChain {
    SegmentPath path;
    std::vector<std::size_t> links;
    bool closed = false;
};

// Joins links into open chains between the vertices that have an odd number, and loops that pass no vertex twice.
// Where several leave a vertex it turns furthest left, so that loops do not cross. Unless `directed`, a link may be
// taken backwards.
std::vector<LinkChain> join_links(std::span<const PathLink> links, bool directed);

// A loop, and the primitive that it bounds.
struct LoopShape {
    SegmentPath path;
    Shape shape;
};

// For loops that should have a region on their left: a point, `margin` to the left of one, that they do not wind round
// just once.
std::optional<Vector3> find_miswound(std::span<const LoopShape> loops, double margin);

// Is told the indices of two loops that overlap in part, and a point in both. It must throw.
using OverlapRefusal = std::function<void(std::size_t, std::size_t, const Vector3&)>;

// What lies within an odd number of loops. They may touch, to within `margin`.
Shape within_loops(std::vector<LoopShape> loops, double margin, const OverlapRefusal& refuse);

} // namespace pinnate
