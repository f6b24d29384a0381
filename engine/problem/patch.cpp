#include "problem/patch.hpp"

#include "expression/calculus.hpp"
#include "problem/roots.hpp"
#include "problem/switches.hpp"

#include <algorithm>
#include <cmath>

namespace pinnate {
namespace {

using Lift = std::function<Points(Points, const Patch&)>;
using Side = Geometry::Side;

// What two intervals share, unless two that have length merely touch. One without length gives its value.
std::optional<Interval> common(Interval a, Interval b, double hair) {
    const Interval both{std::max(a.low, b.low), std::min(a.high, b.high)};
    if (a.length() > hair && b.length() > hair) {
        return both.length() > hair ? std::optional(both) : std::nullopt;
    }
    const double value = a.length() <= hair ? a.low : b.low;
    return both.length() >= -hair ? std::optional(Interval{value, value}) : std::nullopt;
}

bool restrict_to(Box& cell, int coordinate, Interval range, const Geometry& geometry) {
    const std::optional<Interval> both = common(cell[coordinate], range, geometry.hairs[coordinate]);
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

Lift with_normal(int coordinate, double outward) {
    return [=](Points points, const Patch&) {
        points.normals.assign(points.coordinates.size(), std::vector<double>(points.size()));
        std::ranges::fill(points.normals[coordinate], outward);
        return points;
    };
}

// In many dimensions a patch for each side would cost more than the points, so the sides take turns instead.
Lift onto_sides(std::vector<Side> sides) {
    return [sides = std::move(sides)](Points points, const Patch& patch) {
        const Interval range = patch.cell[sides[0].coordinate];
        const double chance = (points.coordinates[sides[0].coordinate][0] - range.low) / range.length();
        const auto count = static_cast<double>(sides.size());
        const double stride = std::max(1.0, count / static_cast<double>(points.size()));
        points.normals.assign(points.coordinates.size(), std::vector<double>(points.size()));
        for (std::size_t i = 0; i < points.size(); ++i) {
            const Side& side =
                sides[static_cast<std::size_t>(chance * count + static_cast<double>(i) * stride) % sides.size()];
            points.coordinates[side.coordinate][i] = side.value;
            points.normals[side.coordinate][i] = side.outward;
            points.weights[i] *= count / patch.cell[side.coordinate].length();
        }
        return points;
    };
}

void add_normal(const Geometry& geometry, const Vector3& normal, Columns& normals) {
    normals.resize(geometry.box.size());
    for (std::vector<double>& column : normals) {
        column.push_back(0);
    }
    for (std::size_t axis = 0; axis < geometry.space.size(); ++axis) {
        normals[geometry.space[axis]].back() = normal[axis];
    }
}

// The outward normal at a point of a face, or nothing if the point is not wanted.
using Judge = std::function<std::optional<Vector3>(const Vector3&)>;

Lift onto_face(const Geometry& geometry, const Face& face, int axis, Judge judge) {
    return [&geometry, face, axis, judge = std::move(judge)](const Points& lines, const Patch& patch) {
        const Interval range = patch.cell[*patch.across];
        std::vector<std::size_t> hit;
        std::vector<double> values;
        Columns normals;
        for (std::size_t i = 0; i < lines.size(); ++i) {
            Vector3 point = geometry.position(lines, i);
            for (const double value : face.crossings(point, axis)) {
                point[axis] = std::clamp(value, range.low, range.high);
                if (std::abs(point[axis] - value) > geometry.hairs[*patch.across]) {
                    continue;
                }
                if (const std::optional<Vector3> normal = judge(point)) {
                    hit.push_back(i);
                    values.push_back(point[axis]);
                    add_normal(geometry, *normal, normals);
                }
            }
        }
        Points points = lines.select(hit);
        points.coordinates[*patch.across] = std::move(values);
        points.normals = std::move(normals);
        return points;
    };
}

// Points of the region in a cell that fixes some space coordinates. They get normals if all lie on smooth boundary.
Lift into_slice(const Geometry& geometry, const Region::Selection& part, bool boundary_only) {
    return [&geometry, part, boundary_only](const Points& seeds, const Patch& patch) {
        const Region& region = *geometry.region;
        Points points = keep_if(seeds, [&](std::size_t i) {
            const Vector3 point = geometry.position(seeds, i);
            return boundary_only ? !region.normals_at(point, part).empty() : region.contains(point);
        });
        for (std::size_t i = 0; i < points.size(); ++i) {
            std::vector<Vector3> normals = region.normals_at(geometry.position(points, i), part);
            // Where the slice ends on another face, its own is meant.
            for (std::size_t axis = 0; axis < geometry.space.size(); ++axis) {
                if (patch.cell[geometry.space[axis]].length() > 0) {
                    std::erase_if(normals, [&](const Vector3& normal) { return std::abs(normal[axis]) > 1e-9; });
                }
            }
            const auto agrees = [&](const Vector3& normal) { return dot(normal, normals[0]) > 1 - 1e-9; };
            if (normals.empty() || !std::ranges::all_of(normals, agrees)) {
                points.normals.clear();
                break;
            }
            add_normal(geometry, normals[0], points.normals);
        }
        return points;
    };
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
        if (place.where) {
            m_cuts = find_cuts({&*place.where, 1}, geometry.box, geometry.parameters);
            m_where = std::make_shared<Evaluator>(std::span(&*place.where, 1), geometry.parameters);
        }
    }

    std::vector<Patch> make() && {
        const bool surface = m_place.surface != Place::Surface::None;
        if (!m_geometry.region) {
            surface ? add_box_sides() : add_box();
        } else if (!surface || m_free.empty()) {
            add_region();
        } else if (m_geometry.space.size() == 2 && m_free.size() == 2) {
            add_outline();
        } else {
            add_faces();
        }
        return std::move(m_patches);
    }

private:
    [[nodiscard]] bool reaches(int coordinate, double value) const {
        return common(m_cell[coordinate], {value, value}, m_geometry.hairs[coordinate]).has_value();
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
             .full = true,
             .lift = touched.size() == 1 ? with_normal(touched[0].coordinate, touched[0].outward) : Lift()});
    }

