#pragma once

#include "study/design/evaluator.hpp"

#include <deque>

namespace pinnate::design {

// What one search seeks.
struct Aim {
    std::size_t column = 0;
    bool maximise = false;
    std::vector<DesignLimit> limits;
    std::size_t needed = 0; // another column, without whose value a design does not count
};

// A design that the search has been to.
struct Visit {
    std::vector<double> place; // along each range, from 0 to 1 in its scale
    Answer answer;
    Row row;                 // with the correction
    std::vector<Row> slopes; // along each range; empty until they are needed
};

// Finds the best designs in the parameters' ranges. Every search may start from all that earlier ones have visited.
class Search {
public:
    explicit Search(Evaluator& evaluator);

    // Visits the problem's own design and an even sample, which it returns. It sets the columns' scales.
    Columns explore();

    // The best design found from a few starts that lie apart, or else the one that comes nearest to the limits.
    // Nothing if no design has values.
    std::optional<Visit> best(const Aim& aim, std::size_t starts);
    // Among the designs that have been visited.
    std::optional<Row> best_so_far(const Aim& aim);
    // As many as can be afforded.
    [[nodiscard]] std::size_t usual_starts() const;

    // For each limit that no design meets even without the others, sets the value that comes nearest.
    void try_each_alone(std::vector<DesignLimit>& limits);

    // How much a column varies over the sample, in its own units. It is never 0.
    [[nodiscard]] double spread(std::size_t column) const { return m_spreads[column]; }

    // Shifts every answer so that this design has these quantities. With `forget`, answers have changed.
    void correct(const Visit& design, std::span<const double> quantities, bool forget);

private:
    class Descent;

    Visit& visit(std::span<const double> place);
    Visit& keep(Answer answer);
    [[nodiscard]] Row corrected_row(const Answer& answer) const;
    const std::vector<Row>& slopes_at(Visit& design);

    // In units of the spreads: 0 if the limits are met, and infinite if a value is missing.
    [[nodiscard]] double violation(const Row& row, std::span<const DesignLimit> limits) const;
    // Those that have values, from the best to the worst.
    std::vector<Visit*> ranked(const Aim& aim);
    std::vector<Visit*> choose_starts(const Aim& aim, std::size_t count);
    void descend(const Aim& aim, Visit& start, bool to_limits);
    void restore(const Aim& aim, Visit& from);

    Evaluator& m_evaluator;
    const Plan& m_plan;
    bool m_is_quick;
    std::deque<Visit> m_visits;
    std::map<std::vector<double>, Visit*> m_by_values;
    std::vector<double> m_spreads;
    std::vector<double> m_correction; // by quantity
};

} // namespace pinnate::design
