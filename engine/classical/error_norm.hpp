#pragma once

#include "classical/common/classical_analysis.hpp"
#include "classical/reference.hpp"

namespace pinnate::classical {

// The worst field's, in L2 over space and time, or in L1 with shocks. Infinite if a value is not finite.
struct Distance {
    // To the reference's variation about its mean, or for a constant field to its value or automatic scale.
    double relative = 0;
    double plain = 0; // to the reference itself
};

// A reference solution at weighted points, to measure others against.
class ErrorNorm {
public:
    // If the reference has no boxes, the points are spread evenly.
    ErrorNorm(const ClassicalAnalysis& analysis, const Reference& reference, std::size_t count);

    // By field, what its distance is relative to.
    [[nodiscard]] const std::vector<double>& variations() const { return m_variations; }
    [[nodiscard]] Distance distance(const Solution& other) const;
    // Relative, among points at every scale about the data's narrow peaks. distance() is no less. Zero if there are
    // none.
    [[nodiscard]] double distance_near_peaks(const Solution& other) const;
    // Relative, for one field.
    [[nodiscard]] double distance(const Solution& other, int field) const;

private:
    [[nodiscard]] double gap(const std::vector<double>& values, int field) const;

    bool m_in_l1;
    std::vector<Jet> m_fields;
    Points m_points;
    Columns m_values;
    Points m_near_peaks;
    Columns m_values_near_peaks;
    std::vector<double> m_variations;
    std::vector<double> m_sizes;
    std::vector<bool> m_has_norm;
    std::vector<std::vector<bool>> m_in_region; // by field, as in_region() gives it
};

// About `count` weighted points of the domain, as an ErrorNorm takes them. `boxes` are small where more are needed.
Points measuring_points(const ClassicalAnalysis& analysis, std::span<const Box> boxes, std::size_t count);

} // namespace pinnate::classical
