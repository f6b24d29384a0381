#include "geometry/patch.hpp"

#include "geometry/body/meshed_shape.hpp"
#include "geometry/lifts.hpp"
#include "geometry/membership.hpp"
#include "geometry/vectors.hpp"
#include "problem/interval_evaluator.hpp"
#include "problem/roots.hpp"
#include "problem/switches.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>

namespace pinnate {
namespace {

using Side = Geometry::Side;

// A box with more sides takes one patch for all.
constexpr std::size_t most_side_patches = 24;
// A smaller component of a normal is rounding.
constexpr double least_normal_component = 1e-12;
// The share of a geometric tolerance by which a cell is widened, so that a face on its side is found.
constexpr double face_rounding_share = 1e-4;
// Limits the cells into which a `where` splits a patch.
constexpr std::size_t most_where_cells = 128;
// Of a meshed shape: further faces share these patches. A face that is nowhere this steep along an axis is left to the
// others.
constexpr int most_face_groups = 64;
constexpr double least_facet_steepness = 1e-3;

// What two intervals share, unless two that have length merely touch. One without length gives its value.
std::optional<Interval> common(Interval a, Interval b, double geometric_tolerance) {
    const Interval both{std::max(a.low, b.low), std::min(a.high, b.high)};
    if (a.length() > geometric_tolerance && b.length() > geometric_tolerance) {
        return both.length() > geometric_tolerance ? std::optional(both) : std::nullopt;
    }
    const double value = a.length() <= geometric_tolerance ? a.low : b.low;
    return both.length() >= -geometric_tolerance ? std::optional(Interval{value, value}) : std::nullopt;
}

bool restrict_to(Box& cell, int coordinate, Interval range, const Geometry& geometry) {
    const std::optional<Interval> both = common(cell[coordinate], range, geometry.geometric_tolerances[coordinate]);
    cell[coordinate] = both.value_or(range);
    return both.has_value();
}

std::optional<Box> clip(const Geometry& geometry, const Box& within, const std::vector<Place::Fixed>& fixed) {
    Box cell = geometry.box;
    for (const auto& [coordinate, formula] : fixed) {
        const double value = value_of(formula, geometry.parameters);
        if (!std::isfinite(value) || !restrict_to(cell, coordinate, {value, value}, geometry)) {
            return {};
        }
    }
    for (std::size_t c = 0; c < within.size(); ++c) {
        if (!restrict_to(cell, static_cast<int>(c), within[c], geometry)) {
            return {};
        }
    }
    return cell;
}

class PatchMaker {
public:
    PatchMaker(const Geometry& geometry, const Place& place, Box cell)
        : m_geometry(geometry), m_place(place), m_cell(std::move(cell)) {
        for (std::size_t axis = 0; axis < geometry.space.size(); ++axis) {
            if (m_cell[geometry.space[axis]].length() > 0) {
                m_free.push_back(static_cast<int>(axis));
            }
        }
        if (const std::vector<Expr> tests = tests_of(place); !tests.empty()) {
            m_cuts = find_cuts(tests, geometry.box, geometry.parameters);
        }
        if (!place.excluded.empty()) {
            m_excluded = std::make_shared<Membership>(geometry, place);
        }
        if (place.where) {
            m_where = std::make_shared<Evaluator>(std::span(&*place.where, 1), geometry.parameters);
            if (has_sure_ranges(*place.where)) {
                m_where_range.emplace(*place.where, geometry.parameters);
            }
        }
    }

    std::vector<Patch> make() && {
        const bool surface = m_place.surface != Place::Surface::None;
        if (m_geometry.ball) {
            add_ball(surface);
        } else if (!m_geometry.region) {
            surface ? add_box_sides() : add_box();
        } else if (!surface || m_free.empty()) {
            add_region();
        } else if (m_geometry.space.size() == 2 && m_free.size() == 2) {
            add_outline();
        } else if (m_geometry.meshed) {
            add_facets();
        } else {
            add_faces();
        }
        return std::move(m_patches);
    }

private:
    [[nodiscard]] bool reaches(int coordinate, double value) const {
        return common(m_cell[coordinate], {value, value}, m_geometry.geometric_tolerances[coordinate]).has_value();
    }

