#pragma once

#include "analysis/measuring/subject.hpp"

namespace pinnate {

struct IntegralGoal {
    double accuracy = 1e-4; // relative to the integral, or to a share of its magnitude if that is more
    double least_share = 0.01;
    std::size_t most_points = 400'000;
};

struct IntegralEstimate {
    std::vector<double> values; // by integrand; NaN if the first has no finite values
    double magnitude = 0;       // the integral of the first integrand's absolute value
    double error = 0;           // a bound for the first; infinite if a feature may have been missed
    bool diverges = false;      // what is left of the error sits where no cell can be halved further
};

double allowed_error(const IntegralEstimate& estimate, const IntegralGoal& goal);

// The formulas whose jumps and kinks a rule must heed.
std::vector<Expr> shaping_formulas(const Expr& integrand, const Place& place);

// Integrals over the part of `place` in `within` (by default the box), in plain measure. The rule adapts to the first
// integrand, and the others use its points.
IntegralEstimate integrate(std::span<const Expr> integrands, const Place& place, const Box& within,
                           const Subject& subject, const IntegralGoal& goal);

} // namespace pinnate
