#pragma once

#include "geometry/body/body.hpp"

namespace pinnate {

struct LabelledMesh;

// A body whose boundary is divided into faces.
struct FacedBody : Body {
    // A face is a connected stretch of one surface. If the solid `is_faceted`, flat pieces that meet at a slight angle
    // are one face too. So are any facets that do, if the mesh has no surfaces.
    FacedBody(LabelledMesh labelled, bool is_faceted, double rounding);

    std::vector<int> faces;          // by side, counted from 0; -1 for an inner one
    std::vector<Bounds> face_bounds; // by face
};

} // namespace pinnate