    void add_ball(bool surface) {
        m_cuts.clear(); // a part of the cell is not mapped to the same part of the ball
        if (m_place.surface != Place::Surface::Box) {
            for (Patch& patch : patches_of_ball(m_geometry, m_cell, surface)) {
                add(std::move(patch));
            }
        }
    }

    void add_box() {
        std::vector<Side> touched;
        for (const int c : m_geometry.space) {
            for (const Side side : {Side{c, m_geometry.box[c].low, -1}, Side{c, m_geometry.box[c].high, 1}}) {
                if (m_cell[c].length() == 0 && reaches(c, side.value)) {
                    touched.push_back(side);
                }
            }
        }
        add({.cell = m_cell,
             .lift = touched.size() == 1 ? with_normal(touched[0].coordinate, touched[0].outward) : Lift()});
    }

    void add_box_sides() {
        std::vector<Side> sides = m_geometry.sides;
        std::erase_if(sides, [&](const Side& side) { return !reaches(side.coordinate, side.value); });
        if (std::ranges::any_of(sides, [&](const Side& side) { return m_cell[side.coordinate].length() == 0; })) {
            add_box();
        } else if (sides.size() > most_side_patches) {
            m_cuts.clear();
            m_where_range.reset(); // the points leave the inside of the cell
            add({.cell = m_cell, .lift = onto_sides(sides)});
        } else {
            for (const Side& side : sides) {
                Patch patch{.cell = m_cell, .lift = with_normal(side.coordinate, side.outward)};
                patch.cell[side.coordinate] = {side.value, side.value};
                add(std::move(patch));
            }
        }
    }

    [[nodiscard]] Region::Selection selection() const {
        const Region& region = *m_geometry.region;
        return m_place.surface == Place::Surface::Shape ? region.named(m_place.shape)
               : m_place.surface == Place::Surface::Box ? region.box()
                                                        : region.whole();
    }

    // The cell's part within `bounds`, along all of space but `skipped`.
    [[nodiscard]] std::optional<Box> cell_within(const Bounds& bounds, int skipped = -1) const {
        Box cell = m_cell;
        for (int axis = 0; axis < m_geometry.region->dimensions(); ++axis) {
            if (axis != skipped && !restrict_to(cell, m_geometry.space[axis], bounds[axis], m_geometry)) {
                return {};
            }
        }
        return cell;
    }

    void add_region() {
        const std::optional<Box> cell = cell_within(m_geometry.region->bounds());
        if (!cell) {
            return;
        }
        const bool sliced = m_free.size() < m_geometry.space.size();
        add({.cell = *cell,
             .trimmed = true,
             .sampled = m_geometry.meshed != nullptr,
             .lift = sliced ? into_slice(m_geometry, selection(), m_place.surface != Place::Surface::None)
                            : into_region(m_geometry)});
    }

    // Among the free coordinates if it can be, the one that a normal points along most in the box scaled to a cube.
    [[nodiscard]] int steepest_axis(const Vector3& normal) const {
        const auto steepness = [&](int axis) {
            const double slope = std::abs(normal[axis]);
            return std::pair(slope > least_normal_component && std::ranges::count(m_free, axis) > 0,
                             slope * m_geometry.region->geometric_tolerance()[axis]);
        };
        return std::ranges::max({0, 1, 2}, {}, steepness);
    }

