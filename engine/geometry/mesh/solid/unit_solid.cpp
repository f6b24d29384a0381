#include "geometry/mesh/solid/unit_solid.hpp"

#include "geometry/geometry.hpp"
#include "geometry/import/imported_solid.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

namespace pinnate {
namespace {

constexpr double unit_straddle = 5 * same_surface_gap;

Region region_or_box(const Geometry& geometry) {
    if (geometry.region) {
        return *geometry.region;
    }
    const Box& box = geometry.box;
    const std::vector<double>& tolerances = geometry.geometric_tolerances;
    return {Shape{}, {box[0], box[1], box[2]}, {tolerances[0], tolerances[1], tolerances[2]}, {}};
}

} // namespace

UnitFrame::UnitFrame(const Bounds& bounds, const Vector3& stretch) {
    for (int axis = 0; axis < 3; ++axis) {
        m_centre[axis] = bounds[axis].middle();
        m_scale = std::max(m_scale, stretch[axis] * bounds[axis].length());
    }
    m_factors = step({}, 1 / m_scale, stretch);
}

Vector3 UnitFrame::to_unit(const Vector3& point) const {
    const Vector3 offset = step(point, -1, m_centre);
    return {offset[0] * m_factors[0], offset[1] * m_factors[1], offset[2] * m_factors[2]};
}

Vector3 UnitFrame::from_unit(const Vector3& point) const {
    return step(m_centre, 1, {point[0] / m_factors[0], point[1] / m_factors[1], point[2] / m_factors[2]});
}

mesher::PlacedPart UnitFrame::placed(const ImportedSolid& solid, const std::vector<int>& volumes) const {
    if (solid.is_mesh && !solid.body->mesh().shapes.empty()) {
        throw MeshFailure("a file's curved cells can only be used whole and as they are, with materials and conditions "
                          "on its own groups");
    }
    if (const std::size_t faces = solid.part.polyhedron.faces.size(); faces > most_flat_faces) {
        throw MeshFailure(fmt::format("a file's {} flat faces would have to be meshed afresh, and the limit is {}",
                                      faces, most_flat_faces));
    }
    return {solid.part, volumes, solid.factor / m_scale, to_unit({})};
}

UnitSolid::UnitSolid(Region region, const Vector3& stretch)
    : UnitFrame(region.bounds(), stretch), m_region(std::move(region)) {}

UnitSolid::UnitSolid(const Domain& domain, const Vector3& stretch)
    : UnitSolid(region_or_box(domain.geometry()), stretch) {}

Vector3 UnitSolid::unit_gradient(const Vector3& gradient) const {
    return {gradient[0] / factors()[0], gradient[1] / factors()[1], gradient[2] / factors()[2]};
}

double UnitSolid::gap(const Face& face, const Vector3& point) const {
    const Vector3 gradient = unit_gradient(face.gradient(point));
    return std::abs(face.level(point)) / std::sqrt(dot(gradient, gradient));
}

double UnitSolid::gap(const Face& face, const mesher::SurfaceMarks& marks) const {
    double farthest = 0;
    for (const Vector3& mark : marks) {
        farthest = std::max(farthest, gap(face, from_unit(mark)));
    }
    return farthest;
}

Straddle UnitSolid::straddle(const Vector3& point, const Vector3& normal) const {
    const Vector3 across = unit(unit_gradient(normal));
    const double reach = std::max(unit_straddle, m_region.geometric_tolerance()[0] * factors()[0]);
    return {from_unit(step(to_unit(point), -reach, across)), from_unit(step(to_unit(point), reach, across))};
}

const ImportedSolid* UnitSolid::sole_file() const {
    const std::vector<int> operands = operands_of(m_region.part(m_region.whole().node));
    const Region::Part& first = m_region.part(operands.front());
    const bool is_alone = operands.size() == 1 && first.kind == Shape::Kind::Solid;
    return is_alone && first.primitive->volumes().empty() ? first.primitive->solid().get() : nullptr;
}

mesher::Construction UnitSolid::construction() const {
    // A condition may hold on one named shape's share of a face.
    mesher::Construction construction{.merge_faces = !m_region.has_names()};
    add_steps(m_region.whole().node, construction);
    return construction;
}

void UnitSolid::add_united(int node, std::vector<int>& nodes) const {
    const Region::Part& part = m_region.part(node);
    if (part.kind != Shape::Kind::Union) {
        nodes.push_back(node);
        return;
    }
    for (const int each : part.parts) {
        add_united(each, nodes);
    }
}

// Each operation costs much the same whatever its operands, so chains of them are gathered into one, and those that
// change nothing are left out.
std::vector<int> UnitSolid::operands_of(const Region::Part& part) const {
    const Region::Part& first = m_region.part(part.parts.front());
    const Vector3& margin = m_region.geometric_tolerance();
    std::vector<int> operands;
    if (part.kind == Shape::Kind::Intersection) {
        const auto is_in_first = [&](int node) {
            const Bounds& own = m_region.part(node).bounds;
            return holds(first.bounds, {own[0].low, own[1].low, own[2].low}, margin) &&
                   holds(first.bounds, {own[0].high, own[1].high, own[2].high}, margin);
        };
        const bool needless = first.kind == Shape::Kind::Cuboid && is_in_first(part.parts.back());
        return {part.parts.begin() + (needless ? 1 : 0), part.parts.end()};
    }
    if (part.kind == Shape::Kind::Difference) {
        operands = first.kind == Shape::Kind::Difference ? operands_of(first) : std::vector{part.parts.front()};
    }
    for (const int node : std::span(part.parts).subspan(operands.empty() ? 0 : 1)) {
        add_united(node, operands);
    }
    return operands;
}

void UnitSolid::add_steps(int node, mesher::Construction& construction) const {
    using Made = mesher::Construction::Kind;
    const Region::Part& part = m_region.part(node);
    std::vector<mesher::Construction::Step>& steps = construction.steps;
    if (part.kind == Shape::Kind::Solid) {
        steps.push_back({.kind = Made::NextPart});
        construction.parts.push_back(placed(*part.primitive->solid(), part.primitive->volumes()));
        construction.merge_faces = false;
        return;
    }
    if (part.primitive) {
        const std::vector<double>& sizes = part.primitive->sizes();
        const Vector3 from = to_unit({sizes[0], sizes[1], sizes[2]});
        const double radius = sizes.back() / scale();
        if (part.kind == Shape::Kind::Ball) {
            steps.push_back({.kind = Made::Ball, .from = from, .radius = radius});
        } else {
            const Made kind = part.kind == Shape::Kind::Cuboid ? Made::Cuboid : Made::Cylinder;
            steps.push_back({kind, 0, from, to_unit({sizes[3], sizes[4], sizes[5]}), radius});
        }
        return;
    }
    const std::vector<int> operands = operands_of(part);
    for (const int operand : operands) {
        add_steps(operand, construction);
    }
    const Made kind = part.kind == Shape::Kind::Union        ? Made::Union
                      : part.kind == Shape::Kind::Difference ? Made::Difference
                                                             : Made::Intersection;
    if (operands.size() > 1) {
        steps.push_back({.kind = kind, .operands = static_cast<int>(operands.size())});
    }
}

} // namespace pinnate
