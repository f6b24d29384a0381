#pragma once

#include "model/model.hpp"

namespace pinnate {

// The same fields inside the problem's domain, and NaN outside it, where a network gives numbers that mean nothing.
// `family` are the parameters that the model reads as further inputs, and `ranges` those of all inputs. A point that
// misses the boundary by no more than rounding counts as on it.
Model confined(Model model, const Problem& problem, std::span<const int> family, const Box& ranges);

// A solid from a file has no formula, so that is confined to the box, and its mesh must tell the rest. This is how far
// outside the mesh a point of such a domain may be. Nothing for other domains.
std::optional<double> mesh_margin_of(const Problem& problem);

} // namespace pinnate