    void add_face(const Face& face, int axis, double outward, Patch patch) {
        const std::optional<Box> cell = cell_within(face.bounds, axis);
        if (!cell || !overlap(face.bounds, m_geometry.bounds_of(m_cell), m_geometry.region->geometric_tolerance())) {
            return;
        }
        patch.cell = *cell;
        patch.across = m_geometry.space[axis];
        Interval& range = patch.cell[*patch.across];
        range = {std::clamp(face.bounds[axis].low, range.low, range.high),
                 std::clamp(face.bounds[axis].high, range.low, range.high)};
        patch.lift = onto_face(m_geometry, face, axis, outward);
        add(std::move(patch), &face);
    }

    // By curve of the outline, whether an excluded place takes all of it.
    [[nodiscard]] std::vector<bool> excluded_curves() const {
        Place outright{.excluded = m_place.excluded};
        std::erase_if(outright.excluded, [](const Place& other) { return other.where.has_value(); });
        const std::vector<Curve>& outline = m_geometry.outline;
        if (outright.excluded.empty()) {
            return std::vector<bool>(outline.size());
        }
        const Columns zeros(m_cell.size(), std::vector<double>(outline.size()));
        Points probes{zeros, zeros};
        for (std::size_t i = 0; i < outline.size(); ++i) {
            const Vector3 position = outline[i].at(std::numbers::egamma); // off the middle, where shapes tend to touch
            const Vector3 normal = outline[i].normal(position);
            for (const int axis : {0, 1}) {
                probes.coordinates[m_geometry.space[axis]][i] = position[axis];
                probes.normals[m_geometry.space[axis]][i] = normal[axis];
            }
        }
        return Membership(m_geometry, outright).leaves_out(probes);
    }

    void add_outline() {
        const int node = selection().node;
        const std::vector<bool> excluded = excluded_curves();
        for (std::size_t i = 0; i < excluded.size(); ++i) {
            const Curve& curve = m_geometry.outline[i];
            if (!excluded[i] && m_geometry.region->separates(node, curve.sides) &&
                !m_geometry.through_open_side(curve.sides[1])) {
                add_face(curve.face, steepest_axis(curve.normal(curve.at(0.5))), curve.outward, {});
            }
        }
    }

    // Whether all of a face lies in the plane where a space coordinate has this value.
    [[nodiscard]] bool lies_at(const Face& face, int coordinate, double value) const {
        const auto axis = std::ranges::find(m_geometry.space, coordinate) - m_geometry.space.begin();
        const double rounding = face_rounding_share * m_geometry.geometric_tolerances[coordinate];
        return face.bounds[axis].low >= value - rounding && face.bounds[axis].high <= value + rounding;
    }

    // Looking for points on a face that has none takes far longer than drawing them.
    [[nodiscard]] bool is_surely_empty(const Face& face, const Region::Selection& part) const {
        const auto has_it = [&](const Side& side) { return lies_at(face, side.coordinate, side.value); };
        const auto takes_it = [&](const Place& other) {
            return other.surface == Place::Surface::None && !other.where && other.fixed.size() == 1 &&
                   std::ranges::binary_search(m_geometry.space, other.fixed[0].coordinate) &&
                   lies_at(face, other.fixed[0].coordinate, value_of(other.fixed[0].value, m_geometry.parameters));
        };
        // A face that the box has too counts as the box's.
        return (face.primitive != 0 && part.primitives.front() == 0 && std::ranges::any_of(m_geometry.sides, has_it)) ||
               std::ranges::any_of(m_place.excluded, takes_it);
    }

    void add_faces() {
        const auto part = std::make_shared<const Region::Selection>(selection());
        for (const Face& face : m_geometry.region->faces()) {
            if (!std::ranges::binary_search(part->primitives, face.primitive) || is_surely_empty(face, *part)) {
                continue;
            }
            for (const int axis : face.flat() ? std::vector{steepest_axis(face.slope)} : m_free) {
                if (!face.flat() && face.quadric[axis][axis] <= 0) {
                    continue; // a cylinder, seen along its axis
                }
                add_face(face, axis, 1,
                         {.shared = !face.flat(), .trimmed = true, .filters = {on_boundary(m_geometry, face, part)}});
            }
        }
    }

