#pragma once

#include "methods/inverse/inverse.hpp"

namespace pinnate::inverse {

// What gives the fields for trial values of the unknown numbers.
struct ForwardModel {
    // One experiment's fields with their error, from the values of all parameters. Nothing if there is no solution.
    using Solver = std::function<std::optional<Fit>(const std::vector<double>& values)>;

    Solver solve;
    // Whether its answers are quick and smooth in the values, as a reduced basis's are.
    bool is_reduced = false;
    // The problem's parameters, with the ranges in which it answers. Empty for their own.
    std::vector<Parameter> parameters;
    // For an alternative minimum that `solve` cannot reach. May be empty.
    Solver solve_elsewhere;
};

// Fits the session's unknown numbers over forward solves, from `start`. A reduced model also starts from values across
// the ranges, as does a poor fit of sizes. Nothing if no start has a solution.
std::optional<InverseFit> fit_by_solves(Session& session, const ForwardModel& forward, std::vector<double> start);

} // namespace pinnate::inverse
