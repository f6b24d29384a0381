#pragma once

#include "library/reduced/reduced_solver.hpp"

namespace pinnate {

// A member as a reduced basis answers for it.
struct MemberSample {
    std::vector<double> inputs; // the varied parameters
    ReducedSolution solution;
    std::vector<double> amplitudes;
    std::vector<double> stops;
    std::vector<double> shares; // as a ShareReader gives them, if the basis is one system
};

enum class TaskDensity {
    Family,  // as Family::draw() has it
    Arcsine, // for which Chebyshev's polynomials are orthogonal, on the scales of logarithmic_inputs()
    Corners,
};

// By varied parameter: whether polynomials had better be of its logarithm. Powers of it, such as 1/w, then have no
// pole.
std::vector<bool> logarithmic_inputs(const Problem& family);
// The z of export/surrogate/surrogate.hpp.
std::vector<double> unit_point(const Box& ranges, const std::vector<bool>& logarithmic, std::vector<double> inputs);

// Draws a reduced basis's members at random, and solves them.
class MemberSampler {
public:
    explicit MemberSampler(std::shared_ptr<const ReducedForm> reduced);

    // Without those that it cannot solve. Throws InputError if that is most of them, unless they are corners.
    [[nodiscard]] std::vector<MemberSample> draw(TaskDensity density, std::size_t count);
    [[nodiscard]] std::size_t unanswered() const { return m_unanswered; }
    // For a basis that is one system: logarithmic_inputs(), but for those in which its shares are linear.
    [[nodiscard]] std::vector<bool> logarithmic_for_shares() const;

private:
    // With those that follow others set.
    [[nodiscard]] std::vector<double> completed(std::span<const double> parameters) const;
    // The values of all parameters. Fewer than `count` only if there are no more corners.
    [[nodiscard]] Columns draw_parameters(TaskDensity density, std::size_t count);
    [[nodiscard]] std::optional<MemberSample> solve(ReducedSolver& solver, std::span<const double> parameters) const;

    std::shared_ptr<const ReducedForm> m_reduced;
    Family m_inputs; // on the scales of logarithmic_inputs()
    std::vector<Expr> m_formulas;
    Random m_random;
    std::size_t m_unanswered = 0;
};

} // namespace pinnate
