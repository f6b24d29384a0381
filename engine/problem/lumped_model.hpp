#pragma once

#include "problem/linearisation.hpp"

namespace pinnate {

// A rough history of the fields at one point.
struct LumpedHistory {
    std::vector<Signal> fields;
    bool grew = false; // whether some field fed its own growth
};

// No balance of terms foresees how far an instability carries a small start, so this follows equations of first order
// in time with a few implicit steps, from `start` at `point`. Space shows only as the damping of the slowest mode.
// Gives nothing for other equations, and for a history that blows up or needs many steps.
std::optional<LumpedHistory> follow_lumped_model(const Problem& problem, const Box& box, const FieldEstimates& fields,
                                                 std::span<const double> point, std::vector<double> start,
                                                 double longest_step);

} // namespace pinnate
