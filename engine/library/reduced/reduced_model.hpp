#pragma once

#include "library/reduced/reduced_stepping.hpp"

namespace pinnate {

// The local networks that these coefficients give on a member's mesh. `variations` are by field.
Model reduced_model(const ReducedForm& reduced, Mesh mesh, std::span<const double> parameters, const ReducedPath& path,
                    std::span<const double> variations);

} // namespace pinnate
