#include "geometry/lifts.hpp"

#include "expression/calculus.hpp"
#include "geometry/body/meshed_shape.hpp"
#include "geometry/body/region_distance.hpp"
#include "problem/roots.hpp"

#include <algorithm>
#include <cmath>

namespace pinnate {
namespace {

// Rounding in a unit normal's components, and in the product of two.
constexpr double slice_normal_tolerance = 1e-9;

void add_normal(const Geometry& geometry, const Vector3& normal, Columns& normals) {
    normals.resize(geometry.box.size());
    for (std::vector<double>& column : normals) {
        column.push_back(0);
    }
    for (std::size_t axis = 0; axis < geometry.space.size(); ++axis) {
        normals[geometry.space[axis]].back() = normal[axis];
    }
}

// The side of the box that the cell is a full-dimensional part of, if there is one.
std::optional<Geometry::Side> side_holding(const Geometry& geometry, const Box& cell) {
    const auto is_fixed = [&](int c) { return cell[c].length() == 0; };
    const auto side = std::ranges::find_if(geometry.sides, [&](const Geometry::Side& each) {
        return is_fixed(each.coordinate) &&
               std::abs(cell[each.coordinate].low - each.value) <= geometry.geometric_tolerances[each.coordinate];
    });
    return side != geometry.sides.end() && std::ranges::count_if(geometry.space, is_fixed) == 1 ? std::optional(*side)
                                                                                                : std::nullopt;
}

// If the level is the distance to a file's region, with either sign.
const RegionDistance* plain_region_of(const Expr& level, const Geometry& geometry) {
    if (level->op == Op::Negate) {
        return plain_region_of(level->operands.front(), geometry);
    }
    const auto is_plain = [](const Expr& operand, int c) { return operand == coordinate(c); };
    const std::vector<const RegionDistance*> regions = regions_in({&level, 1});
    return level->op == Op::Lookup && level->derivative.empty() && regions.size() == 1 &&
                   std::ranges::equal(level->operands, geometry.space, is_plain)
               ? regions.front()
               : nullptr;
}

// Its facets give them far sooner than a search would. Newton's method then takes them to its level, which may lie a
// little way off.
Points crossings_of_region(const RegionDistance& region, const Geometry& geometry, const Points& lines, int c,
                           Interval range) {
    constexpr int newton_steps = 2;
    constexpr double least_slope = 0.1;
    const Body& body = *region.solid().body;
    const Body::SideTest wanted = [&](int side) { return body.bounds(side, region.volumes()); };
    const auto axis = static_cast<int>(std::ranges::find(geometry.space, c) - geometry.space.begin());
    std::vector<std::size_t> hit;
    std::vector<double> values;
    for (std::size_t i = 0; i < lines.size(); ++i) {
        for (auto [side, point, normal] : body.crossings(geometry.position(lines, i), axis, range, wanted)) {
            const double slope = region.at(point, {axis});
            for (int pass = 0; pass < newton_steps && std::abs(slope) > least_slope; ++pass) {
                point[axis] -= region.at(point, {}) / slope;
            }
            hit.push_back(i);
            values.push_back(point[axis]);
        }
    }
    Points points = lines.select(hit);
    points.coordinates[c] = std::move(values);
    return points;
}

} // namespace

Lift with_normal(int coordinate, double outward) {
    return [=](Points points, const Patch&) {
        points.normals.assign(points.coordinates.size(), std::vector<double>(points.size()));
        std::ranges::fill(points.normals[coordinate], outward);
        return points;
    };
}

Lift onto_sides(std::vector<Geometry::Side> sides) {
    return [sides = std::move(sides)](Points points, const Patch& patch) {
        const Interval range = patch.cell[sides[0].coordinate];
        const double chance = (points.coordinates[sides[0].coordinate][0] - range.low) / range.length();
        const auto count = static_cast<double>(sides.size());
        const double stride = std::max(1.0, count / static_cast<double>(points.size()));
        points.normals.assign(points.coordinates.size(), std::vector<double>(points.size()));
        for (std::size_t i = 0; i < points.size(); ++i) {
            const Geometry::Side& side =
                sides[static_cast<std::size_t>(chance * count + static_cast<double>(i) * stride) % sides.size()];
            points.coordinates[side.coordinate][i] = side.value;
            points.normals[side.coordinate][i] = side.outward;
            points.weights[i] *= count / patch.cell[side.coordinate].length();
        }
        return points;
    };
}

Lift onto_face(const Geometry& geometry, const Face& face, int axis, double outward) {
    return [&geometry, face, axis, outward](const Points& lines, const Patch& patch) {
        const Interval range = patch.cell[*patch.across];
        std::vector<std::size_t> hit;
        std::vector<double> values;
        Columns normals;
        for (std::size_t i = 0; i < lines.size(); ++i) {
            Vector3 point = geometry.position(lines, i);
            for (const double value : face.crossings(point, axis)) {
                point[axis] = std::clamp(value, range.low, range.high);
                if (std::abs(point[axis] - value) <= geometry.geometric_tolerances[*patch.across]) {
                    hit.push_back(i);
                    values.push_back(point[axis]);
                    add_normal(geometry, step({}, outward, unit(face.gradient(point))), normals);
                }
            }
        }
        Points points = lines.select(hit);
        points.coordinates[*patch.across] = std::move(values);
        points.normals = std::move(normals);
        return points;
    };
}

Lift onto_facets(const Geometry& geometry, std::shared_ptr<const std::vector<int>> groups, int group, int axis) {
    return [&geometry, groups = std::move(groups), group, axis](const Points& lines, const Patch& patch) {
        const Interval range = patch.cell[*patch.across];
        const double tolerance = geometry.geometric_tolerances[*patch.across];
        const Body::SideTest wanted = [&](int side) { return (*groups)[side] == group; };
        std::vector<std::size_t> hit;
        std::vector<double> values;
        Columns normals;
        for (std::size_t i = 0; i < lines.size(); ++i) {
            for (const Body::Contact& contact : geometry.meshed->body().crossings(
                     geometry.position(lines, i), axis, {range.low - tolerance, range.high + tolerance}, wanted)) {
                hit.push_back(i);
                values.push_back(std::clamp(contact.point[axis], range.low, range.high));
                add_normal(geometry, contact.normal, normals);
            }
        }
        Points points = lines.select(hit);
        points.coordinates[*patch.across] = std::move(values);
        points.normals = std::move(normals);
        return points;
    };
}

Lift into_region(const Geometry& geometry) {
    return [&geometry](const Points& seeds, const Patch&) {
        return keep_if(seeds, [&](std::size_t i) { return geometry.region->holds(geometry.position(seeds, i)); });
    };
}

Lift into_slice(const Geometry& geometry, const Region::Selection& part, bool boundary_only) {
    return [&geometry, part, boundary_only](const Points& seeds, const Patch& patch) {
        const Region& region = *geometry.region;
        Points points = keep_if(seeds, [&](std::size_t i) {
            const Vector3 point = geometry.position(seeds, i);
            return boundary_only ? !geometry.normals_at(point, part).empty() : region.contains(point);
        });
        if (const std::optional<Geometry::Side> side = side_holding(geometry, patch.cell)) {
            return with_normal(side->coordinate, side->outward)(std::move(points), patch);
        }
        for (std::size_t i = 0; i < points.size(); ++i) {
            std::vector<Vector3> normals = geometry.normals_at(geometry.position(points, i), part);
            // Where the slice ends on another face, its own is meant.
            for (std::size_t axis = 0; axis < geometry.space.size(); ++axis) {
                if (patch.cell[geometry.space[axis]].length() > 0) {
                    std::erase_if(normals, [&](const Vector3& normal) {
                        return std::abs(normal[axis]) > slice_normal_tolerance;
                    });
                }
            }
            const auto agrees = [&](const Vector3& normal) {
                return dot(normal, normals[0]) > 1 - slice_normal_tolerance;
            };
            // A point right on the rim of a face may be probed beyond it. It is the face's, if any other point is.
            if (normals.empty() && !points.normals.empty() && !region.holds(geometry.position(points, i))) {
                std::ranges::for_each(points.normals,
                                      [](std::vector<double>& column) { column.push_back(column.back()); });
                continue;
            }
            if (normals.empty() || !std::ranges::all_of(normals, agrees)) {
                points.normals.clear();
                break;
            }
            add_normal(geometry, normals[0], points.normals);
        }
        return points;
    };
}

Lift onto_level(const Geometry& geometry, const Expr& level) {
    std::vector<Expr> gradient;
    gradient.reserve(geometry.box.size());
    for (std::size_t c = 0; c < geometry.box.size(); ++c) {
        gradient.push_back(partial(level, coordinate(static_cast<int>(c))));
    }
    std::vector<std::optional<Evaluator>> quadratics(geometry.box.size());
    for (const int c : coordinates_in(level)) {
        quadratics[c] = as_quadratic(level, c, geometry.parameters);
    }
    return [&geometry, gradient, quadratics, level, values = Evaluator({&level, 1}, geometry.parameters),
            slopes = Evaluator(gradient, geometry.parameters)](const Points& lines, const Patch& patch) {
        const int axis = *patch.across;
        const Interval range = patch.cell[axis];
        const RegionDistance* region = plain_region_of(level, geometry);
        Points points =
            region != nullptr ? crossings_of_region(*region, geometry, lines, axis, range)
            : quadratics[axis]
                ? find_crossings(*quadratics[axis], lines, axis, range)
                : find_crossings(values, Evaluator({&gradient[axis], 1}, geometry.parameters), lines, axis, range);
        points.normals = slopes.run(points);
        std::vector<double> sizes(points.size());
        for (const std::vector<double>& column : points.normals) {
            std::ranges::transform(column, sizes, sizes.begin(), [](double a, double b) { return std::hypot(a, b); });
        }
        for (std::vector<double>& column : points.normals) {
            std::ranges::transform(column, sizes, column.begin(), std::divides());
        }
        return keep_if(points, [&](std::size_t i) { return std::isnormal(sizes[i]); });
    };
}

Filter on_boundary(const Geometry& geometry, const Face& face, std::shared_ptr<const Region::Selection> part) {
    return [&geometry, &face, part = std::move(part)](const Points& points) {
        const Region& region = *geometry.region;
        Columns normals;
        Points kept = keep_if(points, [&](std::size_t i) {
            const Vector3 point = geometry.position(points, i);
            const std::optional<Vector3> normal = region.outward(face, point, *part);
            if (!normal || geometry.through_open_side(region.straddle(point, *normal)[1])) {
                return false;
            }
            add_normal(geometry, *normal, normals);
            return true;
        });
        kept.normals = std::move(normals);
        return kept;
    };
}

} // namespace pinnate
