#pragma once

#include "library/reduced/reduced_system.hpp"

namespace pinnate {

// The coefficients through time, cubic between each two states. A steady member has one.
struct ReducedPath {
    std::vector<ReducedState> states; // two have the time at which the data jump

    // At such a time, the earlier.
    void read(double time, ReducedState& state) const;
};

// One implicit step, within a stretch of time in which the data are smooth. Nothing if Newton's method fails.
std::optional<ReducedState> reduced_step(ReducedSystem& system, const ReducedState& start, double end,
                                         Interval stretch);

// Where a stretch begins, the rates of first order are not known. These are those of a parabola to the next state.
void set_first_rates(ReducedState& first, const ReducedState& next);

// Through the basis's steps, for the member that the system is set to. False if one fails.
[[nodiscard]] bool step_through(ReducedSystem& system, const ReducedBasis& basis, ReducedPath& path);

} // namespace pinnate
