#pragma once

#include "adapt/strategy.hpp"

namespace pinnate {

Strategy one_shot_strategy();
Strategy multi_head_strategy();
Strategy parametric_strategy();
Strategy pod_galerkin_strategy();
Strategy local_bases_strategy();

// Why the problem's members cannot be trained together, if they cannot.
std::optional<std::string> why_not_together(const Problem& problem, const StrategyOptions& options);

// Throws InputError if no parameter has a range.
void require_ranges(const Family& family, const std::string& strategy);

// A model that took no training, with its loss, and the session's word on whether it will do.
Fit judged_as_it_stands(Session& session, Model model, const std::string& activity);

} // namespace pinnate
