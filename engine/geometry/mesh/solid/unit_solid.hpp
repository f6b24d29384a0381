#pragma once

#include "geometry/csg/region.hpp"
#include "geometry/mesh/mesher.hpp"
#include "geometry/mesh/solid/protocol.hpp"

#include <algorithm>

namespace pinnate {

// In the unit cube: OpenCASCADE cannot tell surfaces apart that are closer.
inline constexpr double same_surface_gap = 1e-7;
// Of a file's facets, once those in one plane are merged. Each corner becomes a vertex of the mesh.
inline constexpr std::size_t most_flat_faces = 10'000;

// Stretches, moves and scales a box into the unit cube about the origin, since OpenCASCADE's tolerances are absolute.
class UnitFrame {
public:
    UnitFrame(const Bounds& bounds, const Vector3& stretch);

    // The stretched length that becomes 1.
    [[nodiscard]] double scale() const { return m_scale; }
    // What a length along each coordinate is multiplied by.
    [[nodiscard]] const Vector3& factors() const { return m_factors; }
    // The shortest length in the domain that becomes 1.
    [[nodiscard]] double shortest_unit() const { return 1 / std::ranges::max(m_factors); }
    [[nodiscard]] Vector3 to_unit(const Vector3& point) const;
    [[nodiscard]] Vector3 from_unit(const Vector3& point) const;
    // The frame must not stretch. Throws MeshFailure for a file that cannot be meshed afresh.
    [[nodiscard]] mesher::PlacedPart placed(const ImportedSolid& solid, const std::vector<int>& volumes) const;

private:
    Vector3 m_centre{};
    Vector3 m_factors{};
    double m_scale = 0;
};

// A domain's solid, and the same in the unit cube.
class UnitSolid : public UnitFrame {
public:
    UnitSolid(Region region, const Vector3& stretch);
    UnitSolid(const Domain& domain, const Vector3& stretch);

    [[nodiscard]] const Region& region() const { return m_region; }
    // About how far a point of the domain is from a face's surface, in the unit cube.
    [[nodiscard]] double gap(const Face& face, const Vector3& point) const;
    // The same for the farthest of the marks.
    [[nodiscard]] double gap(const Face& face, const mesher::SurfaceMarks& marks) const;
    // To either side of a surface, by a little more than OpenCASCADE can tell apart. The first is behind it.
    [[nodiscard]] Straddle straddle(const Vector3& point, const Vector3& normal) const;

    // The file that is all of the solid, if there is one.
    [[nodiscard]] const ImportedSolid* sole_file() const;
    [[nodiscard]] mesher::Construction construction() const;

private:
    [[nodiscard]] Vector3 unit_gradient(const Vector3& gradient) const;
    void add_steps(int node, mesher::Construction& construction) const;
    [[nodiscard]] std::vector<int> operands_of(const Region::Part& part) const;
    void add_united(int node, std::vector<int>& nodes) const;

    Region m_region;
};

} // namespace pinnate
