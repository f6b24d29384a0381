#pragma once

#include "methods/inverse/posterior.hpp"

#include <pinnate/solve.hpp>

#include <functional>

// Forward solves at trial values of an expansion whose functions are laws, and what differences of those say. A fit and
// its check both work so, each with a solver of its own.
namespace pinnate::inverse {

struct LawSolve {
    std::shared_ptr<const Solution> solution;
    double error = 0;
    std::vector<double> quantities; // of the problem; may be left empty
};

// For a forward problem. Nothing if it has no solution.
using LawSolver = std::function<std::optional<LawSolve>(const Problem&)>;

struct LawTrial {
    std::vector<double> values;   // of the expanded problem's parameters
    std::vector<LawSolve> solves; // by experiment, and then at the problem's own values if those were asked for
    Columns misses;               // by series, and then the quantities at the problem's own values
    double error = 0;
};

// The values of a law's argument in a trial.
struct LawReach {
    std::vector<double> read; // at even points of wherever the problem reads the law
    Interval whole;           // of those and their extremes
    Interval observed;        // at the observations
};

// Changes of the unknowns along which to take differences. The data may fix some combinations a million times better
// than others, and a difference by one unknown would bury the weak ones in its truncation error. So these are the
// principal axes of an earlier linearisation, each no longer than it needs to be to stand clear of the solves' errors.
struct LawDirections {
    // `nudges` are the longest changes that are still small, by unknown. `error` is that of a solve.
    LawDirections(const Information& information, std::span<const double> nudges, double error);

    Columns steps;
    Columns duals; // the rows of the inverse of those
};

class LawTrials {
public:
    // Both must outlive it.
    LawTrials(const Problem& stated, const Expansion& expansion, LawSolver solver);

    // With `own`, also at the problem's own values, which may be no experiment's.
    [[nodiscard]] std::optional<LawTrial> solve(const std::vector<double>& values, bool own = false) const;
    // Of the misses, by one of the expansion's unknowns, from a difference on one side.
    [[nodiscard]] std::optional<Columns> rough_slope(const LawTrial& at, std::size_t unknown, double nudge) const;
    // By each unknown, from central differences along the directions.
    [[nodiscard]] std::optional<std::vector<Columns>> slopes(const LawTrial& at, const LawDirections& directions) const;
    // By law.
    [[nodiscard]] std::vector<LawReach> reaches(const LawTrial& trial) const;
    [[nodiscard]] const std::vector<DataColumn>& columns() const { return m_columns; }

    // `slopes` is by unknown, and `noise` by column. `systematic` is the share of the data's spread by which all misses
    // may be off together, and counts as further noise.
    [[nodiscard]] Information information(const LawTrial& trial, std::span<const Columns> slopes,
                                          std::span<const double> noise, double systematic) const;
    // The posterior's evidence, with each law's band. Its deviation is the larger of that over the range of the data,
    // and that over wherever the problem reads it.
    [[nodiscard]] Evidence evidence(const LawTrial& trial, const Posterior& posterior, const Smoothing& smoothing,
                                    double noise) const;
    // With no deviations.
    [[nodiscard]] std::vector<LawResult> laws(const LawTrial& trial) const;

private:
    [[nodiscard]] std::optional<Columns> difference(const LawTrial& at, std::span<const double> step,
                                                    bool central) const;
    [[nodiscard]] LawResult law_over(std::size_t index, const LawReach& reach, std::span<const double> values) const;

    const Problem& m_stated;
    const Expansion& m_expansion;
    LawSolver m_solver;
    std::vector<DataColumn> m_columns;
};

// Where a fit of laws ended, for its check to take up.
struct LawFit {
    std::shared_ptr<const Expansion> expansion;
    std::vector<double> values; // these two are by parameter
    std::vector<double> sizes;
    std::optional<LawDirections> directions; // if it converged
    double accuracy = 0;                     // that the forward solves were asked for
    double freedom = 0;
    std::vector<LawResult> laws;
};

} // namespace pinnate::inverse
