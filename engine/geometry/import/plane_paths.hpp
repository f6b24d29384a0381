#pragma once

#include "geometry/csg/loops.hpp"
#include "geometry/import/part.hpp"

namespace pinnate {

// Values of a coordinate that differ by less than this share of a plane part's size are made equal.
inline constexpr double aligned_share = 1e-9;

// Makes such values the one among them that has the fewest digits, or 0, so that sides lie exactly along the axes.
void align_coordinates(std::span<Vector3* const> points, double size);

// The arc from `from` through `middle` to `to`.
Segment segment_through(const Vector3& from, const Vector3& middle, const Vector3& to);

// Turns a plane part's paths into shapes.
class PathShaper {
public:
    // `size` is the part's diagonal, and `scale` the factor for all its numbers.
    PathShaper(double size, double scale) : m_size(size), m_scale(scale) {}

    // Segments that go on along one line or circle become one. A loop may then start elsewhere.
    [[nodiscard]] SegmentPath merged(SegmentPath path, bool closed) const;
    // A disk or a contour.
    [[nodiscard]] LoopShape loop(const SegmentPath& path) const;
    // For NamedSide::pieces.
    [[nodiscard]] Shape piece(const SegmentPath& path) const;

private:
    [[nodiscard]] std::optional<Segment> as_one(std::span<const Segment> run) const;
    [[nodiscard]] SegmentPath straightened(const SegmentPath& path) const;
    [[nodiscard]] Shape contour_of(const SegmentPath& path) const;

    double m_size;
    double m_scale;
};

// Such as "(1.5, 20)".
std::string point_in_words(const Vector3& point);

// Throws InputError if there are more than most_part_edges.
void require_few_edges(std::size_t count, const PartFile& file);

} // namespace pinnate
