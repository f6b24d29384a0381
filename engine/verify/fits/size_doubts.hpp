#pragma once

#include "verify/fits/misfit.hpp"
#include "verify/fits/range_search.hpp"
#include "verify/fits/uncertainty.hpp"

namespace pinnate {

// The problem with its unknown sizes at these values of the parameters. Throws InputError if they make no shape.
using Resizing = std::function<Problem(const Problem&, std::span<const double> values)>;

// How well the classical solves behind a minimum are known. Each size's slope is a difference between two meshes.
struct SolveErrors {
    double tolerance = 0;
    double solution = 0;        // relative
    std::vector<double> slopes; // by number, the length of the error in its effect; 0 for one that is no size
};

// Widens the deviations by the solves' errors, and takes them from numbers that only seem to be determined.
void allow_for_sizes(const Problem& problem, const Minimum& found, const SolveErrors& errors, const MissesAt& misses_at,
                     Uncertainty& uncertainty);

// Objects if observations lie outside the shape that was found, by more than its deviations explain.
std::optional<Objection> object_to_strays(const Problem& problem, const Resizing& resized, const Minimum& found,
                                          const Uncertainty& uncertainty, double tolerance);

} // namespace pinnate
