#include "train/error_estimate.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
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
            ratio = std::max(ratio.value_or(0), distance(earlier.fields, fields) / (earlier.residual - residual));
        }
    }
    if (m_checkpoints.empty() || residual < m_checkpoints.back().residual / 1.25) {
        m_checkpoints.push_back({residual, std::move(fields)});
    }
    // A step can remove much residual and little error, so a low measured ratio is not believed.
    return std::max(ratio.value_or(m_known_ratio.value_or(cautious_ratio)), m_known_ratio.value_or(least_ratio)) *
           residual;
}

// In the verdict's measure.
double ErrorEstimate::distance(const Columns& earlier, const Columns& present) const {
    double worst = 0;
    for (std::size_t index = 0; index < present.size(); ++index) {
        const std::vector<double>& values = present[index];
        const auto count = static_cast<double>(values.size());
        const double mean = std::accumulate(values.begin(), values.end(), 0.0) / count;
        double miss = 0;
        double variation = 0;
        for (std::size_t point = 0; point < values.size(); ++point) {
            miss += std::pow(earlier[index][point] - values[point], 2);
            variation += std::pow(values[point] - mean, 2);
        }
        const double expected = count * std::pow(m_scales[index].spread, 2);
        const bool constant = variation < 1e-8 * expected;
        worst = std::max(worst, std::sqrt(miss / (constant ? expected : variation)));
    }
    return worst;
}

} // namespace pinnate
