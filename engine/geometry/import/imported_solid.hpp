#pragma once

#include "geometry/body/smooth_faces.hpp"
#include "geometry/mesh/solid/protocol.hpp"
#include "problem/shape.hpp"

namespace pinnate {

// The volumes of a file.
struct ImportedSolid {
    mesher::Part part;
    double factor = 1; // from that part's numbers to the problem's
    Bounds bounds{};
    double rounding = 0;  // of the file's numbers, as a length
    bool is_mesh = false; // so that the body has the file's own cells
    std::shared_ptr<const FacedBody> body;
    std::size_t fingerprint = 0;

    [[nodiscard]] bool is_faceted() const { return part.brep.empty(); }
    // How far its flat faces may be from where they are meant to be.
    [[nodiscard]] double slack() const;
};

struct PartFile;

// Completes a solid, and meshes it unless it has a body. Throws InputError.
std::shared_ptr<const ImportedSolid> finished(ImportedSolid solid, const PartFile& file, double scale);

// Some of its volumes, which ascend, or all if there are none.
Shape shape_of(const std::shared_ptr<const ImportedSolid>& solid, std::vector<int> volumes = {});

// Such as "(1, 2.5, 0)", in the file's own numbers.
std::string place_in_file(const Vector3& point, double scale = 1);

} // namespace pinnate
