#pragma once

#include "expression/calculus.hpp"
#include "problem/problem.hpp"

#include <algorithm>

// Small questions that several steps of reading ask.
namespace pinnate {

inline bool is_fixed_by(const Place& place, int coordinate) {
    return std::ranges::count(place.fixed, coordinate, &Place::Fixed::coordinate) > 0;
}

inline bool holds_unknown_number(const Problem& problem, const Expr& formula) {
    return std::ranges::any_of(find_all({&formula, 1}, Op::Parameter),
                               [&](const Expr& leaf) { return problem.parameters[leaf->index].unknown; });
}

} // namespace pinnate
