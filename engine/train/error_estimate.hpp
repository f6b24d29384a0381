#pragma once

#include "train/setup.hpp"

namespace pinnate {

// Estimates a model's error with no reference. Seen from the present model, an earlier and much worse one shows how
// much error goes with a given residual in this problem; that ratio is applied to the present residual.
class ErrorEstimate {
public:
    // `prior_ratio` serves until the loss has fallen far enough to measure one.
    ErrorEstimate(const Setup& setup, double prior_ratio);

    // `loss` is on held-out points.
    double update(const Model& model, double loss);

private:
    struct Checkpoint {
        double residual;
        Columns fields;
    };

    [[nodiscard]] double distance(const Columns& earlier, const Columns& present) const;

    Problem m_problem;
    std::vector<FieldScale> m_scales;
    Points m_probes;
    double m_prior_ratio;
    std::vector<Checkpoint> m_checkpoints; // with falling residuals
};

} // namespace pinnate
