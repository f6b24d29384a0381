#pragma once

#include "galerkin/stepping/allowances.hpp"
#include "galerkin/stepping/trajectory.hpp"

namespace pinnate::galerkin {

// Is shown the solution so far, now and then. Making that has a cost, so it is given the means.
using Watcher = std::function<void(const std::function<Trajectory()>& so_far)>;

// One pass from the start to the end, on meshes that are refined from `first` where the fields are rough at the time.
// Throws Failure and NoWeakForm.
Trajectory march(const TransientForm& form, const Mesh& first, const Resolution& resolution, const Control& control,
                 const Watcher& watcher = {});

// A wave's errors of phase add up, and fall fastest with the degree, unless a table's kinks lie within every cell.
bool is_smooth_wave(const TransientForm& form);

} // namespace pinnate::galerkin
