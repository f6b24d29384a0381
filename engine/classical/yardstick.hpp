#pragma once

#include "classical/setting.hpp"

namespace pinnate::classical {

// The worst field's, in L2 over space and time. Infinite if a value is not finite.
struct Distance {
    double relative = 0; // to the reference's variation about its mean, or for a constant field to its automatic scale
    double plain = 0;    // to the reference itself
};

// A reference solution at weighted points, to measure others against.
class Yardstick {
public:
    // `boxes` cover the domain, and are small where the reference varies fast; with none, points are spread evenly. A
    // field whose variation is tiny, and no more than its difference from `coarser`, is taken for constant.
    Yardstick(const Setting& setting, const Solution& reference, std::span<const Box> boxes, std::size_t count,
              const Solution* coarser = nullptr);

    [[nodiscard]] Distance distance(const Solution& other) const;
    // Relative, for one field.
    [[nodiscard]] double distance(const Solution& other, int field) const;

private:
    [[nodiscard]] double gap(const std::vector<double>& values, int field) const;

    std::vector<Jet> m_fields;
    Points m_points;
    Columns m_values;
    std::vector<double> m_variations;
    std::vector<double> m_sizes;
};

// About `count` weighted points of the domain, as a yardstick has them.
Points measuring_points(const Setting& setting, std::span<const Box> boxes, std::size_t count);

} // namespace pinnate::classical
