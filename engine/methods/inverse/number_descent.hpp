#pragma once

#include "methods/inverse/forward_fit.hpp"
#include "train/optimisers/dense_cholesky.hpp"

namespace pinnate::inverse {

// Every experiment, solved at one set of values.
struct Trial {
    std::vector<double> values;
    std::vector<Model> solutions;
    Columns misses;
    double error = 0;
};

// What all the starts of a fit over forward solves share.
class TrialSolver {
public:
    // Both must outlive it.
    TrialSolver(Session& running, const ForwardModel& model);

    [[nodiscard]] std::optional<Trial> solve(const std::vector<double>& values,
                                             const ForwardModel::Solver& solver) const;
    [[nodiscard]] std::optional<Trial> solve(const std::vector<double>& values) const {
        return solve(values, forward.solve);
    }
    [[nodiscard]] bool is_size(int number) const;
    // The pieces of each experiment in turn.
    [[nodiscard]] Model joined(const Trial& trial) const;
    void report(const Trial& trial) const;

    Session& session;
    const ForwardModel& forward;
    Problem problem; // with the forward model's ranges
    std::vector<int> numbers;
    std::vector<int> sizes;
    std::vector<DataColumn> columns;

private:
    bool m_sensors_move;
};

// Gauss-Newton steps from one start.
class NumberDescent {
public:
    // The solver must outlive it.
    NumberDescent(const TrialSolver& trials, Trial start);

    // Whether it reached a minimum.
    bool descend();

    [[nodiscard]] const Trial& best() const { return m_best; }
    // These two are for after a descent that did.
    [[nodiscard]] const std::vector<double>& noise() const { return m_noise; }
    [[nodiscard]] std::optional<Evidence> evidence() const;

private:
    [[nodiscard]] std::vector<double> whitened(const Columns& series) const;
    [[nodiscard]] double cost_of(const Trial& trial) const;
    [[nodiscard]] double natural_size(std::size_t which) const;
    [[nodiscard]] double size_of(std::size_t which) const;
    [[nodiscard]] Interval nudge_limits(std::size_t which) const;
    [[nodiscard]] std::optional<Columns> difference(std::size_t which, double change) const;
    std::optional<Columns> slope_by(std::size_t which);
    [[nodiscard]] std::vector<double> values_after(std::span<const double> steps) const;
    bool linearise(DenseJacobian& jacobian);

    const TrialSolver& m_trials;
    const Problem& m_problem;
    const std::vector<int>& m_numbers;
    Trial m_best;
    // These four are by number.
    std::vector<bool> m_by_factors;
    std::vector<double> m_nudges;
    std::vector<double> m_units; // the change whose effect is one deviation; 0 for one that its range holds back
    Columns m_effects;           // on the observations, in deviations
    std::vector<double> m_noise; // by column
};

} // namespace pinnate::inverse