    void add_box_sides() {
        std::vector<Side> sides = m_geometry.sides;
        std::erase_if(sides, [&](const Side& side) { return !reaches(side.coordinate, side.value); });
        if (std::ranges::any_of(sides, [&](const Side& side) { return m_cell[side.coordinate].length() == 0; })) {
            add_box();
        } else if (sides.size() > 24) {
            m_cuts.clear();
            add({.cell = m_cell, .full = true, .lift = onto_sides(sides)});
        } else {
            for (const Side& side : sides) {
                Patch patch{.cell = m_cell, .full = true, .lift = with_normal(side.coordinate, side.outward)};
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
        Lift lift = [&geometry = m_geometry](const Points& seeds, const Patch&) {
            return keep_if(seeds, [&](std::size_t i) { return geometry.region->holds(geometry.position(seeds, i)); });
        };
        if (m_free.size() < m_geometry.space.size()) {
            lift = into_slice(m_geometry, selection(), m_place.surface != Place::Surface::None);
        }
        add({.cell = *cell, .trimmed = true, .lift = lift});
    }

    // Among the free coordinates if it can be, the one that a normal points along most in the box scaled to a cube.
    [[nodiscard]] int steepest_axis(const Vector3& normal) const {
        const auto steepness = [&](int axis) {
            const double slope = std::abs(normal[axis]);
            return std::pair(slope > 1e-12 && std::ranges::count(m_free, axis) > 0,
                             slope * m_geometry.region->hair()[axis]);
        };
        return std::ranges::max({0, 1, 2}, {}, steepness);
    }

    void add_face(const Face& face, int axis, Patch patch, const Judge& judge) {
        const std::optional<Box> cell = cell_within(face.bounds, axis);
        if (!cell || !overlap(face.bounds, m_geometry.bounds_of(m_cell), m_geometry.region->hair())) {
            return;
        }
        patch.cell = *cell;
        patch.across = m_geometry.space[axis];
        Interval& range = patch.cell[*patch.across];
        range = {std::clamp(face.bounds[axis].low, range.low, range.high),
                 std::clamp(face.bounds[axis].high, range.low, range.high)};
        patch.lift = onto_face(m_geometry, face, axis, judge);
        add(std::move(patch), &face);
    }

    void add_outline() {
        const int node = selection().node;
        for (const Curve& curve : m_geometry.outline) {
            if (m_geometry.region->separates(node, curve.sides) && !m_geometry.through_open_side(curve.sides[1])) {
                add_face(curve.face, steepest_axis(curve.normal(curve.at(0.5))), {},
                         [&curve](const Vector3& point) { return curve.normal(point); });
            }
        }
    }

    void add_faces() {
        const auto part = std::make_shared<Region::Selection>(selection());
        for (const Face& face : m_geometry.region->faces()) {
            if (!std::ranges::binary_search(part->primitives, face.primitive)) {
                continue;
            }
            const Judge judge = [&geometry = m_geometry, &face, part](const Vector3& point) {
                const std::optional<Vector3> normal = geometry.region->outward(face, point, *part);
                return normal && !geometry.through_open_side(geometry.region->straddle(point, *normal)[1])
                           ? normal
                           : std::nullopt;
            };
            for (const int axis : face.flat() ? std::vector{steepest_axis(face.slope)} : m_free) {
                add_face(face, axis, {.shared = !face.flat(), .trimmed = true}, judge);
            }
        }
    }

    // Shrinks the cell to the face's shadow in it, so that few points miss however small the cell is.
    bool tighten(Patch& patch, const Face& face) const {
        Bounds bounds = m_geometry.bounds_of(patch.cell);
        for (const int axis : m_free) {
            if (m_geometry.space[axis] == patch.across) {
                bounds[axis].low -= m_geometry.hairs[*patch.across] * 1e-4;
                bounds[axis].high += m_geometry.hairs[*patch.across] * 1e-4;
            }
        }
        return std::ranges::all_of(m_free, [&](int axis) {
            const int c = m_geometry.space[axis];
            if (c == patch.across || patch.cell[c].length() == 0) {
                return true;
            }
            patch.cell[c] = face.reach(bounds, axis);
            return patch.cell[c].length() > m_geometry.hairs[c];
        });
    }

    // Cut where `where` changes, the smallest part that it selects is found and measured exactly.
    [[nodiscard]] std::vector<Box> split(const Box& whole) const {
        std::vector<Box> cells{whole};
        for (std::size_t c = 0; c < m_cuts.size(); ++c) {
            std::vector<double> ends = m_cuts[c];
            tidy_cuts(ends, whole[c], m_geometry.hairs[c]);
            if (ends.empty() || cells.size() * ends.size() > 128) {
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

    void add(Patch patch, const Face* face = nullptr) {
        if (m_where) {
            patch.full = false;
            patch.lift = [lift = patch.lift, where = m_where](Points seeds, const Patch& self) {
                const Points points = lift ? lift(std::move(seeds), self) : std::move(seeds);
                const Columns wanted = where->run(points);
                return keep_if(points, [&](std::size_t i) { return wanted[0][i] != 0; });
            };
        }
        for (Box& cell : split(patch.cell)) {
            patch.cell = std::move(cell);
            if (!face || tighten(patch, *face)) {
                m_patches.push_back(patch);
            }
        }
    }

    const Geometry& m_geometry;
    const Place& m_place;
    Box m_cell;
    std::vector<int> m_free; // among the space coordinates
    Columns m_cuts;
    std::shared_ptr<const Evaluator> m_where;
    std::vector<Patch> m_patches;
};

Lift onto_level(const Geometry& geometry, const Expr& level) {
    std::vector<Expr> gradient;
    gradient.reserve(geometry.box.size());
    for (std::size_t c = 0; c < geometry.box.size(); ++c) {
        gradient.push_back(partial(level, coordinate(static_cast<int>(c))));
    }
    return [values = Evaluator({&level, 1}, geometry.parameters),
            slopes = Evaluator(gradient, geometry.parameters)](const Points& lines, const Patch& patch) {
        Points points = find_crossings(values, lines, *patch.across, patch.cell[*patch.across], 32);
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
                range = {range.low - geometry.hairs[axis], range.high + geometry.hairs[axis]};
            }
        }
    }
    return patches;
}

} // namespace pinnate
