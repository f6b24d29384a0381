#pragma once

#include "geometry/body/smooth_faces.hpp"
#include "geometry/csg/region.hpp"
#include "geometry/mesh/mesher.hpp"

#include <mutex>

namespace pinnate {

// The last few are remembered. Throws InputError if the region cannot be meshed.
std::shared_ptr<const FacedBody> body_of(const Region& region);

// A domain's shape that holds a file's solid, and whose boundary is therefore known by a mesh alone. Threads may share
// it.
class MeshedShape {
public:
    explicit MeshedShape(std::shared_ptr<const FacedBody> body) : m_body(std::move(body)) {}

    [[nodiscard]] const FacedBody& body() const { return *m_body; }
    // By side of the body, whether it is on the boundary and on a node of the shape's region.
    [[nodiscard]] const std::vector<bool>& sides_on(const Region& region, int node) const;
    // As Region::normals_at.
    [[nodiscard]] std::vector<Vector3> normals_at(const Vector3& point, const Region& region, int node) const;

private:
    std::shared_ptr<const FacedBody> m_body;
    mutable std::mutex m_mutex;
    mutable std::map<int, std::vector<bool>> m_sides;
};

// Makes the geometry's region a meshed one, with tolerances as wide as its surface is in doubt. Throws InputError.
void set_meshed_shape(const Shape& shape, Geometry& geometry);

} // namespace pinnate
