#include "geometry/csg/loops.hpp"

#include "geometry/csg/contour.hpp"
#include "geometry/csg/patterns.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <numbers>
#include <numeric>
#include <ranges>

namespace pinnate {
namespace {

// A probe lies no deeper in a loop than this share of its mean thickness.
constexpr double loop_probe_depth_share = 0.01;
// Short chords tell apart curves that leave a vertex with one tangent.
constexpr double link_chord_share = 0.01;

class LinkJoiner {
public:
    LinkJoiner(std::span<const PathLink> links, bool directed) : m_links(links), m_used(links.size()) {
        for (std::size_t i = 0; i < links.size(); ++i) {
            m_leaving[links[i].from].push_back({i, false});
            if (!directed) {
                m_leaving[links[i].to].push_back({i, true});
            }
        }
        for (const auto& [vertex, moves] : m_leaving) {
            if (!directed && moves.size() % 2 != 0) {
                m_odd.push_back(vertex);
            }
        }
    }

    std::vector<LinkChain> run() && {
        std::ranges::for_each(m_odd, [this](int vertex) { walk_from(vertex); });
        for (std::size_t i = 0; i < m_links.size(); ++i) {
            while (!m_used[i]) {
                walk_from(m_links[i].from);
            }
        }
        return std::move(m_chains);
    }

private:
    struct Move {
        std::size_t link = 0;
        bool backwards = false;
    };

    // Away from the vertex at which the move starts.
    [[nodiscard]] Vector3 heading_of(const Move& move) const {
        const SegmentPath& path = m_links[move.link].path;
        const Segment first = move.backwards ? path.back().reversed() : path.front();
        return step(first.at(link_chord_share), -1, first.from);
    }

    [[nodiscard]] std::optional<Move> next_from(int vertex, std::span<const Move> moves) {
        std::vector<Move>& choices = m_leaving[vertex];
        std::erase_if(choices, [this](const Move& move) { return m_used[move.link]; });
        if (choices.size() < 2 || moves.empty()) {
            return choices.empty() ? std::nullopt : std::optional(choices.front());
        }
        const Vector3 back = heading_of({moves.back().link, !moves.back().backwards});
        return std::ranges::min(choices, {}, [&](const Move& move) {
            const double clockwise = std::atan2(cross_in_plane(heading_of(move), back), dot(heading_of(move), back));
            return clockwise > 0 ? clockwise : clockwise + 2 * std::numbers::pi;
        });
    }

    void walk_from(int vertex) {
        std::vector<Move> moves;
        std::vector<int> starts;
        std::map<int, std::size_t> visits; // how many moves led to each vertex on the way
        while (const std::optional<Move> move = next_from(vertex, moves)) {
            visits[vertex] = moves.size();
            starts.push_back(vertex);
            moves.push_back(*move);
            m_used[move->link] = true;
            vertex = move->backwards ? m_links[move->link].from : m_links[move->link].to;
            if (const auto earlier = visits.find(vertex); earlier != visits.end()) {
                const std::size_t kept = earlier->second;
                add_chain(std::span(moves).subspan(kept), true);
                std::ranges::for_each(std::span(starts).subspan(kept), [&](int start) { visits.erase(start); });
                moves.resize(kept);
                starts.resize(kept);
            }
        }
        if (!moves.empty()) {
            add_chain(moves, false);
        }
    }

    void add_chain(std::span<const Move> moves, bool closed) {
        LinkChain& chain = m_chains.emplace_back(LinkChain{.closed = closed});
        for (const auto& [link, backwards] : moves) {
            const SegmentPath& path = m_links[link].path;
            for (std::size_t i = 0; i < path.size(); ++i) {
                chain.path.push_back(backwards ? path[path.size() - 1 - i].reversed() : path[i]);
            }
            chain.links.push_back(link);
        }
    }

