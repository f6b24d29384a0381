#pragma once

#include "geometry/mesh/solid/unit_solid.hpp"

namespace pinnate {

// A mesh, with what its parts were made on.
struct LabelledMesh {
    Mesh mesh;
    std::vector<int> volumes;           // by cell
    std::vector<int> patches;           // by side: the face of the model that it lies on
    std::vector<LevelSurface> surfaces; // by patch
};

// Just fine enough to follow the surfaces of a solid with these bounds.
MeshRequest rough_request(const Bounds& bounds);

// Meshes as rough as that. Both throw MeshFailure.
LabelledMesh mesh_region(const Region& region);
LabelledMesh mesh_part(const ImportedSolid& solid);

} // namespace pinnate
