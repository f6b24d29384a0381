#include "geometry/import/drawing.hpp"

#include "geometry/csg/contour.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <numeric>
#include <set>
#include <utility>

// Curves are joined where their ends meet: first within each layer, so that materials may share an edge, and then all
// that are left. An open curve that only runs along a loop marks a side.
namespace pinnate {
namespace {

// Ends are joined if they are within this share of the drawing's size, as files with five digits need.
constexpr double drawing_gap_share = 1e-5;

SegmentPath whole_path(const DrawnCurve& curve) {
    SegmentPath path;
    for (const SegmentPath& stretch : curve.stretches) {
        path.insert(path.end(), stretch.begin(), stretch.end());
    }
    return path;
}

double size_of(std::span<const DrawnCurve> curves) {
    SegmentPath all;
    for (const DrawnCurve& curve : curves) {
        std::ranges::copy(whole_path(curve), std::back_inserter(all));
    }
    return diagonal_of(bounds_of(all));
}

class DrawingAssembler {
public:
    DrawingAssembler(std::vector<DrawnCurve> curves, const PartFile& file, double scale)
        : m_curves(std::move(curves)), m_file(file), m_size(size_of(m_curves)), m_gap(drawing_gap_share * m_size),
          m_scale(scale), m_shaper(m_size, scale) {}

    ImportedPart run() && {
        drop_short_segments();
        join_ends();
        std::map<std::string, Indices> layers;
        for (std::size_t i = 0; i < m_curves.size(); ++i) {
            layers[m_curves[i].layer].push_back(i);
        }
        ImportedPart part{.dimensions = 2};
        std::map<std::string, Indices> own_loops;
        Indices loose;
        for (const auto& [layer, curves] : layers) {
            const std::size_t before = m_loops.size();
            std::ranges::copy(take_loops(curves), std::back_inserter(loose));
            own_loops[layer] = loops_from(before);
        }
        close_across_layers(std::move(loose));
        part.whole = enclosed_by(loops_from(0));
        for (const auto& [layer, curves] : layers) {
            if (!own_loops[layer].empty()) {
                part.regions.push_back(layers.size() == 1 ? part.whole : enclosed_by(own_loops[layer]));
                part.regions.back().names = {layer};
            }
            add_sides(layer, curves, part.sides);
        }
        return part;
    }

private:
    using Indices = std::vector<std::size_t>;

    struct Loop {
        SegmentPath path;
        Indices curves;
        Bounds bounds{};
        double area = 0;
    };

    [[noreturn]] void fail(std::size_t curve, const std::string& reason) const {
        throw InputError(reason, {m_file.name, m_curves[curve].line});
    }

    [[nodiscard]] std::string name_of(std::size_t curve) const {
        return fmt::format("the curve at line {}, on the layer '{}'", m_curves[curve].line, m_curves[curve].layer);
    }

    [[nodiscard]] Indices loops_from(std::size_t first) const {
        Indices indices(m_loops.size() - first);
        std::iota(indices.begin(), indices.end(), first);
        return indices;
    }

    void drop_short_segments() {
        for (DrawnCurve& curve : m_curves) {
            const Vector3 start = curve.stretches.front().front().from;
            const Vector3 end = curve.stretches.back().back().to;
            Vector3 reached = start;
            for (SegmentPath& stretch : curve.stretches) {
                for (const Segment& each : std::exchange(stretch, {})) {
                    if (distance_in_plane(reached, each.to) > (curve.is_fitted ? aligned_share * m_size : m_gap)) {
                        stretch.push_back({std::exchange(reached, each.to), each.to, each.bulge});
                    }
                }
            }
            std::erase_if(curve.stretches, [](const SegmentPath& stretch) { return stretch.empty(); });
            if (!curve.stretches.empty()) {
                curve.stretches.back().back().to = end;
            }
        }
        std::erase_if(m_curves, [](const DrawnCurve& curve) { return curve.stretches.empty(); });
    }

