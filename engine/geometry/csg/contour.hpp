#pragma once

#include "geometry/csg/segment.hpp"

namespace pinnate {

// What a loop of lines and arcs encloses.
class Contour {
public:
    struct Nearest {
        double distance = 0;
        Vector3 outward{}; // the normal there
    };

    // Segments that are lost in rounding are left out.
    explicit Contour(std::span<const Segment> loop);

    [[nodiscard]] const Bounds& bounds() const { return m_bounds; }
    // Each is monotone in both coordinates, so that its bounds tell where it ends. Those of one arc run anticlockwise.
    [[nodiscard]] const std::vector<Face>& faces() const { return m_faces; }
    [[nodiscard]] bool holds(const Vector3& point) const;
    // Nothing if the outline is further away than `reach`.
    [[nodiscard]] std::optional<Nearest> nearest(const Vector3& point, double reach) const;
    // One for each face, with the inside on its left.
    [[nodiscard]] const std::vector<Segment>& parts() const { return m_parts; }

private:
    [[nodiscard]] std::size_t strip_of(double y) const;

    Bounds m_bounds;
    std::vector<Face> m_faces;
    std::vector<Segment> m_parts;
    std::vector<std::vector<std::size_t>> m_strips; // the faces that reach into each of some even ranges of y
};

// Whether a segment is too short to have a direction, in a loop with these bounds.
bool is_negligible(const Segment& segment, const Bounds& bounds);

struct SegmentCrossing {
    Vector3 point{};
    std::array<std::size_t, 2> segments{};
};

// A point where two segments pass through each other, further than `margin` from the ends of both.
std::optional<SegmentCrossing> find_crossing(std::span<const Segment> segments, double margin);

} // namespace pinnate
