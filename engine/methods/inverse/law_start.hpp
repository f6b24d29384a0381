#pragma once

#include "methods/inverse/law_trials.hpp"
#include "train/session.hpp"

// Where a fit of laws begins.
namespace pinnate::inverse {

// The worst column's root mean square, relative to its spread.
double worst_misfit(const LawTrials& trials, const Columns& misses);

// Whether one of the expansion's numbers() moves by factors, at these values.
bool is_law_factor(const Expansion& expansion, std::size_t which, std::span<const double> values);

// Slopes say little of a guess that is orders of magnitude out, so factors first move by decades, one at a time.
// Nothing if no such values have a solution.
std::optional<LawTrial> start_by_decades(const LawTrials& trials, const Expansion& expansion,
                                         std::vector<double> values);

// The range, widened to hold what was observed of the law's argument.
Interval with_observed(const Problem& problem, const Expansion::Series& law, Interval range);

// From a rough fit of the fields and all the expansion's unknowns together, which begins at `values`.
std::vector<double> values_through_data(Session& session, const Expansion& expansion, std::vector<double> values);

} // namespace pinnate::inverse