    // Moves `end` to the vertex that is near it, which may be new.
    int vertex_at(Vector3& end) {
        for (auto near = m_by_x.lower_bound(end[0] - m_gap); near != m_by_x.upper_bound(end[0] + m_gap); ++near) {
            if (distance_in_plane(m_vertices[near->second], end) <= m_gap) {
                end = m_vertices[near->second];
                return near->second;
            }
        }
        m_vertices.push_back(end);
        return m_by_x.emplace(end[0], m_vertices.size() - 1)->second;
    }

    void join_ends() {
        m_links.resize(m_curves.size());
        // Lines go first, since their ends are written, and not computed from angles.
        for (const bool straight : {true, false}) {
            for (std::size_t i = 0; i < m_curves.size(); ++i) {
                std::vector<SegmentPath>& stretches = m_curves[i].stretches;
                if ((stretches.front().front().bulge == 0) == straight) {
                    m_links[i] = {vertex_at(stretches.front().front().from), vertex_at(stretches.back().back().to)};
                }
            }
        }
        std::vector<Vector3*> points;
        for (DrawnCurve& curve : m_curves) {
            for (SegmentPath& stretch : curve.stretches) {
                std::ranges::for_each(stretch,
                                      [&](Segment& each) { points.insert(points.end(), {&each.from, &each.to}); });
            }
        }
        align_coordinates(points, m_size);
        for (std::size_t i = 0; i < m_curves.size(); ++i) {
            m_links[i].path = whole_path(m_curves[i]);
        }
    }

    [[nodiscard]] bool is_on(const SegmentPath& path, const Vector3& point) const {
        return std::ranges::any_of(path, [&](const Segment& each) {
            return distance_in_plane(each.from, point) <= each.chord() * (1 + std::abs(each.bulge)) + m_gap &&
                   each.distance(point) <= m_gap;
        });
    }

    // Tried at a few points.
    template <typename Test>
    static bool holds_along(const SegmentPath& path, Test test) {
        constexpr std::size_t most_tried = 8;
        for (std::size_t i = 0; i < path.size(); i += 1 + path.size() / most_tried) {
            if (!test(path[i].at(0.5)) || !test(path[i].from)) {
                return false;
            }
        }
        return test(path.back().to);
    }

    [[nodiscard]] bool runs_along(const SegmentPath& path, const SegmentPath& other) const {
        return holds_along(path, [&](const Vector3& point) { return is_on(other, point); });
    }

    [[nodiscard]] bool only_marks(std::size_t curve) const {
        return holds_along(m_links[curve].path, [&](const Vector3& point) {
            return std::ranges::any_of(m_loops, [&](const Loop& loop) {
                return holds(loop.bounds, point, {m_gap, m_gap, 0}) && is_on(loop.path, point);
            });
        });
    }

    [[nodiscard]] std::map<int, Indices> curves_by_end(const Indices& curves) const {
        std::map<int, Indices> ends;
        for (const std::size_t curve : curves) {
            ends[m_links[curve].from].push_back(curve);
            ends[m_links[curve].to].push_back(curve);
        }
        return ends;
    }

    [[nodiscard]] Indices without_copies(Indices curves) const {
        std::map<std::pair<int, int>, Indices> kept;
        std::erase_if(curves, [&](std::size_t curve) {
            Indices& alike = kept[std::minmax(m_links[curve].from, m_links[curve].to)];
            const bool is_copy = std::ranges::any_of(
                alike, [&](std::size_t other) { return runs_along(m_links[curve].path, m_links[other].path); });
            alike.resize(alike.size() + (is_copy ? 0 : 1), curve);
            return is_copy;
        });
        return curves;
    }

