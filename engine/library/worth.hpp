#pragma once

#include <pinnate/members.hpp>

namespace pinnate {

// Solves the member from scratch and classically, with no check, and gives each at most these seconds.
void time_rivals(Trial& trial, const Problem& member, double tolerance, double seconds, const std::stop_token& stop);

} // namespace pinnate
