#pragma once

#include "verify/check.hpp"

#include <pinnate/compare.hpp>

#include <limits>
#include <stop_token>

namespace pinnate {

// The errors of a StudyRun.
struct Accuracy {
    double error = std::numeric_limits<double>::quiet_NaN();
    double relative_l2 = error;
    double absolute_error = error;
};

// What all the runs of one task are measured against.
class TaskReference {
public:
    // The plan must outlive it.
    TaskReference(Problem problem, const StudyPlan& plan, std::stop_token stop);

    [[nodiscard]] const Problem& problem() const { return m_problem; }
    // The check that may end a run. Null unless the plan's runs end at the tolerance.
    [[nodiscard]] const Check* stopping_check() const;

    // Quick, for a run's history.
    [[nodiscard]] double rough_error(const Model& model) const;
    [[nodiscard]] Accuracy accuracy(const Run& run);
    // Of a classical solution, with its own estimate of its error.
    [[nodiscard]] Accuracy accuracy(const Solution& solution, double estimate);

private:
    [[nodiscard]] Check make_check(double tolerance) const;
    [[nodiscard]] Assessment assess(const Solution& solution);
    [[nodiscard]] Accuracy from_assessment(const Assessment& assessment, const Solution& solution) const;

    Problem m_problem;
    const StudyPlan& m_plan;
    std::stop_token m_stop;
    std::optional<Check> m_check;  // none for a fit, or with no check
    std::optional<Check> m_coarse; // made if a finer one than the tolerance needs cannot tell
    Points m_points;
    Columns m_values; // the reference's, at those points
};

// A fit's distance from what is known to be true: `truth` and [exact], or else all of the problem's observations.
Accuracy fit_accuracy(const Problem& stated, const std::map<std::string, double>& truth, const Model& model,
                      const Points& guessed);

} // namespace pinnate
