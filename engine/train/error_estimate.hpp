#pragma once

#include "train/setup.hpp"

namespace pinnate {

// Estimates a model's error with no reference. Seen from the present model, an earlier and much worse one shows how
// much error goes with a given residual in this problem; that ratio is applied to the present residual.
class ErrorEstimate {
public:
    // `known_ratio` is one measured on a similar problem, if there is one.
    ErrorEstimate(const Setup& setup, std::optional<double> known_ratio);

    // `loss` is on held-out points.
    double update(const Model& model, double loss);

private:
    struct Checkpoint {
        double residual;
        Columns fields;
    };

    Problem m_problem;
    std::vector<FieldScale> m_scales;
    Points m_probes;
    std::optional<double> m_known_ratio;
    std::vector<Checkpoint> m_checkpoints; // with falling residuals
};

} // namespace pinnate
