#pragma once

#include "problem/linearisation.hpp"

namespace pinnate {

// A rough history of the fields at one point.
struct LumpedHistory {
    std::vector<Signal> fields;
    bool grew = false; // whether some field fed its own growth
};

// No balance of terms foresees how far an instability carries a small start, so this follows the equations with a few
// implicit steps, from the `initial` formulas of their jets where the first field starts highest. Space shows only as
// the damping of the slowest mode. Gives nothing unless each equation gives one field's highest derivative by time, or
// for a history that blows up or needs many steps.
std::optional<LumpedHistory> follow_lumped_model(const Problem& problem, const Domain& domain,
                                                 const FieldEstimates& fields, const std::map<Jet, Expr>& initial,
                                                 double longest_step);

} // namespace pinnate