    // By side of a meshed shape. Whole sides that are left out need no filter then.
    [[nodiscard]] std::vector<bool> wanted_facets() {
        const Region& region = *m_geometry.region;
        std::vector<bool> wanted = m_geometry.meshed->sides_on(region, selection().node);
        Place rest;
        for (const Place& other : m_place.excluded) {
            if (other.surface != Place::Surface::Shape || other.where || !other.fixed.empty()) {
                rest.excluded.push_back(other);
                continue;
            }
            const std::vector<bool>& taken = m_geometry.meshed->sides_on(region, region.named(other.shape).node);
            std::transform(wanted.begin(), wanted.end(), taken.begin(), wanted.begin(), std::greater());
        }
        m_excluded = rest.excluded.empty() ? nullptr : std::make_shared<Membership>(m_geometry, rest);
        return wanted;
    }

    void add_facets() {
        struct Group {
            Bounds bounds{};
            Vector3 normal{};
            Vector3 steepness{};
            bool is_flat = true;
        };
        const FacedBody& body = m_geometry.meshed->body();
        const std::vector<bool> wanted = wanted_facets();
        const auto by_side = std::make_shared<std::vector<int>>(wanted.size(), -1);
        const Bounds cell = m_geometry.bounds_of(m_cell);
        const Vector3& tolerance = m_geometry.region->geometric_tolerance();
        std::map<int, Group> groups;
        for (std::size_t side = 0; side < wanted.size(); ++side) {
            const Bounds& bounds = body.facets()[side].bounds;
            const auto& [point, normal, inner] = body.mesh().sides[side];
            if (!wanted[side] || !overlap(bounds, cell, tolerance) ||
                m_geometry.through_open_side(step(point, tolerance[0], normal))) {
                continue;
            }
            (*by_side)[side] = body.faces[side] % most_face_groups;
            Group& group = groups.try_emplace((*by_side)[side], Group{bounds, normal}).first->second;
            group.bounds = bounds_of_both(group.bounds, bounds);
            group.is_flat =
                group.is_flat && body.is_flat(side) && norm_of(arrow(normal, group.normal)) < least_facet_steepness;
            for (int axis = 0; axis < 3; ++axis) {
                group.steepness[axis] = std::max(group.steepness[axis], std::abs(normal[axis]));
            }
        }
        for (const auto& [number, group] : groups) {
            for (const int axis : group.is_flat ? std::vector{steepest_axis(group.normal)} : m_free) {
                std::optional<Box> own = cell_within(group.bounds, axis);
                if (own && (group.is_flat || group.steepness[axis] > least_facet_steepness)) {
                    Interval& range = (*own)[m_geometry.space[axis]];
                    range = {std::clamp(group.bounds[axis].low, range.low, range.high),
                             std::clamp(group.bounds[axis].high, range.low, range.high)};
                    add({.cell = *own,
                         .across = m_geometry.space[axis],
                         .shared = !group.is_flat,
                         .trimmed = true,
                         .sampled = true,
                         .lift = onto_facets(m_geometry, by_side, number, axis)});
                }
            }
        }
    }

    // Shrinks the cell to the face's shadow in it, so that few points miss however small the cell is.
    bool tighten(Patch& patch, const Face& face) const {
        Bounds bounds = m_geometry.bounds_of(patch.cell);
        Interval& sought = bounds[std::ranges::find(m_geometry.space, patch.across) - m_geometry.space.begin()];
        const double rounding = face_rounding_share * m_geometry.geometric_tolerances[*patch.across];
        sought = {sought.low - rounding, sought.high + rounding};
        return std::ranges::all_of(m_free, [&](int axis) {
            const int c = m_geometry.space[axis];
            if (c == patch.across || patch.cell[c].length() == 0) {
                return true;
            }
            patch.cell[c] = face.reach(bounds, axis);
            return patch.cell[c].length() > m_geometry.geometric_tolerances[c];
        });
    }

