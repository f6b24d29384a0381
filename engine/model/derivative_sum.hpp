#pragma once

#include "compute/jet_plan.hpp"
#include "expression/expr.hpp"

#include <map>
#include <unordered_map>

namespace pinnate {

// Finds derivatives that formulas read only in one weighted sum, such as u_t - nu*u_xx or a Laplacian. A network then
// carries that sum as one channel.
class DerivativeSums {
public:
    // `variables` are the leaves whose values will change.
    DerivativeSums(std::span<const Expr> formulas, const std::vector<double>& parameters,
                   std::span<const Expr> variables);

    // Among all the leaves that read one network; empty if there is none. The first summand's factor is 1, so the
    // formulas keep their values if its leaves stand for the sum and the other summands' for 0.
    [[nodiscard]] std::vector<Summand> among(std::span<const Expr> leaves) const;

private:
    // A leaf's constant factor in each formula; NaN where it enters in any other way.
    std::unordered_map<Expr, std::map<std::size_t, double>> m_factors;
};

} // namespace pinnate
