#pragma once

#include "library/building/family_mesh.hpp"

namespace pinnate {

// A mesh at home, with its layers, on which members leave most of the tolerance to the modes. Refinement ends early
// once the share `until` of the time is spent.
Mesh refine_for_family(const FamilyMesh& family, Workers& workers, double until);

} // namespace pinnate
