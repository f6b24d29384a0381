#pragma once

#include "train/loss/loss.hpp"

// Finding the sizes of unknown numbers, with the fields held fixed.
namespace pinnate::inverse {

// The model's parameters, with each of `numbers` moved by powers of ten to about where the loss is least.
std::vector<double> scan_magnitudes(const Problem& problem, const Model& model, const Terms& terms,
                                    std::span<const int> numbers);

// For each of `numbers`, the change that moves the residuals by 1; or if none does, its value.
std::vector<double> natural_sizes(const Model& model, const Terms& terms, std::span<const int> numbers);

// A residual with one of `numbers` in every term, such as m*y_tt + k*y, could be made to vanish by shrinking them all.
// This divides it by their joint size, against the present one.
void prevent_collapse(Loss& loss, const Problem& problem, std::span<const int> numbers,
                      std::span<const double> natural);

// Whether an equation or a condition divides by the number, which so can neither reach zero nor cross it.
bool is_divisor(const Problem& problem, int number);

// Whether zero or a change of sign would spoil the problem, as for a conductivity or a film coefficient.
bool moves_by_factors(const Problem& problem, int number);

// Whether the equations are linear in the number.
bool is_plain_coefficient(const Problem& problem, int number);

// In time, nothing can be solved with the other sign of a plain diffusivity or the like.
bool cannot_change_sign(const Problem& problem, int number);

// `values`, with each unknown number that has a range at the `start`th of a sequence that fills the ranges evenly.
std::vector<double> start_across_ranges(const Problem& problem, std::vector<double> values, int start);

// The sum of the unknown numbers' relative distances from their guesses, and the least difference in it that counts.
double distance_from_guesses(const Problem& problem, std::span<const double> values);
inline constexpr double clearly_nearer = 0.1;

// A number after a step of `change`, within its range. By factors, it keeps its sign and changes at most tenfold.
double number_after(const Parameter& number, double value, double change, bool by_factors);

// Whether one of a term's residuals depends on unknowns where the term holds, other than by a single factor.
bool tells_of_unknowns(const Problem& problem, const TermRecipe& term, const Expr& residual);

} // namespace pinnate::inverse
