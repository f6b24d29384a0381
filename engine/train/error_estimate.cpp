#include "train/error_estimate.hpp"

#include "train/field_distance.hpp"

#include <algorithm>
#include <cmath>
#include <ranges>

namespace pinnate {

ErrorEstimate::ErrorEstimate(const Setup& setup, std::optional<double> known_ratio)
    : m_problem(setup.problem), m_scales(setup.scales), m_known_ratio(known_ratio) {
    Random random(1);
    m_probes = setup.domain.sample(Place{}, 2048, random);
}

double ErrorEstimate::update(const Model& model, double loss) {
    constexpr double much_worse = 2.5;
    constexpr double too_far_back = 12;
    constexpr double cautious_ratio = 100;
    constexpr double least_ratio = 0.03;
    const double residual = std::sqrt(loss);
    Columns fields = field_values(m_problem, model, m_probes);
    std::optional<double> ratio;
    for (const Checkpoint& earlier : std::views::reverse(m_checkpoints)) {
        if (ratio && earlier.residual > too_far_back * residual) {
            break;
        }
        if (earlier.residual > much_worse * residual) {
            ratio = std::max(ratio.value_or(0),
                             field_distance(earlier.fields, fields, m_scales) / (earlier.residual - residual));
        }
    }
    if (m_checkpoints.empty() || residual < m_checkpoints.back().residual / 1.25) {
        m_checkpoints.push_back({residual, std::move(fields)});
    }
    // A step can remove much residual and little error, so a low measured ratio is not believed.
    return std::max(ratio.value_or(m_known_ratio.value_or(cautious_ratio)), m_known_ratio.value_or(least_ratio)) *
           residual;
}

} // namespace pinnate
