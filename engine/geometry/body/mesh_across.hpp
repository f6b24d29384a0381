#pragma once

#include "geometry/domain.hpp"
#include "geometry/mesh/mesh.hpp"

#include <mutex>

namespace pinnate {

struct RuleMesh {
    std::shared_ptr<const Mesh> mesh; // null if none could be made
    double error = 0;                 // relative, of a volume or an area, from how far curved cells miss their surfaces
};

// The meshes that a domain has made for its integrals, which ask for the same ones again and again.
struct MeshesAcross {
    struct Entry {
        std::vector<Expr> levels;
        bool on_boundary = false;
        int fineness = 0;
        RuleMesh made;
    };

    std::mutex mutex;
    std::vector<Entry> entries;
};

// A rough mesh of a domain whose cells, or just whose facets on the boundary, do not cross the zeros of levels.
// Those hold coordinates of space alone. Its error is within `accuracy` if that can be afforded. Throws MeshFailure.
RuleMesh mesh_across(const Domain& domain, const std::vector<Expr>& levels, bool on_boundary, double accuracy);

} // namespace pinnate
