#pragma once

#include "geometry/body/region_distance.hpp"
#include "geometry/mesh/levels.hpp"
#include "geometry/mesh/solid/unit_solid.hpp"

namespace pinnate {

// The whole planes, ellipsoids and cylinders on which a request's interfaces and cuts lie, each once. The arguments
// must outlive it.
class Dividers {
public:
    // Throws MeshFailure for a level of any other form that matters to the solid.
    Dividers(const Domain& domain, const UnitSolid& solid, const MeshRequest& request);

    [[nodiscard]] const std::vector<mesher::Divider>& in_unit_cube() const { return m_dividers; }
    [[nodiscard]] const std::vector<Face>& faces() const { return m_faces; }
    // The regions of files that the formulas ask about, and that the solid does not follow as it is.
    [[nodiscard]] const std::vector<const RegionDistance*>& inlays() const { return m_inlays; }

    // The face where a material jumps across it, or else its trace if it is part of a cut.
    [[nodiscard]] mesher::Imprints::Keep keep_of(const mesher::InnerFace& inner) const;

private:
    void add_branch(const Expr& level, bool is_cut);
    void add_inlay(const RegionDistance& region);
    void add_planes(const Expr& level, int axis, bool is_cut);
    void add(const mesher::Divider& divider, const Face& face, bool is_cut);
    [[nodiscard]] bool is_inside(const SurfaceProbe& probe) const;

    const Domain& m_domain;
    const UnitSolid& m_solid;
    const MeshRequest& m_request;
    Box m_box;              // of the solid
    double m_tolerance = 0; // the geometric one, in the unit cube
    std::vector<mesher::Divider> m_dividers;
    std::vector<Face> m_faces;
    std::vector<bool> m_cuts;
    std::vector<const RegionDistance*> m_inlays;
};

} // namespace pinnate
