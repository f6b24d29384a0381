#pragma once

#include <cstddef>
#include <span>
#include <vector>

namespace pinnate {

// Values by quantity, then by point.
using Columns = std::vector<std::vector<double>>;

struct Interval {
    double low = 0;
    double high = 0;

    [[nodiscard]] double length() const { return high - low; }
    [[nodiscard]] double middle() const { return (low + high) / 2; }
    bool operator==(const Interval&) const = default;
};

// An interval per coordinate, time included.
using Box = std::vector<Interval>;

struct Points {
    Columns coordinates;
    Columns normals;             // outward, a column per coordinate; empty away from boundaries
    std::vector<double> weights; // each point's share of the measure; may be empty

    [[nodiscard]] std::size_t size() const { return coordinates.empty() ? 0 : coordinates.front().size(); }
    [[nodiscard]] Points select(std::span<const std::size_t> indices) const;
    // Normals and weights last only if both sets have them.
    void append(const Points& more);
    // The coordinates of one point.
    [[nodiscard]] std::vector<double> at(std::size_t index) const;
};

Points single_point(std::span<const double> point);

} // namespace pinnate
