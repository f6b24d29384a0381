#pragma once

#include "geometry/import/imported_solid.hpp"

namespace pinnate {

// All that reading an STL file takes before it is meshed. Throws InputError.
ImportedSolid unmeshed_stl(const PartFile& file);

} // namespace pinnate
