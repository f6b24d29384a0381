#pragma once

#include "methods/inverse/law_trials.hpp"
#include "verify/fits/misfit.hpp"

#include <stop_token>

namespace pinnate {

struct LawAssessment {
    std::optional<Evidence> evidence; // nothing if a classical solve failed
    std::optional<Objection> objection;
    // These two allow for all the unknowns together, and are empty without evidence.
    std::vector<double> number_deviations;
    std::vector<double> quantity_deviations;
};

// Finds the posterior of a fit's laws anew, from classical solutions alone. Each band includes the distance of the law
// that was found from the one that those prefer.
LawAssessment check_laws(const Problem& problem, const inverse::LawFit& fit, double tolerance, double seconds,
                         const std::stop_token& stop);

// One sentence on where a law is known, or nothing if the problem has none.
std::string describe_reach(std::span<const LawResult> laws);

// In the units of results.
std::vector<LawResult> as_shown(const Problem& problem, std::vector<LawResult> laws);

} // namespace pinnate
