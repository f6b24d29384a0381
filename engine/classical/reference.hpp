#pragma once

#include "problem/solution.hpp"

#include <stop_token>

namespace pinnate {

// A classical solution, refined until two resolutions agree.
struct Reference {
    std::shared_ptr<const Solution> solution; // null if none could be had
    double error = 0;                         // its own, estimated from the refinement, in the verdict's measure
    std::string description;                  // the method and resolution, or why there is no solution
};

// Refines until the error is under `accuracy`, or the time or the largest resolution is reached.
Reference solve_classically(const Problem& problem, double accuracy, double seconds, const std::stop_token& stop = {});

} // namespace pinnate
