#include "train/error_estimate.hpp"

#include "train/field_distance.hpp"

#include <algorithm>
#include <cmath>
#include <ranges>
#include <utility>

namespace pinnate {

void ErrorEstimate::restart(std::optional<double> known_ratio) {
    m_known_ratio = known_ratio;
    m_checkpoints.clear();
}

double ErrorEstimate::update(const Model& model, double loss) {
    constexpr double much_worse = 2.5;
    constexpr double too_far_back = 12;
    constexpr double cautious_ratio = 100;
    constexpr double least_ratio = 0.03;
    const double residual = std::sqrt(loss);
    Checkpoint now{residual, model};
    std::optional<double> ratio;
    for (Checkpoint& earlier : std::views::reverse(m_checkpoints)) {
        if (ratio && earlier.residual > too_far_back * residual) {
            break;
        }
        if (earlier.residual > much_worse * residual) {
            const double distance = field_distance(fields_of(earlier), fields_of(now), m_setup.scales);
            ratio = std::max(ratio.value_or(0), distance / (earlier.residual - residual));
        }
    }
    if (m_checkpoints.empty() || residual < m_checkpoints.back().residual / 1.25) {
        m_checkpoints.push_back(std::move(now));
    }
    // A step can remove much residual and little error, so a low measured ratio is not believed.
    return std::max(ratio.value_or(m_known_ratio.value_or(cautious_ratio)), m_known_ratio.value_or(least_ratio)) *
           residual;
}

const Columns& ErrorEstimate::fields_of(Checkpoint& checkpoint) {
    if (m_probes.coordinates.empty()) {
        Random random(1);
        m_probes = m_setup.domain.sample(Place{}, 2048, random);
    }
    if (checkpoint.fields.empty()) {
        checkpoint.fields = field_values(m_setup.problem, std::exchange(checkpoint.model, {}), m_probes);
    }
    return checkpoint.fields;
}

} // namespace pinnate
