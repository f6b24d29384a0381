#include "mesher/construction.hpp"

#include "mesher/parts.hpp"

#include <algorithm>

namespace pinnate::mesher {
namespace {

namespace occ = gmsh::model::occ;
using Kind = Construction::Kind;

// From the point of a plane or an axis that is nearest the origin, this reaches beyond the solid.
constexpr double divider_reach = 1;
// A file's numbers are rounded, so its faces meet typed ones only so closely.
constexpr double part_fuzziness = 1e-6;

void turn_about(const Entities& entities, const Vector3& point, const Vector3& axis, double angle) {
    if (angle != 0) {
        occ::rotate(entities, point[0], point[1], point[2], axis[0], axis[1], axis[2], angle);
    }
}

// Turns the z axis to `axis`, which must not point down.
void tilt_to(const Entities& entities, const Vector3& axis) {
    turn_about(entities, {}, {-axis[1], axis[0], 0}, std::atan2(std::hypot(axis[0], axis[1]), axis[2]));
}

Entities add_primitive(const Construction::Step& primitive, double seam_angle) {
    const auto [x, y, z] = primitive.from;
    const Vector3 span = step(primitive.to, -1, primitive.from);
    if (primitive.kind == Kind::Cuboid) {
        return {{3, occ::addBox(x, y, z, span[0], span[1], span[2])}};
    }
    const bool ball = primitive.kind == Kind::Ball;
    Entities added{{3, ball ? occ::addSphere(x, y, z, primitive.radius)
                            : occ::addCylinder(x, y, z, span[0], span[1], span[2], primitive.radius)}};
    // A slanting axis moves a ball's poles too.
    turn_about(added, primitive.from, ball ? Vector3{1, 2, 3} : span, seam_angle);
    return added;
}

// OpenCASCADE takes all the tools of a union or a difference at once, but no empty operand.
Entities combine(Kind kind, const Entities& object, const Entities& tools) {
    if (object.empty() || tools.empty()) {
        if (kind == Kind::Union || (kind == Kind::Difference && tools.empty())) {
            return object.empty() ? tools : object;
        }
        occ::remove(object.empty() ? tools : object, true);
        return {};
    }
    Entities result;
    std::vector<Entities> origins;
    const auto operation = kind == Kind::Union ? occ::fuse : kind == Kind::Difference ? occ::cut : occ::intersect;
    operation(object, tools, result, origins, -1, true, true);
    check_gmsh();
    std::erase_if(result, [](const Entity& entity) { return entity.first != 3; });
    return result;
}

Entities add_part(const PlacedPart& part) {
    const TopoDS_Shape shape = shape_of(part);
    Entities volumes;
    occ::importShapesNativePointer(&shape, volumes);
    return volumes;
}

// Gives the pieces of the volumes. The faces of the inlay that lie outside stay in the model, loose.
Entities with_inlay(const Entities& volumes, const Entities& inlay) {
    Entities all;
    std::vector<Entities> origins;
    occ::fragment(volumes, inlay, all, origins);
    check_gmsh();
    Entities pieces;
    for (std::size_t volume = 0; volume < volumes.size(); ++volume) {
        pieces.insert(pieces.end(), origins.at(volume).begin(), origins.at(volume).end());
    }
    std::erase_if(all, [&](const Entity& piece) { return std::ranges::count(pieces, piece) > 0; });
    occ::remove(all);
    return pieces;
}

// About the origin and the z axis.
Entity add_upright_divider(const Vector3& radii, double seam_angle) {
    const double radius = radii[0];
    if (radius == 0) {
        return {2, occ::addRectangle(-divider_reach, -divider_reach, 0, 2 * divider_reach, 2 * divider_reach)};
    }
    const bool closed = radii[2] > 0;
    const Entities body = add_primitive({.kind = closed ? Kind::Ball : Kind::Cylinder,
                                         .from = {0, 0, closed ? 0 : -divider_reach},
                                         .to = {0, 0, divider_reach},
                                         .radius = radius},
                                        seam_angle);
    // Even by 1, this would turn the exact surface into a spline.
    if (radii[1] != radius || (closed && radii[2] != radius)) {
        occ::dilate(body, 0, 0, 0, 1, radii[1] / radius, closed ? radii[2] / radius : 1);
    }
    occ::synchronize();
    Entities side;
    occ::copy({boundary_of(body.front()).front()}, side); // a cylinder's ends come after its side
    occ::remove(body, true);
    return side.front();
}

} // namespace

Entities construct(const Construction& construction) {
    gmsh::option::setNumber("Geometry.OCCUnionUnify", construction.merge_faces ? 1 : 0);
    if (!construction.parts.empty() || !construction.inlays.empty()) {
        gmsh::option::setNumber("Geometry.ToleranceBoolean", part_fuzziness);
    }
    std::vector<Entities> results;
    std::size_t parts = 0;
    for (const Construction::Step& next : construction.steps) {
        if (next.operands == 0) {
            results.push_back(next.kind == Kind::NextPart ? add_part(construction.parts.at(parts++))
                                                          : add_primitive(next, construction.seam_angle));
            continue;
        }
        Entities tools;
        for (int operand = 1; operand < next.operands; ++operand) {
            tools.insert(tools.begin(), results.back().begin(), results.back().end());
            results.pop_back();
        }
        results.back() = combine(next.kind, results.back(), tools);
    }
    if (results.back().empty()) {
        throw std::runtime_error("nothing is left of the solid");
    }
    for (const PlacedPart& inlay : construction.inlays) {
        results.back() = with_inlay(results.back(), add_part(inlay));
    }
    occ::synchronize();
    check_gmsh();
    return results.back();
}

Entity add_divider(const Divider& divider, double seam_angle) {
    const Entities face{add_upright_divider(divider.radii, seam_angle)};
    Vector3 axis = divider.axes[divider.radii[0] == 0 ? 0 : 2];
    axis = step({}, axis[2] < 0 ? -1 : 1, axis);
    // The first axis, as it lies before the tilt.
    const Vector3& first = divider.axes[0];
    const Vector3 upright = step(first, -first[2] / (1 + axis[2]), step(axis, 1, {0, 0, 1}));
    if (divider.radii[0] != divider.radii[1]) {
        turn_about(face, {}, {0, 0, 1}, std::atan2(upright[1], upright[0]));
    }
    tilt_to(face, axis);
    occ::translate(face, divider.centre[0], divider.centre[1], divider.centre[2]);
    return face.front();
}

} // namespace pinnate::mesher
