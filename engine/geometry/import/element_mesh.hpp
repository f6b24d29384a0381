#pragma once

#include "geometry/import/part.hpp"

#include <array>

namespace pinnate {

// A mesh as a file lists it.
struct ElementMesh {
    enum class Kind { Line, Triangle, Quadrangle, Tetrahedron, Hexahedron, Prism, Pyramid };

    struct Element {
        Kind kind = Kind::Line;
        int order = 1;          // 1 or 2
        std::vector<int> nodes; // in Gmsh's order: corners, then the middles of edges
        int entity = 0;         // the curve, surface or volume that it was made on; 0 if that is not known
        std::size_t number = 0; // in the file, for messages
    };

    struct Group {
        int dimension = 0;
        std::string name; // one that has none in the file is called after its number: curve7, surface7 or volume7
        std::vector<int> elements; // among those of its dimension
    };

    std::vector<std::array<double, 3>> nodes;     // scaled
    std::array<std::vector<Element>, 4> elements; // by dimension, each once; none for points
    std::vector<Group> groups;
};

// Gmsh's formats 2.2 and 4.1, as text or binary. Throws InputError.
ElementMesh parse_msh(const PartFile& file);

} // namespace pinnate
