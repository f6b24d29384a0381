#include "fuzz/fuzzer.hpp"
#include "geometry/import/part.hpp"
#include "geometry/import/stl_part.hpp"

#include <cmath>
#include <map>

using namespace pinnate;

namespace {

// Random bytes seldom close a surface. After '#', each byte is a coordinate on a small lattice, where many do.
std::string on_lattice(std::string_view bytes) {
    std::string text = "solid\n";
    for (; bytes.size() >= 9; bytes.remove_prefix(9)) {
        text += "facet outer loop";
        for (std::size_t index = 0; index < 9; ++index) {
            text += (index % 3 == 0 ? " vertex " : " ") + std::to_string(bytes[index] & 7);
        }
        text += " endloop endfacet\n";
    }
    return text;
}

} // namespace

void read_input(std::string_view bytes) {
    const std::string text = bytes.starts_with('#') ? on_lattice(bytes.substr(1)) : std::string(bytes);
    const mesher::Polyhedron solid = unmeshed_stl({.name = "part.stl", .bytes = text}).part.polyhedron;
    std::map<std::array<int, 2>, int> uses;
    for (const mesher::Polyhedron::Polygon& face : solid.faces) {
        require(std::abs(dot(face.normal, face.normal) - 1) < 1e-6, "Each face has a normal.");
        require(face.volumes[0] >= 0 && face.volumes[1] < 0, "Each face has a volume behind it.");
        for (const std::vector<int>& loop : face.loops) {
            require(loop.size() >= 3, "Each loop has three corners.");
            for (std::size_t corner = 0; corner < loop.size(); ++corner) {
                ++uses[{loop[corner], loop[(corner + 1) % loop.size()]}];
            }
        }
    }
    for (const auto& [ends, count] : uses) {
        require(count == 1 && uses.contains({ends[1], ends[0]}), "Each edge is run along once each way.");
    }
}
