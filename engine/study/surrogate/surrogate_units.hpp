#pragma once

#include "export/surrogate/surrogate.hpp"

#include <pinnate/problem.hpp>

namespace pinnate {

// Restates the positions, the fields and the time in the family's units, and names all units in the metadata. The
// parameters and quantities are in theirs already.
void convert_units(Surrogate& surrogate, const Problem& family);

} // namespace pinnate
