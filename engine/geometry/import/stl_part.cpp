#include "geometry/import/stl_part.hpp"

#include "geometry/import/closed_surface.hpp"
#include "geometry/import/formats.hpp"
#include "geometry/import/stl_file.hpp"
#include "geometry/mesh/solid/unit_solid.hpp"
#include "geometry/vectors.hpp"

#include <fmt/core.h>

namespace pinnate {
namespace {

// Of the largest coordinate: single precision, or seven digits, with room for a few roundings.
constexpr double stl_rounding_share = 5e-7;
// Of the part's size, however far it is from the origin.
constexpr double most_stl_rounding_share = 2e-5;
constexpr double least_stl_size = 1e-30;

ImportedSolid solid_of_triangles(std::span<const Triangle> triangles) {
    ImportedSolid solid;
    double largest = 0;
    for (const Triangle& triangle : triangles) {
        const Bounds own = bounds_of_points(triangle);
        solid.bounds = &triangle == triangles.data() ? own : bounds_of_both(solid.bounds, own);
        std::ranges::for_each(own, [&](Interval range) { largest = std::max({largest, -range.low, range.high}); });
    }
    if (longest_side(solid.bounds) < least_stl_size) {
        throw InputError("The file has no triangle with an area.");
    }
    solid.rounding = std::min(stl_rounding_share * largest, most_stl_rounding_share * longest_side(solid.bounds));
    const FacetedSurface surface = closed_surface_of(triangles, solid.rounding);
    solid.bounds = bounds_of_points(surface.vertices);
    solid.part.polyhedron = polyhedron_of(surface, solid.rounding);
    if (const std::size_t faces = solid.part.polyhedron.faces.size(); faces > most_flat_faces) {
        throw InputError(fmt::format("The triangles make {} flat faces, and the limit is {}. Export the part more "
                                     "coarsely, or as STEP.",
                                     faces, most_flat_faces));
    }
    for (const mesher::Polyhedron::Polygon& face : solid.part.polyhedron.faces) {
        if (!std::isfinite(face.normal[0]) || face.loops.empty()) {
            throw InputError("Some triangles have no area, and fold back on each other. Repair the surface.");
        }
    }
    refuse_crossings(surface, solid.rounding);
    solid.rounding *= 2; // a vertex may miss its face by that much
    return solid;
}

} // namespace

ImportedSolid unmeshed_stl(const PartFile& file) {
    const std::vector<Triangle> triangles = parse_stl(file);
    try {
        return solid_of_triangles(triangles);
    } catch (const InputError& error) {
        throw InputError(error.reason(), {file.name});
    }
}

ImportedPart read_stl(const PartFile& file) {
    ImportedSolid solid = unmeshed_stl(file);
    const double scale = solid.factor = file.scale({});
    solid.rounding *= scale;
    std::ranges::for_each(solid.bounds, [&](Interval& range) { range = {scale * range.low, scale * range.high}; });
    return {.dimensions = 3, .whole = shape_of(finished(std::move(solid), file, scale))};
}

} // namespace pinnate
