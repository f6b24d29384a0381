#pragma once

#include <cmath>

namespace pinnate {

// Adam's moments for one entry, for gradients that no Objective gives.
class AdamMoments {
public:
    double direction(double slope, double square_memory = 0.99) {
        m_mean += (1 - mean_memory) * (slope - m_mean);
        m_square += (1 - square_memory) * (slope * slope - m_square);
        m_mean_bias += (1 - mean_memory) * (1 - m_mean_bias);
        m_square_bias += (1 - square_memory) * (1 - m_square_bias);
        return m_mean / m_mean_bias / (std::sqrt(m_square / m_square_bias) + 1e-12);
    }

private:
    static constexpr double mean_memory = 0.9;

    double m_mean = 0;
    double m_square = 0;
    double m_mean_bias = 0;
    double m_square_bias = 0;
};

} // namespace pinnate