    // Whatever leads to a loose end is taken out of `curves`, and returned.
    Indices take_dangling(Indices& curves) const {
        std::map<int, Indices> ends = curves_by_end(curves);
        std::set<std::size_t> dangling;
        for (auto& [start, own] : ends) {
            for (int vertex = start; ends.at(vertex).size() == 1;) {
                const std::size_t curve = ends.at(vertex).front();
                dangling.insert(curve);
                ends.at(vertex).clear();
                vertex = m_links[curve].from + m_links[curve].to - vertex;
                std::erase(ends.at(vertex), curve);
            }
        }
        std::erase_if(curves, [&](std::size_t curve) { return dangling.contains(curve); });
        return {dangling.begin(), dangling.end()};
    }

    void add_loop(SegmentPath path, Indices curves) {
        const double area = std::abs(area_within(path));
        const Bounds bounds = bounds_of(path);
        // A figure of eight may have no area either, but is refused later.
        if (area > m_gap * diagonal_of(bounds) / 2 || find_crossing(path, m_gap)) {
            m_loops.push_back({std::move(path), std::move(curves), bounds, area});
        }
    }

    // Returns the curves that are in no loop. Where an odd number meet, there is no telling which belong together.
    Indices take_loops(Indices curves) {
        std::erase_if(curves, [&](std::size_t curve) {
            const bool is_closed = m_links[curve].from == m_links[curve].to;
            if (is_closed) {
                add_loop(m_links[curve].path, {curve});
            }
            return is_closed;
        });
        curves = without_copies(std::move(curves));
        Indices loose = take_dangling(curves);
        if (std::ranges::any_of(curves_by_end(curves), [](const auto& end) { return end.second.size() % 2 != 0; })) {
            loose.insert(loose.end(), curves.begin(), curves.end());
            return loose;
        }
        std::vector<PathLink> links(curves.size());
        std::ranges::transform(curves, links.begin(), [&](std::size_t curve) { return m_links[curve]; });
        for (LinkChain& chain : join_links(links, false)) {
            std::ranges::for_each(chain.links, [&](std::size_t& link) { link = curves[link]; });
            add_loop(std::move(chain.path), std::move(chain.links));
        }
        return loose;
    }

    void close_across_layers(Indices loose) {
        const auto marks = [this](std::size_t curve) { return only_marks(curve); };
        std::erase_if(loose, marks);
        loose = take_loops(std::move(loose));
        std::erase_if(loose, marks);
        if (!loose.empty()) {
            refuse_open(loose);
        }
        if (m_loops.empty()) {
            throw InputError("The drawing's curves enclose no area.", {m_file.name});
        }
    }

    [[noreturn]] void refuse_open(const Indices& loose) const {
        const std::string advice = "If the curve is no part of the outline, delete it, or list the layers to read, as "
                                   "in layers = [\"outline\"].";
        const std::map<int, Indices> ends = curves_by_end(loose);
        std::vector<std::pair<Vector3, std::size_t>> tips;
        for (const auto& [vertex, curves] : ends) {
            if (curves.size() == 1) {
                tips.emplace_back(m_vertices[vertex], curves.front());
            }
        }
        if (tips.empty()) {
            const auto fork = std::ranges::max_element(ends, {}, [](const auto& end) { return end.second.size() % 2; });
            fail(fork->second.front(),
                 fmt::format("The outline forks at {}, where {} curves meet. Give each region a closed outline of its "
                             "own. {}",
                             point_in_words(m_vertices[fork->first]), fork->second.size(), advice));
        }
        const auto [tip, curve] = tips.front();
        std::string gap;
        if (tips.size() > 1) {
            const auto distance = [from = tip](const auto& other) { return distance_in_plane(other.first, from); };
            const auto nearest = std::ranges::min(std::span(tips).subspan(1), {}, distance);
            gap = fmt::format(" The nearest other loose end is {:.3g} away, at {}.", distance(nearest),
                              point_in_words(nearest.first));
        }
        fail(curve, fmt::format("The outline is open: this curve, on the layer '{}', has a loose end at {}.{} {}",
                                m_curves[curve].layer, point_in_words(tip), gap, advice));
    }

