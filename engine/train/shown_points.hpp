#pragma once

#include "train/objective.hpp"

namespace pinnate {

// Gives a term's points weights for those who watch, as a last column of factors that no formula reads.
void show_weights(Term& term, std::vector<double> weights);

// Every term's points, with weights only if every term shows some.
Points shown_points(const Terms& terms);

} // namespace pinnate
