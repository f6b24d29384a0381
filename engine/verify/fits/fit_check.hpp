#pragma once

#include "verify/fits/size_doubts.hpp"

namespace pinnate {

// What a fit found.
struct Findings {
    std::vector<double> values;  // of every parameter
    std::vector<Expr> functions; // the unknown ones
    std::optional<Evidence> evidence;
};

struct FitAssessment {
    std::optional<Objection> objection;
    bool short_of_minimum = false; // which more training could mend
    // Each deviation includes its number's distance from the classical minimum. Nothing without evidence.
    std::optional<Uncertainty> uncertainty;
    std::string remark; // on noise that is not independent, and which the deviations allow for
};

// Judges a fit by classical forward solves with what it found, and with each number nudged. Whether a model's fields
// agree with such a solve is for Check to say.
class FitCheck {
public:
    // The problem must outlive it. `seconds` is for all assessments together. Unknown sizes need `resized`.
    FitCheck(const Problem& problem, double tolerance, double seconds, std::stop_token stop = {},
             Resizing resized = {});

    [[nodiscard]] FitAssessment assess(const Findings& findings);
    // For findings that the latest assessment had no objection to.
    [[nodiscard]] RangeSearch search_ranges(const Findings& findings);

private:
    // These throw if there is no solution.
    [[nodiscard]] Columns forward_misses(const Findings& findings, const std::vector<double>& values,
                                         double most_seconds = std::numeric_limits<double>::infinity());
    // Shortens `nudge` to the one that it took.
    [[nodiscard]] Columns slope_by(const Findings& findings, int number, double& nudge);
    [[nodiscard]] Columns central_difference(const Findings& findings, int number, double nudge);
    [[nodiscard]] MissesAt misses_elsewhere(const Findings& findings);
    [[nodiscard]] bool is_size(int number) const;
    [[nodiscard]] Uncertainty classical_uncertainty(const Findings& findings, const Columns& misses);
    void judge(const Findings& findings, FitAssessment& assessment);

    [[nodiscard]] std::optional<Objection> object_to_doubt(const Findings& findings,
                                                           const Uncertainty& uncertainty) const;
    [[nodiscard]] std::optional<Objection> object_to_steps(const Findings& findings,
                                                           const Uncertainty& uncertainty) const;
    // The series end to end, each in deviations of its column's noise.
    [[nodiscard]] std::vector<double> whitened(const Columns& series, std::span<const double> noise) const;

    const Problem& m_problem;
    double m_tolerance;
    double m_seconds_left;
    std::stop_token m_stop;
    std::vector<DataColumn> m_columns;
    std::vector<int> m_numbers;
    std::vector<int> m_sizes;
    Resizing m_resized;
    std::vector<Columns> m_slopes;         // of the misses, by number
    std::vector<Columns> m_shorter_slopes; // over a shorter nudge, for sizes alone
    double m_latest_error = 0;             // of the latest solves
    double m_step_allowance = 1;           // in deviations
    std::vector<double> m_values_at_slopes;
    Minimum m_minimum;           // the latest findings, as the classical solutions have them
    std::vector<double> m_noise; // by column, there
    double m_solve_seconds = 0;  // for all experiments, there
    std::optional<std::pair<Findings, FitAssessment>> m_latest;
};

} // namespace pinnate
