#pragma once

#include "library/reduced/quantity_reader.hpp"

#include <pinnate/members.hpp>

namespace pinnate {

// A member as a reduced basis solves it, with what its expected errors follow from.
struct ReducedSolution {
    struct Measured {
        double value = 0;
        double size = 0;  // that the tolerance is a share of
        double scale = 0; // that its errors go with
    };

    ReducedPath path;
    std::vector<double> variations;      // by field
    double tail = 0;                     // the most of those that the last modes carry
    std::array<double, 2> mesh_errors{}; // of the fields and of the quantities, among the nearest anchors
    std::vector<Measured> quantities;
};

// Solves one member after another, on one thread. Parameters are the family's.
class ReducedSolver {
public:
    explicit ReducedSolver(std::shared_ptr<const ReducedForm> reduced);
    ReducedSolver(const ReducedSolver&) = delete;
    ReducedSolver& operator=(const ReducedSolver&) = delete;

    // Nothing if the mesh cannot follow, or Newton's method fails.
    [[nodiscard]] std::optional<ReducedSolution> solve(std::span<const double> parameters, bool with_quantities = true);
    // Of the member that was last solved.
    [[nodiscard]] Model model(const ReducedSolution& solution) const;
    // The last coefficients at home, and its sampled quantities over their usual sizes.
    [[nodiscard]] std::vector<double> fingerprint();

private:
    void measure_tail(ReducedSolution& solution) const;
    void measure_quantities(ReducedSolution& solution);

    std::shared_ptr<const ReducedForm> m_reduced;
    ReducedSystem m_system;
    QuantityReader m_reader;
    std::vector<double> m_parameters;
};

// With the basis's rules applied.
MemberAnswer answer_of(const ReducedSolution& solution, const ReducedBasis& basis, const Problem& family);

} // namespace pinnate