    std::span<const PathLink> m_links;
    std::vector<bool> m_used;
    std::map<int, std::vector<Move>> m_leaving;
    std::vector<int> m_odd;
    std::vector<LinkChain> m_chains;
};

// Just inside the loop, beside each of its segments.
std::vector<Vector3> probes_within(const SegmentPath& path, const Contour& contour, double area, double margin) {
    double length = 0;
    std::ranges::for_each(path, [&](const Segment& each) { length += each.chord(); });
    const double depth = std::copysign(std::min(margin, loop_probe_depth_share * std::abs(area) / length), area);
    std::vector<Vector3> probes;
    for (const Segment& each : path) {
        const Vector3 along = each.tangent(std::numbers::egamma);
        const Vector3 probe = step(each.at(std::numbers::egamma), depth, {-along[1], along[0], 0});
        if (each.from != each.to && contour.holds(probe)) {
            probes.push_back(probe);
        }
    }
    return probes;
}

} // namespace

std::vector<LinkChain> join_links(std::span<const PathLink> links, bool directed) {
    return LinkJoiner(links, directed).run();
}

std::optional<Vector3> find_miswound(std::span<const LoopShape> loops, double margin) {
    std::vector<std::pair<Contour, int>> windings;
    for (const LoopShape& loop : loops) {
        windings.emplace_back(Contour(loop.path), area_within(loop.path) > 0 ? 1 : -1);
    }
    for (const LoopShape& loop : loops) {
        const Segment& edge = *std::ranges::max_element(loop.path, {}, &Segment::chord);
        const Vector3 along = edge.tangent(std::numbers::egamma);
        const Vector3 probe = step(edge.at(std::numbers::egamma), margin, {-along[1], along[0], 0});
        int turns = 0;
        for (const auto& [contour, sign] : windings) {
            turns += holds(contour.bounds(), probe) && contour.holds(probe) ? sign : 0;
        }
        if (turns != 1) {
            return probe;
        }
    }
    return {};
}

Shape within_loops(std::vector<LoopShape> loops, double margin, const OverlapRefusal& refuse) {
    std::vector<Contour> contours;
    std::vector<double> areas;
    for (const LoopShape& loop : loops) {
        contours.emplace_back(loop.path);
        areas.push_back(area_within(loop.path));
    }
    std::vector<std::size_t> order(loops.size());
    std::iota(order.begin(), order.end(), 0);
    std::ranges::stable_sort(order, {}, [&](std::size_t i) { return std::abs(areas[i]); });
    // From the smallest, so that each has its holes when it becomes one. Those that are in no other go last.
    std::vector<std::vector<Shape>> holes(loops.size() + 1);
    std::vector<int> depths(loops.size() + 1);
    for (auto inner = order.begin(); inner != order.end(); ++inner) {
        const std::vector<Vector3> probes = probes_within(loops[*inner].path, contours[*inner], areas[*inner], margin);
        const auto outer = std::find_if(inner + 1, order.end(), [&](std::size_t other) {
            if (!overlap(contours[other].bounds(), contours[*inner].bounds(), {})) {
                return false;
            }
            const auto is_in = [&](const Vector3& probe) { return contours[other].holds(probe); };
            const auto shared = std::ranges::find_if(probes, is_in);
            if (shared != probes.end() && !std::ranges::all_of(probes, is_in)) {
                refuse(*inner, other, *shared);
            }
            return shared != probes.end();
        });
        Shape shape = std::move(loops[*inner].shape);
        if (!holes[*inner].empty()) {
            Shape cut{.kind = Shape::Kind::Difference};
            cut.parts.push_back(std::move(shape));
            cut.parts.push_back(union_of(std::move(holes[*inner])));
            shape = std::move(cut);
        }
        const std::size_t parent = outer == order.end() ? loops.size() : *outer;
        holes[parent].push_back(std::move(shape));
        // Shapes are walked by recursion.
        constexpr int deepest_nesting = 64;
        depths[parent] = std::max(depths[parent], depths[*inner] + 1);
        if (depths[parent] > deepest_nesting) {
            throw InputError("Loops may lie within one another only 64 deep.");
        }
    }
    return union_of(std::move(holes.back()));
}

} // namespace pinnate