    // The curve of a loop that one of its segments comes from.
    [[nodiscard]] std::size_t curve_near(std::size_t loop, const Segment& segment) const {
        const Indices& curves = m_loops[loop].curves;
        const auto found = std::ranges::find_if(
            curves, [&](std::size_t curve) { return is_on(m_links[curve].path, segment.at(0.5)); });
        return found != curves.end() ? *found : curves.front();
    }

    void refuse_crossings(const Indices& loops) const {
        SegmentPath segments;
        Indices owners;
        for (const std::size_t loop : loops) {
            segments.insert(segments.end(), m_loops[loop].path.begin(), m_loops[loop].path.end());
            owners.resize(segments.size(), loop);
        }
        if (const std::optional<SegmentCrossing> crossing = find_crossing(segments, m_gap)) {
            const auto [first, second] = crossing->segments;
            const std::size_t one = curve_near(owners[first], segments[first]);
            const std::size_t other = curve_near(owners[second], segments[second]);
            fail(one, fmt::format("This curve crosses {} at {}. Trim them to one outline.",
                                  one == other ? "itself" : name_of(other) + ',', point_in_words(crossing->point)));
        }
    }

    [[nodiscard]] Shape ellipse_of(std::size_t curve) const {
        Shape shape{.kind = Shape::Kind::Ellipse};
        std::ranges::for_each(*m_curves[curve].ellipse, [&](double size) { shape.sizes.emplace_back(m_scale * size); });
        return shape;
    }

    [[nodiscard]] Shape enclosed_by(const Indices& all) const {
        Indices loops; // each once, however often it is drawn
        std::ranges::copy_if(all, std::back_inserter(loops), [&](std::size_t index) {
            const Loop& loop = m_loops[index];
            return std::ranges::none_of(loops, [&](std::size_t other) {
                return overlap(loop.bounds, m_loops[other].bounds, {}) &&
                       std::abs(loop.area - m_loops[other].area) <= 4 * m_gap * diagonal_of(loop.bounds) &&
                       runs_along(loop.path, m_loops[other].path);
            });
        });
        refuse_crossings(loops);
        std::vector<LoopShape> shapes;
        for (const std::size_t index : loops) {
            const Loop& loop = m_loops[index];
            shapes.push_back(m_curves[loop.curves.front()].ellipse
                                 ? LoopShape{loop.path, ellipse_of(loop.curves.front())}
                                 : m_shaper.loop(loop.path));
        }
        return within_loops(std::move(shapes), m_gap, [&](std::size_t one, std::size_t other, const Vector3& point) {
            fail(m_loops[loops[one]].curves.front(),
                 fmt::format("This curve's loop partly overlaps that of {}, at {}. Trim them to one outline.",
                             name_of(m_loops[loops[other]].curves.front()), point_in_words(point)));
        });
    }

    void add_sides(const std::string& layer, const Indices& curves, std::vector<NamedSide>& sides) const {
        NamedSide own{.name = layer};
        for (const std::size_t index : curves) {
            const DrawnCurve& curve = m_curves[index];
            if (curve.ellipse) {
                own.pieces.push_back(ellipse_of(index));
                continue;
            }
            for (const SegmentPath& stretch : curve.stretches) {
                own.pieces.push_back(m_shaper.piece(stretch));
                if (curve.is_fitted && stretch.size() > 1) {
                    sides.push_back({.pieces = {own.pieces.back()}});
                }
            }
        }
        sides.push_back(std::move(own));
    }

    std::vector<DrawnCurve> m_curves;
    const PartFile& m_file;
    double m_size;
    double m_gap;
    double m_scale;
    PathShaper m_shaper;
    std::vector<Vector3> m_vertices;
    std::multimap<double, int> m_by_x;
    std::vector<PathLink> m_links; // one for each curve
    std::vector<Loop> m_loops;
};

} // namespace

ImportedPart part_of_drawing(std::vector<DrawnCurve> curves, const PartFile& file, std::optional<double> stated_unit) {
    ImportedPart part = DrawingAssembler(std::move(curves), file, file.scale(stated_unit)).run();
    part.stated_unit = stated_unit;
    return part;
}

} // namespace pinnate
