#pragma once

#include <pinnate/solve.hpp>

#include <functional>

namespace pinnate {

// Solves a problem as it stands, with its limits' parameters as plain numbers.
using PlainSolver = std::function<Run(const Problem&, const SolveOptions&, const Observer&)>;

// For a problem with an infinite range: finds a number to stand for infinity, unless a setting gives it.
Run solve_to_infinity(const Problem& problem, const SolveOptions& options, const Observer& observer,
                      const std::stop_token& stop, const PlainSolver& solve);

// For a run of a problem with fields on regions: adds to its errors what the fields outside those cost.
void mind_slack(const Problem& problem, Run& run, const std::stop_token& stop);

} // namespace pinnate
