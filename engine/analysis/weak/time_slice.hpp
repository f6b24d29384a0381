#pragma once

#include "analysis/problem_analysis.hpp"

namespace pinnate {

// Rewrites a transient problem's formulas for space alone. The space coordinates keep their order, time becomes one
// more parameter, and a field's k-th derivative in time is that field at the site k.
class TimeSlice {
public:
    explicit TimeSlice(const Problem& problem);

    // Of the slices' problem: the parameter that is time.
    [[nodiscard]] int time_parameter() const { return m_parameter; }
    // Derivatives in time are carried out, and the others stay as written. Throws NoWeakForm.
    [[nodiscard]] Expr sliced(const Expr& formula) const;
    // The inverse, for expanded formulas.
    [[nodiscard]] Expr restored(const Expr& formula) const;
    // Throws NoWeakForm if its place changes in time.
    [[nodiscard]] Constraint sliced(Constraint constraint) const;
    // The equations and the conditions that are not initial, at some time in the middle. Throws NoWeakForm.
    [[nodiscard]] ProblemAnalysis sliced(const ProblemAnalysis& analysis) const;

    [[nodiscard]] bool is_at_one_time(const Place& place) const;
    // Whether a formula that is not sliced holds time itself.
    [[nodiscard]] bool holds_time(const Expr& formula) const;

private:
    [[nodiscard]] int axis_of(int coordinate) const { return coordinate - (coordinate > m_time ? 1 : 0); }
    [[nodiscard]] Place sliced(Place place) const;

    int m_time;
    int m_parameter;
};

} // namespace pinnate
