#pragma once

#include "problem/problem.hpp"

// A problem with an infinite range, or with a field on a region, is solved as a near neighbour of itself: cut off far
// away, or with the field carried on faintly outside. A parameter that the reader adds says how near.
namespace pinnate {

std::optional<int> limit_parameter(const Problem& problem, Parameter::Limit limit);

// The largest magnitude of a finite end of an infinite range, or 0.
double finite_end(const Problem& problem);

// How far from 0 anything happens along the infinite ranges: their finite ends, shapes, places, data, and the centres
// and steps of formulas.
double farthest_landmark(const Problem& problem);

// The formula, with no value where it reads a field outside its region.
Expr confined_to_regions(const Problem& problem, const Expr& formula);

// Whether each point lies in the field's region. Empty for a field on the whole domain.
std::vector<bool> in_region(const Problem& problem, int field, const Points& points);

// Sets the values that are not `inside` to the weighted mean of the others, where they add nothing to a variation.
void level_outside(const std::vector<bool>& inside, std::span<const double> weights, std::vector<double>& values);

} // namespace pinnate
