#pragma once

#include <pinnate/solve.hpp>

namespace pinnate {

// A solution of a problem whose limit's parameter has some value.
struct LimitAnswer {
    Problem problem;
    std::shared_ptr<const Solution> solution; // null if none was found
    std::vector<double> parameters;           // with the unknowns as found
    std::vector<UnknownResult> unknowns;
};

// How an answer changes with that parameter.
struct LimitShift {
    double fields = 0;              // as from distance_nearby()
    std::vector<double> quantities; // in their own units
    std::vector<double> allowed;    // for each of those
    double unknowns_excess = 0;     // over what is allowed, for the worst
    double excess = 0;              // likewise, for the worst of all
};

// The relative distance of `other` in the worst field. Along infinite ranges, it is the worst in nested windows, each
// against the largest variation within it, so that what happens nearby is not lost in a long tail or beside growth.
double distance_nearby(const Problem& problem, const Solution& own, const Solution& other);

// On the domain of `own`.
LimitShift shift_between(const LimitAnswer& own, const LimitAnswer& other, double tolerance);

// Adds `factor` times the shift to the errors, and takes back a verdict that they no longer support. `cause` starts a
// sentence, as in "Cutting the domain off at 16".
void add_limit_error(Run& run, const LimitShift& shift, double factor, const std::string& cause);

} // namespace pinnate
