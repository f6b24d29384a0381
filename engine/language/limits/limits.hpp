#pragma once

#include "language/reading/draft.hpp"

// Steps of reading for infinite ranges and for fields on regions. analysis/limits.hpp says how they are solved.
namespace pinnate {

// Adds the parameters that say how near the limit is, if the file needs any. Before the unknowns are declared.
void declare_limits(Draft& draft);

// Moves the number that stands for infinity well beyond a position, if that coordinate has it and no setting fixes it.
void reach_beyond(Draft& draft, int coordinate, const Expr& position);
// The same for the ends of all ranges, before they are read; and for the shape, before conditions are.
void reach_beyond_ends(Draft& draft);
void reach_beyond_shape(Draft& draft);
// Once all is read.
void settle_reach(Draft& draft);

// "v" of "v where x < 1".
std::string field_name_in(const Entry& entry);
void read_field_regions(Draft& draft);
// Once equations and conditions are read, and before those that hold elsewhere are placed, makes them hold on the whole
// domain.
void restate_on_whole_domain(Draft& draft);
// The part of a place in which the formula's fields live. Throws InputError if that leaves a doubt.
Place within_regions(const Draft& draft, const Expr& formula, Place place);
void examine_regions(Draft& draft);

} // namespace pinnate
