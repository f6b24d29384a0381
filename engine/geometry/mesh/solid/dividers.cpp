#include "geometry/mesh/solid/dividers.hpp"

#include "expression/calculus.hpp"
#include "expression/tape.hpp"
#include "geometry/geometry.hpp"
#include "geometry/mesh/solid/matching.hpp"
#include "geometry/mesh/solid/quadric_fit.hpp"
#include "problem/roots.hpp"
#include "problem/switches.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

namespace pinnate {
namespace {

// A level's zeros are sought along this many lines parallel to each axis.
constexpr int zero_search_lines = 200;
// OpenCASCADE's time grows faster than their number.
constexpr std::size_t most_dividers = 200;

// Points of the surface, with the level's gradient for their `across`.
std::vector<SurfaceProbe> sample_zeros(const Expr& level, const Box& whole) {
    const std::optional<Box> box = narrow_to_zeros(level, whole, {});
    if (!box) {
        return {};
    }
    Random random(1);
    Points lines{.coordinates = Columns(3)};
    for (int i = 0; i < 3 * zero_search_lines; ++i) {
        lines.coordinates[i % 3].push_back(uniform(random, (*box)[i % 3].low, (*box)[i % 3].high));
    }
    const std::array slopes{partial(level, coordinate(0)), partial(level, coordinate(1)),
                            partial(level, coordinate(2))};
    const Evaluator values({&level, 1}, {});
    const Evaluator gradient(slopes, {});
    std::vector<SurfaceProbe> zeros;
    for (const int axis : coordinates_in(level)) {
        const Points found = find_crossings(values, Evaluator({&slopes[axis], 1}, {}), lines, axis, (*box)[axis]);
        const Columns& at = found.coordinates;
        const Columns normals = gradient.run(found);
        for (std::size_t i = 0; i < found.size(); ++i) {
            zeros.push_back({{at[0][i], at[1][i], at[2][i]}, {normals[0][i], normals[1][i], normals[2][i]}});
        }
    }
    return zeros;
}

Face in_domain(const Face& face, const UnitSolid& solid) {
    Face scaled{.centre = solid.from_unit(face.centre)};
    for (int row = 0; row < 3; ++row) {
        scaled.slope[row] = face.slope[row] * solid.factors()[row];
        for (int column = 0; column < 3; ++column) {
            scaled.quadric[row][column] = face.quadric[row][column] * solid.factors()[row] * solid.factors()[column];
        }
    }
    scaled.slope = face.flat() ? unit(scaled.slope) : Vector3{};
    return scaled;
}

bool is_same_divider(const mesher::Divider& one, const mesher::Divider& other) {
    const auto near = [](const Vector3& a, const Vector3& b, double size) {
        return std::sqrt(dot(step(a, -1, b), step(a, -1, b))) <= same_surface_gap * size;
    };
    const Face a = face_of(one);
    const Face b = face_of(other);
    const auto rows_near = [&](const Vector3& row, const Vector3& its) {
        return near(row, its, a.flat() ? 0 : std::pow(one.radii[0], -3));
    };
    return near(a.centre, b.centre, 1) && (near(a.slope, b.slope, 1) || near(a.slope, step({}, -1, b.slope), 1)) &&
           std::ranges::equal(a.quadric, b.quadric, rows_near);
}

} // namespace

Dividers::Dividers(const Domain& domain, const UnitSolid& solid, const MeshRequest& request)
    : m_domain(domain), m_solid(solid), m_request(request),
      m_box(solid.region().bounds().begin(), solid.region().bounds().end()) {
    for (int axis = 0; axis < 3; ++axis) {
        m_tolerance += geometric_tolerance_of(domain.geometry().bounds_of(domain.box())[axis]) * solid.factors()[axis];
    }
    for (const bool is_cut : {false, true}) {
        for (const Expr& level :
             smooth_branches(is_cut ? request.cuts : request.interfaces, domain.geometry().parameters)) {
            if (request.stop.stop_requested()) {
                throw MeshFailure("meshing was stopped");
            }
            add_branch(level, is_cut);
        }
    }
}

bool Dividers::is_inside(const SurfaceProbe& probe) const {
    return std::ranges::all_of(m_solid.straddle(probe.point, probe.across),
                               [&](const Vector3& side) { return m_solid.region().holds(side); });
}

void Dividers::add_planes(const Expr& level, int axis, bool is_cut) {
    for (const Expr& root : find_roots(level, axis, m_box, {})) {
        Face face{.centre = m_solid.from_unit({})};
        face.centre[axis] = value_of(root, {});
        face.slope[axis] = 1;
        const double inset = std::min(face.centre[axis] - m_box[axis].low, m_box[axis].high - face.centre[axis]);
        if (inset * m_solid.factors()[axis] > same_surface_gap) {
            add({m_solid.to_unit(face.centre), {face.slope}}, face, is_cut);
        }
    }
}

void Dividers::add_inlay(const RegionDistance& region) {
    // A union merges a file's volumes, and any other operation keeps them apart.
    const Region& own = m_solid.region();
    bool is_followed = false;
    for (int node = 0; node <= own.whole().node; ++node) {
        const Region::Part& part = own.part(node);
        if (part.kind == Shape::Kind::Union) {
            is_followed = false;
            break;
        }
        is_followed = is_followed || (part.kind == Shape::Kind::Solid &&
                                      part.primitive->solid()->fingerprint == region.solid().fingerprint);
    }
    const auto is_same = [&](const RegionDistance* known) { return known->hash() == region.hash(); };
    if (!is_followed && std::ranges::none_of(m_inlays, is_same)) {
        m_inlays.push_back(&region);
    }
}

void Dividers::add_branch(const Expr& level, bool is_cut) {
    if (const std::vector<const RegionDistance*> regions = regions_in({&level, 1}); !regions.empty()) {
        std::ranges::for_each(regions, [this](const RegionDistance* region) { add_inlay(*region); });
        return;
    }
    if (const std::vector<int> axes = coordinates_in(level); axes.size() == 1) {
        add_planes(level, axes.front(), is_cut);
        return;
    }
    const std::vector<SurfaceProbe> zeros = sample_zeros(level, m_box);
    std::vector<Vector3> points;
    std::vector<SurfaceProbe> inside;
    for (const SurfaceProbe& zero : zeros) {
        points.push_back(m_solid.to_unit(zero.point));
        if (is_inside(zero)) {
            inside.push_back(probe_across(zero.point, zero.across, m_solid.region().geometric_tolerance()));
        }
    }
    const auto holds_zeros = [&](const Face& face) {
        return std::ranges::all_of(
            zeros, [&](const SurfaceProbe& zero) { return m_solid.gap(face, zero.point) < same_surface_gap; });
    };
    if (inside.empty() && std::ranges::any_of(m_solid.region().faces(), holds_zeros)) {
        return;
    }
    const std::vector<mesher::Divider> fitted = fit_dividers(points, m_tolerance);
    for (const mesher::Divider& divider : fitted) {
        add(divider, in_domain(face_of(divider), m_solid), is_cut);
    }
    if (!fitted.empty() || inside.empty()) {
        return;
    }
    const std::vector<bool> jumps = jumps_at(inside, m_request.materials, m_domain);
    if (const auto jump = std::ranges::find(jumps, true); is_cut || jump != jumps.end()) {
        const auto [x, y, z] = inside[is_cut ? 0 : jump - jumps.begin()].point;
        throw MeshFailure(
            fmt::format("{} changes across a surface through ({:.4g}, {:.4g}, {:.4g}) that is not a plane, "
                        "a sphere, an ellipsoid or a cylinder",
                        is_cut ? "a condition" : "a material", x, y, z));
    }
}

void Dividers::add(const mesher::Divider& divider, const Face& face, bool is_cut) {
    for (std::size_t known = 0; known < m_dividers.size(); ++known) {
        if (is_same_divider(m_dividers[known], divider)) {
            m_cuts[known] = m_cuts[known] || is_cut;
            return;
        }
    }
    if (m_dividers.size() == most_dividers) {
        throw MeshFailure(
            fmt::format("its materials and conditions change across more than {} surfaces", most_dividers));
    }
    m_dividers.push_back(divider);
    m_faces.push_back(face);
    m_faces.back().bounds = m_solid.region().bounds();
    m_cuts.push_back(is_cut);
}

mesher::Imprints::Keep Dividers::keep_of(const mesher::InnerFace& inner) const {
    const auto holds_it = [&](const Face& face) { return m_solid.gap(face, inner.marks) < same_surface_gap; };
    if (!(m_inlays.empty() && m_solid.region().solids().empty()) && std::ranges::none_of(m_faces, holds_it)) {
        return mesher::Imprints::Keep::Nothing; // it parts two volumes of a file, and the solid has it already
    }
    const std::size_t index = match_face(m_solid, m_faces, inner.marks);
    const LevelSurface surface = surface_of(m_faces[index]);
    std::vector<SurfaceProbe> probes;
    for (const Vector3& sample : inner.samples) {
        const Vector3 point = nearest_on(std::array{&surface}, m_solid.from_unit(sample), m_solid.shortest_unit());
        probes.push_back(probe_across(point, m_faces[index].gradient(point), m_solid.region().geometric_tolerance()));
    }
    const std::vector<bool> jumps = jumps_at(probes, m_request.materials, m_domain);
    if (probes.empty() || std::ranges::count(jumps, true) > 0) {
        return mesher::Imprints::Keep::Face;
    }
    return m_cuts[index] ? mesher::Imprints::Keep::Trace : mesher::Imprints::Keep::Nothing;
}

} // namespace pinnate
