#pragma once

#include "geometry/csg/face.hpp"

#include <span>
#include <vector>

namespace pinnate {

// A straight line or a circular arc in the plane, as an edge of Shape::Kind::Contour.
struct Segment {
    Vector3 from{};
    Vector3 to{};
    double bulge = 0; // the tangent of a quarter of its turn, which is positive anticlockwise

    [[nodiscard]] double turn() const;
    [[nodiscard]] double chord() const;
    // These two are for an arc.
    [[nodiscard]] Vector3 centre() const;
    [[nodiscard]] double radius() const;
    // `fraction` runs from 0 to 1, evenly in length.
    [[nodiscard]] Vector3 at(double fraction) const;
    [[nodiscard]] Vector3 tangent(double fraction) const;
    [[nodiscard]] double fraction_nearest(const Vector3& point) const;
    [[nodiscard]] double distance(const Vector3& point) const;
    [[nodiscard]] Segment reversed() const { return {to, from, -bulge}; }
    [[nodiscard]] Segment part(double first, double last) const;
    // Cut where it turns back in either coordinate.
    [[nodiscard]] std::vector<Segment> monotone_parts() const;
    [[nodiscard]] Bounds bounds() const;
};

inline double cross_in_plane(const Vector3& a, const Vector3& b) {
    return a[0] * b[1] - a[1] * b[0];
}

double distance_in_plane(const Vector3& a, const Vector3& b);
Bounds bounds_of(std::span<const Segment> segments);
// Of the box's two sides in the plane.
double diagonal_of(const Bounds& bounds);
// Positive if the loop runs anticlockwise.
double area_within(std::span<const Segment> loop);

// The edges of a contour, from its sizes; of one that is not `closed`, all but the last. Some may have no length.
std::vector<Segment> segments_of(std::span<const double> sizes, bool closed = true);

} // namespace pinnate
