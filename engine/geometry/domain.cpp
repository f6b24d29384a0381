#include "geometry/domain.hpp"

#include "expression/calculus.hpp"
#include "geometry/body/mesh_across.hpp"
#include "geometry/body/meshed_shape.hpp"
#include "geometry/csg/sides.hpp"
#include "geometry/lifts.hpp"
#include "geometry/membership.hpp"
#include "geometry/narrow_peaks.hpp"
#include "problem/coordinate_system.hpp"
#include "problem/evaluator.hpp"
#include "problem/switches.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <numbers>

namespace pinnate {
namespace {

// A coordinate's range must be this many geometric tolerances long.
constexpr double shortest_range_tolerances = 1000;
// An end is an axis if the measure there is below this share of the measure in the middle.
constexpr double axis_measure_share = 1e-10;
// Narrow peaks are sought with this many coordinates. Fewer can be tiled with boxes, and more would take too long.
constexpr std::size_t fewest_peak_coordinates = 5;
constexpr std::size_t most_peak_coordinates = 101;

Box box_of(const Problem& problem) {
    const std::vector<double> parameters = problem.parameter_values();
    Box box;
    for (const Coordinate& each : problem.coordinates) {
        const Interval range{value_of(each.low, parameters), value_of(each.high, parameters)};
        if (!std::isfinite(range.length()) ||
            range.length() <= shortest_range_tolerances * geometric_tolerance_of(range)) {
            throw InputError(fmt::format("The range of {} is [{}, {}], but it must run from a finite number to a "
                                         "clearly larger one.",
                                         each.name, range.low, range.high));
        }
        box.push_back(range);
    }
    return box;
}

Columns breakpoints_of(const Problem& problem, const Box& box) {
    std::vector<Expr> formulas;
    for (const auto* constraints : {&problem.equations, &problem.conditions}) {
        for (const Constraint& constraint : *constraints) {
            formulas.push_back(constraint.written);
            std::ranges::copy(tests_of(constraint.place), std::back_inserter(formulas));
        }
    }
    for (const Expr& leaf : find_all(formulas, Op::Integral)) {
        formulas.push_back(problem.integrals[leaf->index].integrand);
    }
    return find_cuts(formulas, box, problem.parameter_values());
}

// On an axis, a coordinate's factor of the measure vanishes.
bool is_axis(const Expr& factor, double value, Interval range) {
    const auto at = [&](double position) {
        const auto placed = [&](const Expr& part) {
            return part->op == Op::Coordinate ? std::optional<Expr>(position) : std::nullopt;
        };
        return std::abs(value_of(substitute(factor, placed), {}));
    };
    return at(value) <= axis_measure_share * at(range.middle());
}

void set_coordinates(const Problem& problem, Geometry& geometry) {
    for (const Interval& range : geometry.box) {
        geometry.geometric_tolerances.push_back(geometric_tolerance_of(range));
    }
    geometry.space = problem.space();
    const VectorCalculus calculus(problem);
    for (const int c : geometry.space) {
        const Interval range = geometry.box[c];
        const Expr factor = calculus.measure_along(c);
        geometry.measure = geometry.measure * factor;
        for (const Geometry::Side side : {Geometry::Side{c, range.low, -1}, Geometry::Side{c, range.high, 1}}) {
            if (!problem.coordinates[c].periodic && !is_axis(factor, side.value, range)) {
                geometry.sides.push_back(side);
            }
        }
    }
}

void set_ball(const Problem& problem, Geometry& geometry) {
    if (problem.shape->kind != Shape::Kind::Ball || geometry.sides.size() < 2 * geometry.space.size()) {
        throw InputError(
            "Beyond three dimensions, a shape must be one ball, and no coordinate in space can be periodic.");
    }
    std::vector<double> sizes;
    for (const Expr& size : problem.shape->sizes) {
        sizes.push_back(value_of(size, geometry.parameters));
    }
    geometry.ball = ball_within(geometry, sizes);
}

void set_shape(const Problem& problem, Geometry& geometry) {
    const Shape& shape = *problem.shape;
    const std::size_t dimensions = geometry.space.size();
    if (dimensions > 3) {
        return set_ball(problem, geometry);
    }
    if (dimensions != 2 && dimensions != 3) {
        throw InputError(fmt::format("A shape needs 2 or 3 space coordinates, but [domain] has {}.", dimensions));
    }
    const Vector3 geometric_tolerance = geometry.position(geometry.geometric_tolerances);
    geometry.region.emplace(shape, geometry.bounds_of(geometry.box), geometric_tolerance, geometry.parameters);
    if (!geometry.region->solids().empty()) {
        set_meshed_shape(shape, geometry);
    }
    if (dimensions == 2) {
        geometry.outline = trace_outline(*geometry.region);
        geometry.corners = find_corners(geometry.outline, geometric_tolerance);
    }
    // The surface shows a shell too thin for points to hit; the volume shows a region that has no sides.
    Random random(1);
    const auto found = [&](const Place& place) {
        return sample_patches(geometry, patches_of(geometry, place, {}), 1, random).size() > 0;
    };
    if (geometry.outline.empty() && !geometry.meshed && !found({}) && !found({.surface = Place::Surface::Boundary})) {
        throw InputError("The domain is empty: no part of `shape` is left inside the ranges of [domain].");
    }
    name_sides(shape.sides, geometry);
}

void set_box_corners(Geometry& geometry) {
    for (const Geometry::Side& first : geometry.sides) {
        for (const Geometry::Side& second : geometry.sides) {
            if (first.coordinate < second.coordinate) {
                geometry.corners.push_back({{first.value, second.value}, std::numbers::pi / 2});
            }
        }
    }
}

double distance_to_box(const Geometry& geometry, std::span<const double> point) {
    double inside = -std::numeric_limits<double>::infinity();
    double outside = 0;
    for (const auto& [c, value, outward] : geometry.sides) {
        const double beyond = outward * (point[c] - value);
        inside = std::max(inside, beyond);
        outside = std::hypot(outside, std::max(0.0, beyond));
    }
    return outside > 0 ? outside : inside;
}

// Moves points to either side by one geometric tolerance, along the surface's normal in the box scaled to a cube.
std::array<Points, 2> move_apart(const Geometry& geometry, const Points& points) {
    std::vector<double> sizes(points.size());
    for (std::size_t c = 0; c < points.normals.size(); ++c) {
        for (std::size_t i = 0; i < points.size(); ++i) {
            sizes[i] = std::max(sizes[i], std::abs(points.normals[c][i]) * geometry.geometric_tolerances[c]);
        }
    }
    std::array<Points, 2> sites{points, points};
    for (std::size_t c = 0; c < points.normals.size(); ++c) {
        for (std::size_t i = 0; i < points.size(); ++i) {
            const double offset =
                points.normals[c][i] * geometry.geometric_tolerances[c] / sizes[i] * geometry.geometric_tolerances[c];
            sites[0].coordinates[c][i] -= offset;
            sites[1].coordinates[c][i] += offset;
        }
    }
    return sites;
}

bool in_box(const Box& box, std::span<const double> point, std::span<const double> margins) {
    for (std::size_t c = 0; c < box.size(); ++c) {
        const double margin = margins.empty() ? 0 : margins[c];
        const bool within = point[c] >= box[c].low - margin && point[c] <= box[c].high + margin;
        if (!within) {
            return false;
        }
    }
    return true;
}

// Keeps the points of an interface that have the domain on both sides.
Filter between_sites(const Geometry& geometry) {
    return [&geometry](const Points& points) {
        const std::array<Points, 2> sites = move_apart(geometry, points);
        std::vector<double> point(geometry.box.size());
        return keep_if(points, [&](std::size_t i) {
            return std::ranges::all_of(sites, [&](const Points& site) {
                std::ranges::transform(site.coordinates, point.begin(), [&](const auto& column) { return column[i]; });
                return in_box(geometry.box, point, {}) &&
                       (!geometry.ball || geometry.ball->distance_from_centre(point) < geometry.ball->radius) &&
                       (!geometry.region || geometry.region->holds(geometry.position(point)));
            });
        });
    };
}

} // namespace

Vector3 Geometry::position(std::span<const double> point) const {
    return {point[space[0]], point[space[1]], space.size() > 2 ? point[space[2]] : 0};
}

Vector3 Geometry::position(const Points& points, std::size_t index) const {
    const Columns& columns = points.coordinates;
    return {columns[space[0]][index], columns[space[1]][index], space.size() > 2 ? columns[space[2]][index] : 0};
}

Bounds Geometry::bounds_of(const Box& cell) const {
    return {cell[space[0]], cell[space[1]], space.size() > 2 ? cell[space[2]] : Interval{}};
}

bool Geometry::through_open_side(const Vector3& outside) const {
    if (holds(bounds_of(box), outside)) {
        return false;
    }
    return std::ranges::none_of(sides, [&](const Side& side) {
        const auto axis = std::ranges::find(space, side.coordinate) - space.begin();
        return side.outward * (outside[axis] - side.value) > 0;
    });
}

std::vector<Vector3> Geometry::normals_at(const Vector3& point, const Region::Selection& part) const {
    return meshed ? meshed->normals_at(point, *region, part.node) : region->normals_at(point, part);
}

std::vector<double> find_breakpoints(const Problem& problem, int coordinate) {
    return breakpoints_of(problem, box_of(problem))[coordinate];
}

int derivative_order(const Problem& problem, int field, int coordinate) {
    std::ptrdiff_t order = 0;
    for (const Constraint& equation : problem.equations) {
        for (const Expr& leaf : find_all({&equation.residual, 1}, Op::Field)) {
            if (leaf->index == field) {
                order = std::max(order, std::ranges::count(leaf->derivative, coordinate));
            }
        }
    }
    return static_cast<int>(order);
}

bool runs_backwards(const Problem& problem) {
    if (!problem.time) {
        return false;
    }
    const std::vector<double> parameters = problem.parameter_values();
    const Interval range = box_of(problem)[*problem.time];
    const auto has_condition_at = [&](double time) {
        return std::ranges::any_of(problem.conditions, [&](const Constraint& condition) {
            return std::ranges::any_of(condition.place.fixed, [&](const Place::Fixed& fixed) {
                return fixed.coordinate == problem.time &&
                       std::abs(value_of(fixed.value, parameters) - time) <= geometric_tolerance_of(range);
            });
        });
    };
    return has_condition_at(range.high) && !has_condition_at(range.low);
}

std::vector<Expr> tests_of(const Place& place) {
    std::vector<Expr> tests;
    if (place.where) {
        tests.push_back(*place.where);
    }
    for (const Place& other : place.excluded) {
        if (other.where) {
            tests.push_back(*other.where);
        }
    }
    return tests;
}

Domain::Domain(const Problem& problem) {
    auto geometry = std::make_shared<Geometry>();
    geometry->meshes = std::make_shared<MeshesAcross>();
    geometry->box = box_of(problem);
    geometry->parameters = problem.parameter_values();
    geometry->breakpoints = breakpoints_of(problem, geometry->box);
    set_coordinates(problem, *geometry);
    if (problem.shape && problem.shape->kind != Shape::Kind::Box) {
        set_shape(problem, *geometry);
    } else if (geometry->space.size() == 2) {
        set_box_corners(*geometry);
    }
    if (const std::size_t count = geometry->box.size();
        count >= fewest_peak_coordinates && count <= most_peak_coordinates) {
        geometry->peaks = std::make_shared<PeaksOfData>();
        geometry->peaks->formulas = residuals_of(problem);
    }
    m_geometry = std::move(geometry);
}

const Box& Domain::box() const {
    return m_geometry->box;
}

bool Domain::has_shape() const {
    return m_geometry->region || m_geometry->ball;
}

bool Domain::contains(std::span<const double> point) const {
    const Geometry& geometry = *m_geometry;
    if (!in_box(geometry.box, point, geometry.geometric_tolerances)) {
        return false;
    }
    if (!geometry.region) {
        return !geometry.ball || signed_distance(point) <= geometry.geometric_tolerances[geometry.space.front()];
    }
    const Vector3 position = geometry.position(point);
    if (geometry.meshed) {
        // As far as Region::contains probes, which would take many times longer.
        const Body& body = geometry.meshed->body();
        return body.holds(position) || body.nearest(position, 2 * geometry.region->geometric_tolerance()[0],
                                                    [&](int side) { return body.bounds(side); });
    }
    // The tip of a narrow wedge lies between the probes of Region::contains.
    const auto at_tip = [&](const Corner& corner) {
        const Vector3 tip{corner.position[0], corner.position[1], 0};
        return holds(bounds_between(tip, tip), position, geometry.region->geometric_tolerance());
    };
    return geometry.region->contains(position) || std::ranges::any_of(geometry.corners, at_tip);
}

double Domain::signed_distance(std::span<const double> point) const {
    const Geometry& geometry = *m_geometry;
    if (geometry.ball) {
        return geometry.ball->distance_from_centre(point) - geometry.ball->radius;
    }
    if (!geometry.region) {
        return distance_to_box(geometry, point);
    }
    const Vector3 position = geometry.position(point);
    if (geometry.outline.empty()) {
        return geometry.region->distance_bound(position);
    }
    double nearest = std::numeric_limits<double>::infinity();
    for (const Curve& curve : geometry.outline) {
        if (holds(curve.face.bounds, position, {nearest, nearest, 0}) && !geometry.through_open_side(curve.sides[1])) {
            nearest = std::min(nearest, curve.distance(position));
        }
    }
    return geometry.region->contains(position) ? -nearest : nearest;
}

const std::vector<Corner>& Domain::corners() const {
    return m_geometry->corners;
}

Expr Domain::measure() const {
    return m_geometry->measure;
}

Points Domain::sample(const Place& place, std::size_t count, Random& random, const Box& within) const {
    return sample_patches(*m_geometry, patches_of(*m_geometry, place, within), count, random);
}

std::array<Points, 2> Domain::sample(const Interface& interface, std::size_t count, Random& random,
                                     const Box& within) const {
    const Geometry& geometry = *m_geometry;
    std::vector<Patch> patches = interface.plane ? patches_of(geometry, Place{.fixed = {*interface.plane}}, within)
                                                 : patches_of(geometry, interface.level, within);
    for (Patch& patch : patches) {
        if (interface.plane) {
            patch.lift = [into_ball = patch.sampled ? patch.lift : Lift(),
                          facing = with_normal(interface.plane->coordinate, 1)](Points points, const Patch& own) {
                return facing(into_ball ? into_ball(std::move(points), own) : std::move(points), own);
            };
        }
        patch.filters.push_back(between_sites(geometry));
    }
    return move_apart(geometry, sample_patches(geometry, patches, count, random));
}

std::vector<bool> Domain::on_place(const Place& place, const Points& points) const {
    return Membership(*m_geometry, place).holds(points);
}

Points Domain::quadrature(const Place& place, std::size_t count) const {
    const Geometry& geometry = *m_geometry;
    Points points = integrate_patches(geometry, patches_of(geometry, place, {}), count);
    const Columns measure = Evaluator({&geometry.measure, 1}, {}).run(points);
    std::ranges::transform(points.weights, measure[0], points.weights.begin(), std::multiplies());
    return points;
}

} // namespace pinnate
