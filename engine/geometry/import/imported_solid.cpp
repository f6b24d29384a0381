#include "geometry/import/imported_solid.hpp"

#include "geometry/import/part.hpp"
#include "geometry/mesh/solid/solid_mesh.hpp"
#include "geometry/vectors.hpp"

#include <fmt/format.h>

namespace pinnate {
namespace {

// Of a solid's size. OpenCASCADE tells nothing finer apart.
constexpr double least_rounding_share = 1e-6;
constexpr double noise_share = 1e-13;

// They may become the ranges of the coordinates. OpenCASCADE adds a margin to them, and files have noise for 0.
void tidy_bounds(ImportedSolid& solid) {
    const Bounds corners = bounds_of_points(solid.body->mesh().vertices);
    const auto tidy = [slack = solid.slack(), noise = noise_share * longest_side(corners)](double end, double corner) {
        end = std::abs(end - corner) < slack ? corner : end;
        return std::abs(end) < noise ? 0 : end;
    };
    std::ranges::transform(solid.bounds, corners, solid.bounds.begin(), [&](Interval own, Interval tight) {
        return Interval{tidy(own.low, tight.low), tidy(own.high, tight.high)};
    });
}

// No heat or force would pass between such bodies, though they look joined.
void refuse_loose_contacts(const ImportedSolid& solid, const PartFile& file, double scale) {
    for (const MeshSide& side : solid.body->mesh().sides) {
        if (!side.inner && solid.body->holds(step(side.point, solid.body->slack(), side.normal))) {
            throw InputError(fmt::format("Two bodies touch or overlap at {} without being joined. {}",
                                         place_in_file(side.point, scale),
                                         solid.is_mesh ? "Make them share their nodes, as Gmsh's Coherence does."
                                                       : "Unite them, or export the assembly as STEP."),
                             {file.name});
        }
    }
}

} // namespace

std::shared_ptr<const ImportedSolid> finished(ImportedSolid solid, const PartFile& file, double scale) {
    solid.fingerprint = std::hash<std::string_view>()(file.bytes) ^ std::hash<double>()(scale);
    if (!solid.body) {
        try {
            solid.body = std::make_shared<const FacedBody>(mesh_part(solid), solid.is_faceted(), solid.slack());
        } catch (const MeshFailure& failure) {
            throw InputError(fmt::format("The part cannot be meshed, because {}.", failure.what()), {file.name});
        }
    }
    tidy_bounds(solid);
    if (solid.is_faceted()) {
        refuse_loose_contacts(solid, file, scale);
    }
    return std::make_shared<const ImportedSolid>(std::move(solid));
}

double ImportedSolid::slack() const {
    return std::max(rounding, least_rounding_share * longest_side(bounds));
}

Shape shape_of(const std::shared_ptr<const ImportedSolid>& solid, std::vector<int> volumes) {
    Bounds bounds = solid->bounds;
    if (!volumes.empty()) {
        const Body& body = *solid->body;
        std::optional<Bounds> own;
        for (int side = 0; side < std::ssize(body.facets()); ++side) {
            if (body.bounds(side, volumes)) {
                own = bounds_of_both(own.value_or(body.facets()[side].bounds), body.facets()[side].bounds);
            }
        }
        for (int axis = 0; axis < 3 && own; ++axis) {
            bounds[axis] = {std::max(bounds[axis].low, (*own)[axis].low),
                            std::min(bounds[axis].high, (*own)[axis].high)};
        }
    }
    return {.kind = Shape::Kind::Solid,
            .sizes = {bounds[0].low, bounds[1].low, bounds[2].low, bounds[0].high, bounds[1].high, bounds[2].high},
            .solid = solid,
            .selected = std::move(volumes),
            .fingerprint = solid->fingerprint};
}

std::string place_in_file(const Vector3& point, double scale) {
    return fmt::format("({:.6g})", fmt::join(step({}, 1 / scale, point), ", "));
}

} // namespace pinnate
