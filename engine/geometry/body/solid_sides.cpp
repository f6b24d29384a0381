#include "geometry/body/solid_sides.hpp"

#include "expression/tape.hpp"
#include "geometry/body/meshed_shape.hpp"
#include "geometry/csg/sides.hpp"
#include "geometry/import/imported_solid.hpp"
#include "geometry/vectors.hpp"

// A side is some facets of a body: of the whole shape's, where points pick its faces, and of a file's own for a group.
namespace pinnate {
namespace {

// In slacks: how far a point of the true surface may be from a body's.
constexpr double side_reach_slacks = 2;

struct MarkedFacets {
    std::shared_ptr<const FacedBody> body;
    std::vector<bool> marked; // by side

    [[nodiscard]] bool crossed_by(const Straddle& sides) const {
        const Vector3 across = arrow(sides[0], sides[1]);
        const auto found =
            body->nearest(step(sides[0], 0.5, across), side_reach_slacks * body->slack() + norm_of(across),
                          [this](int side) { return body->bounds(side); });
        // Another face may only end here.
        constexpr double least_cosine = 0.9;
        return found && marked[found->side] && std::abs(dot(found->normal, unit(across))) > least_cosine;
    }
};

// A point of a face, near its middle.
Vector3 middle_of_face(const FacedBody& body, int face) {
    const auto [x, y, z] = body.face_bounds[face];
    const Vector3 middle{x.middle(), y.middle(), z.middle()};
    const auto found = body.nearest(middle, INFINITY, [&](int side) { return body.faces[side] == face; });
    return found ? found->point : middle;
}

int face_near(const Vector3& point, const FacedBody& body, const NamedSide& side, const Geometry& geometry) {
    const auto is_boundary = [&](int each) {
        const MeshSide& own = body.mesh().sides[each];
        return !own.inner && !geometry.through_open_side(step(own.point, body.slack(), own.normal));
    };
    const auto nearest = body.nearest(point, INFINITY, is_boundary);
    if (!nearest) {
        throw InputError("No face of the boundary is near this point.", side.location);
    }
    const int face = body.faces[nearest->side];
    const double reach = norm_of(arrow(nearest->point, point)) +
                         std::max(body.slack(), equally_near_share * longest_side(geometry.region->bounds()));
    if (const auto rival =
            body.nearest(point, reach, [&](int each) { return is_boundary(each) && body.faces[each] != face; })) {
        refuse_ambiguous_point(side, point, middle_of_face(body, face), middle_of_face(body, body.faces[rival->side]),
                               3);
    }
    return face;
}

MarkedFacets facets_near(const NamedSide& side, std::shared_ptr<const FacedBody> body, const Geometry& geometry) {
    std::vector<bool> chosen(body->face_bounds.size());
    for (const std::vector<Expr>& near : side.near) {
        Vector3 point{};
        std::ranges::transform(near, point.begin(),
                               [&](const Expr& each) { return value_of(each, geometry.parameters); });
        chosen[face_near(point, *body, side, geometry)] = true;
    }
    std::vector<bool> marked(body->faces.size());
    std::transform(body->faces.begin(), body->faces.end(), marked.begin(),
                   [&](int face) { return face >= 0 && chosen[face]; });
    return {std::move(body), std::move(marked)};
}

} // namespace

void name_solid_sides(std::span<const NamedSide> sides, Geometry& geometry) {
    const bool picks = std::ranges::any_of(sides, [](const NamedSide& side) { return !side.near.empty(); });
    const std::shared_ptr<const FacedBody> whole = picks ? body_of(*geometry.region) : nullptr;
    for (const NamedSide& side : sides) {
        std::vector<MarkedFacets> pieces;
        if (!side.near.empty()) {
            pieces.push_back(facets_near(side, whole, geometry));
        }
        for (const Shape& piece : side.pieces) {
            pieces.push_back({piece.solid->body, std::vector<bool>(piece.solid->body->faces.size())});
            std::ranges::for_each(piece.selected, [&](int facet) { pieces.back().marked[facet] = true; });
        }
        geometry.region->add_side(side.name, [pieces = std::move(pieces)](const Straddle& straddle) {
            return std::ranges::any_of(pieces, [&](const MarkedFacets& each) { return each.crossed_by(straddle); });
        });
    }
}

} // namespace pinnate
