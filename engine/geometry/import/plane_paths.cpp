#include "geometry/import/plane_paths.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <utility>

namespace pinnate {
namespace {

// As shares of the part's size. Segments are merged only if that moves them by far less than the geometric tolerance.
constexpr double merging_share = 1e-12;
// A circle with a larger radius has too few digits left to tell its sides apart. Chords follow it this closely.
constexpr double largest_radius_share = 1e3;
constexpr double flat_arc_share = 1e-7;
// A merged arc turns by no more than a half turn, and rounding.
constexpr double most_merged_turn = 3.2;

} // namespace

void align_coordinates(std::span<Vector3* const> points, double size) {
    const double reach = aligned_share * size;
    for (const int axis : {0, 1}) {
        std::vector<double*> values(points.size());
        std::ranges::transform(points, values.begin(), [&](Vector3* point) { return &(*point)[axis]; });
        std::ranges::sort(values, {}, [](const double* value) { return *value; });
        for (auto first = values.begin(); first != values.end();) {
            const auto end =
                std::find_if(first, values.end(), [&](const double* each) { return *each > **first + reach; });
            double chosen = **first;
            if (chosen != **(end - 1)) {
                chosen = **std::ranges::min_element(first, end, {},
                                                    [](const double* each) { return fmt::format("{}", *each).size(); });
            }
            std::for_each(std::exchange(first, end), end,
                          [&](double* each) { *each = std::abs(chosen) <= reach ? 0 : chosen; });
        }
    }
}

// The chords to and from any point of an arc differ in direction by half its turn.
Segment segment_through(const Vector3& from, const Vector3& middle, const Vector3& to) {
    const Vector3 first = step(middle, -1, from);
    const Vector3 second = step(to, -1, middle);
    return {from, to, std::tan(std::atan2(cross_in_plane(first, second), dot(first, second)) / 2)};
}

std::optional<Segment> PathShaper::as_one(std::span<const Segment> run) const {
    const auto holds_run = [&](const Segment& whole) {
        double done = 0;
        return std::ranges::all_of(run, [&](const Segment& each) {
            const double reached = whole.fraction_nearest(each.to);
            return std::exchange(done, reached) <= reached && whole.distance(each.to) <= merging_share * m_size &&
                   whole.distance(each.at(0.5)) <= merging_share * m_size;
        });
    };
    if (const Segment line{run.front().from, run.back().to}; holds_run(line)) {
        return line;
    }
    const Segment arc = segment_through(run.front().from, run[run.size() / 2].at(0.5), run.back().to);
    return std::abs(arc.turn()) <= most_merged_turn && holds_run(arc) ? std::optional(arc) : std::nullopt;
}

SegmentPath PathShaper::merged(SegmentPath path, bool closed) const {
    for (std::size_t i = 0; closed && i < path.size(); ++i) {
        if (!as_one(std::array{path[(i + path.size() - 1) % path.size()], path[i]})) {
            std::ranges::rotate(path, path.begin() + static_cast<std::ptrdiff_t>(i));
            break;
        }
    }
    SegmentPath fewer;
    for (std::span<const Segment> rest = path; !rest.empty();) {
        // The run grows by steps that double, and then halve.
        std::size_t count = 1;
        Segment whole = rest.front();
        for (std::size_t more = 1; more > 0;) {
            const auto longer = count + more <= rest.size() ? as_one(rest.first(count + more)) : std::nullopt;
            whole = longer.value_or(whole);
            count += longer ? more : 0;
            more = longer ? 2 * more : more / 2;
        }
        fewer.push_back(whole);
        rest = rest.subspan(count);
    }
    return fewer;
}

SegmentPath PathShaper::straightened(const SegmentPath& path) const {
    SegmentPath result;
    for (const Segment& each : path) {
        if (each.bulge == 0 || each.radius() <= largest_radius_share * m_size) {
            result.push_back(each);
            continue;
        }
        const double height = std::abs(each.bulge) * each.chord() / 2;
        const int count = 1 + static_cast<int>(std::sqrt(height / (flat_arc_share * m_size)));
        for (int i = 0; i < count; ++i) {
            result.push_back({each.at(1.0 * i / count), each.at((i + 1.0) / count)});
        }
    }
    return result;
}

Shape PathShaper::contour_of(const SegmentPath& path) const {
    Shape shape{.kind = Shape::Kind::Contour};
    for (const Segment& each : straightened(path)) {
        shape.sizes.insert(shape.sizes.end(), {m_scale * each.from[0], m_scale * each.from[1], each.bulge});
    }
    return shape;
}

LoopShape PathShaper::loop(const SegmentPath& path) const {
    const SegmentPath fewer = merged(path, true);
    const Segment first = std::ranges::max(fewer, {}, &Segment::chord);
    const bool is_circle = std::ranges::all_of(fewer, [&](const Segment& each) {
        return each.bulge * first.bulge > 0 &&
               distance_in_plane(each.centre(), first.centre()) <= aligned_share * m_size;
    });
    if (is_circle) {
        const Vector3 centre = step({}, m_scale, first.centre());
        return {fewer, {.kind = Shape::Kind::Disk, .sizes = {centre[0], centre[1], m_scale * first.radius()}}};
    }
    return {fewer, contour_of(fewer)};
}

Shape PathShaper::piece(const SegmentPath& path) const {
    Shape shape = contour_of(merged(path, false));
    shape.sizes.insert(shape.sizes.end(), {m_scale * path.back().to[0], m_scale * path.back().to[1], 0});
    return shape;
}

std::string point_in_words(const Vector3& point) {
    return fmt::format("({:.7g}, {:.7g})", point[0], point[1]);
}

void require_few_edges(std::size_t count, const PartFile& file) {
    if (count > most_part_edges) {
        throw InputError("A plane part is limited to 10,000 lines and arcs, and a spline counts as some dozens.",
                         {file.name});
    }
}

} // namespace pinnate
