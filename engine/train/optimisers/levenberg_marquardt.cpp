#include "base/parallel.hpp"
#include "train/optimiser.hpp"

#include <algorithm>
#include <cmath>

namespace pinnate {
namespace {

// With Transtrum and Sethna's geodesic acceleration, which bends each step along the valley.
class LevenbergMarquardt final : public Optimiser {
public:
    std::optional<double> step(Objective& objective, std::vector<double>& free, const Abandon& abandon) override {
        if (m_jacobian.rows() != objective.rows()) {
            m_jacobian.reset(objective.rows(), free.size());
        }
        const double loss = objective.jacobian(free, m_jacobian);
        const std::vector<double> residuals = objective.residuals();
        if (!std::isfinite(loss) || !form_gram(objective, abandon)) {
            return {};
        }
        const std::vector<double> downhill = descent_for(residuals);
        for (int attempt = 0; attempt < most_attempts && !abandon(); ++attempt, m_damping *= 4) {
            if (!factor(objective, loss)) {
                continue;
            }
            std::vector<double> velocity = downhill;
            cholesky_solve(m_factor, velocity);
            std::vector<double> trial = free;
            add_scaled(trial, 1, velocity);
            add_scaled(trial, 0.5, acceleration(objective, free, velocity, residuals));
            if (const double reached = objective.value(trial); reached < loss) {
                m_damping /= 3;
                free = std::move(trial);
                return reached;
            }
        }
        m_damping = first_damping;
        return {};
    }

private:
    // JᵀJ, a stretch of rows at a time so that a stop need not wait for all of it.
    bool form_gram(Objective& objective, const Abandon& abandon) {
        constexpr std::size_t stretch = 1024;
        const std::size_t size = m_jacobian.columns();
        m_gram.reset(size, size);
        for (std::size_t first = 0; first < m_jacobian.rows(); first += stretch) {
            if (abandon()) {
                return false;
            }
            const MatrixView rows =
                m_jacobian.view().block(first, 0, std::min(stretch, m_jacobian.rows() - first), size);
            multiply_add(m_gram.view(), 1, rows.transposed(), rows, Part::Lower);
        }
        objective.count_work(0.5 * static_cast<double>(m_jacobian.rows() * size * size));
        return true;
    }

    // Damping in proportion to the loss suits both a poor start and a nearly perfect one.
    bool factor(Objective& objective, double loss) {
        m_factor = m_gram;
        for (std::size_t i = 0; i < m_factor.rows(); ++i) {
            m_factor(i, i) += m_damping * loss + rounding * m_gram(i, i);
        }
        objective.count_work(std::pow(static_cast<double>(m_factor.rows()), 3) / 6);
        return cholesky(m_factor.view());
    }

    // -Jᵀ residuals
    [[nodiscard]] std::vector<double> descent_for(std::span<const double> residuals) const {
        std::vector<double> descent(m_jacobian.columns());
        parallel_for(descent.size(), [&](std::size_t j) { descent[j] = -dot(residuals, m_jacobian.column(j)); });
        return descent;
    }

    // From the residuals' second derivative along the velocity, by central differences.
    std::vector<double> acceleration(Objective& objective, const std::vector<double>& free,
                                     std::span<const double> velocity, std::span<const double> residuals) const {
        constexpr double reach = 0.1;
        std::vector<double> bend(residuals.size());
        add_scaled(bend, -2 / (reach * reach), residuals);
        for (const double side : {-reach, reach}) {
            std::vector<double> probe = free;
            add_scaled(probe, side, velocity);
            objective.value(probe);
            add_scaled(bend, 1 / (reach * reach), objective.residuals());
        }
        std::vector<double> result = descent_for(bend);
        cholesky_solve(m_factor, result);
        return result;
    }

    static constexpr double first_damping = 1;
    static constexpr double rounding = 1e-15;
    static constexpr int most_attempts = 16;

    double m_damping = first_damping;
    Matrix m_jacobian, m_gram, m_factor;
};

} // namespace

std::unique_ptr<Optimiser> make_levenberg_marquardt(const Phase& /*phase*/) {
    return std::make_unique<LevenbergMarquardt>();
}

} // namespace pinnate
