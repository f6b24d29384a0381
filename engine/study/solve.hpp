#pragma once

#include "verify/check.hpp"

#include <pinnate/members.hpp>

#include <stop_token>

namespace pinnate {

// The same with a check of that problem and tolerance that is already made, so that many runs share one reference.
Run solve_against(const Check& check, const Problem& problem, const SolveOptions& options, const Observer& observer,
                  const std::stop_token& stop);

// With no verdict on anything.
Assessment unchecked_answer(const Problem& problem, const MemberAnswer& answer);

// The unknown numbers at the values that the model holds, without their deviations.
std::vector<UnknownResult> unknowns_found(const Problem& problem, std::span<const double> parameters);

} // namespace pinnate
