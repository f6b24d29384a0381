#pragma once

#include "geometry/import/part.hpp"

namespace pinnate {

// The readers behind import_part.
ImportedPart read_dxf(const PartFile& file);
ImportedPart read_msh(const PartFile& file);
ImportedPart read_step(const PartFile& file);
ImportedPart read_stl(const PartFile& file);

struct ElementMesh;

// For a mesh with cells in three dimensions.
ImportedPart solid_from_mesh(const ElementMesh& elements, const PartFile& file);

} // namespace pinnate
