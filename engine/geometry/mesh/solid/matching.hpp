#pragma once

#include "geometry/mesh/solid/unit_solid.hpp"

namespace pinnate {

std::vector<Face> all_faces(const UnitSolid& solid, std::span<const Face> dividers);

// The face on whose surface the marks lie. Throws MeshMishap if there is none.
std::size_t match_face(const UnitSolid& solid, std::span<const Face> faces, const mesher::SurfaceMarks& marks);

// Takes the mesher's tetrahedra back to the domain, with each vertex exactly on its surfaces: those of the solid and
// of the dividers. Each patch has an entry of its own in `surfaces`.
StraightMesh match_surfaces(const mesher::Tetrahedra& tetrahedra, const UnitSolid& solid,
                            std::span<const Face> dividers);

// The same where the surfaces are known only by the mesher's grids.
StraightMesh follow_grids(const mesher::Tetrahedra& tetrahedra, const UnitFrame& frame);

// OpenCASCADE can go wrong without a word. Throws MeshMishap unless the mesh has the solid's boundary.
void check_boundary(const Mesh& mesh, const UnitSolid& solid);

} // namespace pinnate
