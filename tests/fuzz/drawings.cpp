#include "fuzz/fuzzer.hpp"
#include "geometry/csg/extent.hpp"
#include "geometry/csg/outline.hpp"
#include "geometry/import/element_mesh.hpp"
#include "geometry/import/formats.hpp"

#include <fmt/core.h>

#include <cmath>

using namespace pinnate;

namespace {

// Random bytes seldom close a loop. After '#', each four are a corner on a small lattice: x, y, a bulge, and whether a
// polyline ends there, with its layer.
std::string on_lattice(std::string_view bytes) {
    std::string text = "0\nSECTION\n2\nENTITIES\n";
    for (std::string corners; bytes.size() >= 4; bytes.remove_prefix(4)) {
        const double bulge = (bytes[2] & 4) != 0 ? ((bytes[2] & 3) - 1.5) / 1.5 : 0;
        corners += fmt::format("10\n{}\n20\n{}\n42\n{}\n", bytes[0] & 15, bytes[1] & 15, bulge);
        if ((bytes[3] & 3) != 0) {
            text += fmt::format("0\nLWPOLYLINE\n8\nlayer{}\n70\n{}\n{}", bytes[3] & 4, bytes[3] & 1, corners);
            corners.clear();
        }
    }
    return text + "0\nENDSEC\n";
}

} // namespace

// DXF drawings and Gmsh meshes. What is accepted must be a shape.
void read_input(std::string_view bytes) {
    const bool is_mesh = bytes.starts_with('$');
    const std::string text = bytes.starts_with('#') ? on_lattice(bytes.substr(1)) : std::string(bytes);
    const PartFile file{.name = is_mesh ? "part.msh" : "part.dxf", .bytes = text};
    if (is_mesh && !parse_msh(file).elements[3].empty()) {
        return;
    }
    const ImportedPart part = is_mesh ? read_msh(file) : read_dxf(file);
    Bounds box{};
    Vector3 tolerance{};
    for (const std::size_t axis : {0, 1}) {
        const auto [low, high] = extent_of(part.whole, axis, 2);
        box.at(axis) = {low->value, high->value};
        tolerance.at(axis) = 1e-10 * box.at(axis).length();
        require(std::isfinite(box.at(axis).length()) && box.at(axis).length() >= 0, "A part has bounds.");
    }
    find_corners(trace_outline(Region(part.whole, box, tolerance, {})), tolerance);
    for (const NamedSide& side : part.sides) {
        for (const Shape& piece : side.pieces) {
            require(piece.sizes.size() >= 6 || piece.kind == Shape::Kind::Ellipse, "A side's piece has two ends.");
        }
    }
}
