#pragma once

#include "geometry/mesh/solid/protocol.hpp"

#include <span>

namespace pinnate {

// Triangles that bound volumes.
struct FacetedSurface {
    struct Facet {
        std::array<int, 3> corners{};       // anticlockwise, seen from in front
        std::array<int, 2> volumes{-1, -1}; // behind it and in front of it; -1 for none
        int label = 0;
    };

    std::vector<Vector3> vertices;
    std::vector<Facet> facets;
};

// Each edge of each facet, in an order that puts those with the same ends together.
struct FacetEdgeUse {
    std::array<int, 2> ends{}; // ascending
    int facet = 0;
    int corner = 0; // at which it starts

    auto operator<=>(const FacetEdgeUse&) const = default;
};

std::vector<FacetEdgeUse> edge_uses_of(std::span<const FacetedSurface::Facet> facets);

// By facet and by the corner at which an edge starts, the other facet there; -1 unless there is just one.
std::vector<std::array<int, 3>> neighbours_of(std::span<const FacetedSurface::Facet> facets);

// Merges neighbours that have the same label and lie in one plane, to within `tolerance`.
mesher::Polyhedron polyhedron_of(const FacetedSurface& surface, double tolerance);

} // namespace pinnate