    // Cut where `where` changes, the smallest part that it selects is found and measured exactly.
    [[nodiscard]] std::vector<Box> split(const Box& whole) const {
        std::vector<Box> cells{whole};
        for (std::size_t c = 0; c < m_cuts.size(); ++c) {
            std::vector<double> ends = m_cuts[c];
            tidy_cuts(ends, whole[c], m_geometry.geometric_tolerances[c]);
            if (ends.empty() || cells.size() * ends.size() > most_where_cells) {
                continue;
            }
            ends.push_back(whole[c].high);
            std::vector<Box> finer;
            for (const Box& cell : cells) {
                for (std::size_t i = 0; i < ends.size(); ++i) {
                    finer.push_back(cell);
                    finer.back()[c] = {i == 0 ? whole[c].low : ends[i - 1], ends[i]};
                }
            }
            cells = std::move(finer);
        }
        return cells;
    }

    // Whether the `where` holds all over a patch or nowhere on it, if that is certain.
    [[nodiscard]] std::optional<bool> meets_where(const Patch& patch) const {
        if (!m_where_range) {
            return m_where ? std::nullopt : std::optional(true);
        }
        // The cell was cut where the test changes, so its rim is left out.
        Box inner = patch.cell;
        for (const int c : patch.axes()) {
            const double rim = std::min(m_geometry.geometric_tolerances[c], inner[c].length() / 4);
            inner[c] = {inner[c].low + rim, inner[c].high - rim};
        }
        const Interval truth = m_where_range->over(inner);
        return truth.length() == 0 ? std::optional(truth.low != 0) : std::nullopt;
    }

    void add(Patch patch, const Face* face = nullptr) {
        if (m_excluded) {
            patch.filters.emplace_back([test = m_excluded](const Points& points) {
                const std::vector<bool> left_out = test->leaves_out(points);
                return keep_if(points, [&](std::size_t i) { return !left_out[i]; });
            });
        }
        for (Box& cell : split(patch.cell)) {
            patch.cell = std::move(cell);
            const std::optional<bool> meets = !face || tighten(patch, *face) ? meets_where(patch) : false;
            if (meets != false) {
                m_patches.push_back(patch);
            }
            if (!meets) {
                m_patches.back().filters.emplace_back([where = m_where](const Points& points) {
                    const Columns wanted = where->run(points);
                    return keep_if(points, [&](std::size_t i) { return wanted[0][i] != 0; });
                });
            }
        }
    }

    const Geometry& m_geometry;
    const Place& m_place;
    Box m_cell;
    std::vector<int> m_free; // among the space coordinates
    Columns m_cuts;
    std::shared_ptr<const Evaluator> m_where;
    std::optional<IntervalEvaluator> m_where_range;
    std::shared_ptr<const Membership> m_excluded;
    std::vector<Patch> m_patches;
};

} // namespace

std::vector<Patch> patches_of(const Geometry& geometry, const Place& place, const Box& within) {
    std::optional<Box> cell = clip(geometry, within, place.fixed);
    return cell ? PatchMaker(geometry, place, std::move(*cell)).make() : std::vector<Patch>{};
}

std::vector<Patch> patches_of(const Geometry& geometry, const Expr& level, const Box& within) {
    std::optional<Box> cell = clip(geometry, within, {});
    if (cell) {
        cell = narrow_to_zeros(level, *cell, geometry.parameters);
    }
    std::vector<Patch> patches;
    if (cell) {
        const Lift lift = onto_level(geometry, level);
        for (const int axis : coordinates_in(level)) {
            if ((*cell)[axis].length() > 0) {
                patches.push_back({.cell = *cell, .across = axis, .shared = true, .lift = lift});
                // A flat part of the surface may lie right on the narrowed cell's side.
                Interval& range = patches.back().cell[axis];
                range = {range.low - geometry.geometric_tolerances[axis],
                         range.high + geometry.geometric_tolerances[axis]};
            }
        }
    }
    return patches;
}

} // namespace pinnate
