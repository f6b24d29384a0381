#pragma once

#include "library/building/family_mesh.hpp"

namespace pinnate {

// A mesh at home, with its layers, on which members seem to err by this share of the tolerance at most. Refinement ends
// early once the share `until` of the time is spent.
Mesh refine_for_family(const FamilyMesh& family, double error_share, Workers& workers, double until);

} // namespace pinnate
