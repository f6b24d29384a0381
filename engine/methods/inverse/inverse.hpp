#pragma once

#include "analysis/fitting.hpp"
#include "methods/inverse/plan.hpp"

namespace pinnate {

namespace inverse {
struct LawFit;
} // namespace inverse

struct InverseFit {
    // A model with pieces for each experiment in turn, and the loss of its equations and conditions alone.
    Fit fit;
    std::optional<Evidence> evidence;            // nothing if there was no time for it, or nothing to show the noise
    Columns alternatives;                        // other values of the parameters that fit as well
    std::vector<Model> solutions;                // each experiment's own, if the fields were solved forward
    std::shared_ptr<const inverse::LawFit> laws; // null if the problem has none
};

// Whether an independent check finds that more training would move the unknowns. It may keep a fit from ending, and
// reaches training in no other way.
using MinimumJudge = std::function<bool(const InverseFit&)>;

// The least-squares fit to the session's observations, with its equations and conditions as constraints.
// `limits` are those that made the session.
InverseFit fit_observations(Session& session, const SessionOptions& limits, const FitPlan& plan,
                            const MinimumJudge& can_improve);

} // namespace pinnate
