#pragma once

#include "train/trainer.hpp"

namespace pinnate::inverse {

// Solves a forward problem by local networks, to `tolerance`, and charges the session for it. Nothing if that leaves an
// error above the session's own tolerance, or if a step has led to values that make no problem.
std::optional<Fit> solve_on_mesh(Session& session, Problem forward, double tolerance);

// Solves a forward problem by whichever method suits it, with this share of what is left, and charges the session for
// it. [training] is for the answer, and is passed over. The result has an error only if it has converged or knows one.
Fit solve_aside(Session& session, Problem forward, double tolerance, double share);

// Of the session's tolerance, for each forward solve at most: differences of them must still mean something.
inline constexpr double forward_share = 0.2;

} // namespace pinnate::inverse
