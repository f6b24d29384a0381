#pragma once

#include "problem/linearisation.hpp"

namespace pinnate {

// What a problem says outright about one field's values.
struct StatedValues {
    std::optional<Signal> signal; // of its conditions, data and guess together
    std::optional<Expr> initial;  // as a formula of coordinates and parameters
    bool observed = false;
};

// A field without any of those takes the level at which an exchange with its surroundings, or a reaction, is at rest.
std::vector<StatedValues> find_stated_values(const Problem& problem, const Domain& domain);

} // namespace pinnate
