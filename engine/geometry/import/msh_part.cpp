#include "geometry/csg/contour.hpp"
#include "geometry/import/element_mesh.hpp"
#include "geometry/import/formats.hpp"
#include "geometry/import/plane_paths.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <numbers>
#include <numeric>
#include <set>

// A mesh gives its geometry alone. The outline of some cells is those of their edges that no other of them has the
// other way round. An edge of the second order is the arc through its three nodes.
namespace pinnate {
namespace {

// Edges that turn by less, and whose lengths are within this ratio, follow one curve.
constexpr double smooth_facet_turn = std::numbers::pi / 6 * 1.001;
constexpr double smooth_facet_ratio = 3;
constexpr double mesh_margin_share = 1e-8;
// Before those along one line are merged.
constexpr std::size_t most_outline_facets = 500'000;

class PlaneMeshPart {
public:
    PlaneMeshPart(ElementMesh mesh, const PartFile& file) : m_mesh(std::move(mesh)), m_file(file) {
        Bounds bounds = bounds_between(node(m_mesh.elements[2][0].nodes[0]), node(m_mesh.elements[2][0].nodes[0]));
        for (const ElementMesh::Element& cell : m_mesh.elements[2]) {
            for (const int index : cell.nodes) {
                for (int axis = 0; axis < 3; ++axis) {
                    const double value = node(index)[axis];
                    bounds.at(axis) = {std::min(bounds.at(axis).low, value), std::max(bounds.at(axis).high, value)};
                }
            }
        }
        m_size = diagonal_of(bounds);
        if (bounds[2].length() > mesh_margin_share * m_size) {
            fail("The mesh has no solid cells, and does not lie flat in the plane of x and y. For a solid, mesh its "
                 "volume too, and put that in a physical group.");
        }
        std::vector<Vector3*> points;
        for (Vector3& each : m_mesh.nodes) {
            each[2] = 0;
            points.push_back(&each);
        }
        align_coordinates(points, m_size);
    }

    ImportedPart run() && {
        const PathShaper shaper(m_size, m_file.scale({}));
        std::vector<int> all(m_mesh.elements[2].size());
        std::iota(all.begin(), all.end(), 0);
        m_part.whole = covered_by(all, shaper);
        for (const ElementMesh::Group& group : m_mesh.groups) {
            if (group.dimension == 1) {
                m_part.sides.push_back(side_of(group, shaper));
            } else {
                m_part.regions.push_back(group.elements == all ? m_part.whole : covered_by(group.elements, shaper));
                m_part.regions.back().names = {group.name};
            }
        }
        return std::move(m_part);
    }

private:
    struct CellEdge {
        int from = 0;
        int to = 0;
        int middle = -1;
    };

    [[noreturn]] void fail(const std::string& reason) const { throw InputError(reason, {m_file.name}); }

    [[noreturn]] void refuse_overlap(const Vector3& point) const {
        fail(fmt::format("The mesh's cells overlap, or fold over, at {}.", point_in_words(point)));
    }

    [[nodiscard]] const Vector3& node(int index) const { return m_mesh.nodes[index]; }

    [[nodiscard]] Segment segment_of(const CellEdge& edge) const {
        const Segment chord{node(edge.from), node(edge.to)};
        return edge.middle < 0 || chord.distance(node(edge.middle)) <= aligned_share * m_size
                   ? chord
                   : segment_through(chord.from, node(edge.middle), chord.to);
    }

    // Anticlockwise.
    void add_edges(const ElementMesh::Element& cell, std::vector<CellEdge>& edges) const {
        const std::size_t corners = cell.kind == ElementMesh::Kind::Triangle ? 3 : 4;
        SegmentPath path;
        for (std::size_t i = 0; i < corners; ++i) {
            const CellEdge edge{cell.nodes[i], cell.nodes[(i + 1) % corners],
                                cell.order > 1 ? cell.nodes[corners + i] : -1};
            if (edge.from == edge.to) {
                continue; // a triangle, written as a quadrangle
            }
            edges.push_back(edge);
            path.push_back(segment_of(edge));
            if (path.back().from == path.back().to || !(std::abs(path.back().bulge) <= 1)) {
                fail(fmt::format("The element {} is degenerate at {}.", cell.number, point_in_words(node(edge.from))));
            }
        }
        if (!path.empty() && area_within(path) < 0) {
            std::ranges::for_each(std::span(edges).last(path.size()),
                                  [](CellEdge& edge) { std::swap(edge.from, edge.to); });
        }
    }

    [[nodiscard]] std::vector<PathLink> outline_of(std::span<const int> cells) const {
        std::vector<CellEdge> edges;
        std::ranges::for_each(cells, [&](int cell) { add_edges(m_mesh.elements[2][cell], edges); });
        const auto ends = [](const CellEdge& edge) { return std::pair(edge.from, edge.to); };
        std::ranges::sort(edges, {}, ends);
        if (const auto twice = std::ranges::adjacent_find(edges, {}, ends); twice != edges.end()) {
            refuse_overlap(segment_of(*twice).at(0.5));
        }
        std::vector<PathLink> links;
        for (const CellEdge& edge : edges) {
            if (!std::ranges::binary_search(edges, std::pair(edge.to, edge.from), {}, ends)) {
                links.push_back({edge.from, edge.to, {segment_of(edge)}});
            }
        }
        if (links.empty() || links.size() > most_outline_facets) {
            fail("The outline of a mesh or a group must have from 3 to 500,000 edges.");
        }
        return links;
    }

    void note_seams(std::span<const PathLink> links) {
        std::map<Vector3, int> nodes;
        for (const PathLink& link : links) {
            if (nodes.emplace(node(link.from), link.from).first->second != link.from) {
                m_part.notes.push_back(fmt::format("'{}' has two nodes at {}. Cells that touch are joined, whether or "
                                                   "not they share nodes, so a crack needs a width.",
                                                   m_file.name, point_in_words(node(link.from))));
                return;
            }
        }
    }

    // Runs of facets that `near` takes as one edge. Those that have merged are a line or a circle already.
    void add_smooth_runs(const SegmentPath& facets, const SegmentPath& merged, const PathShaper& shaper) {
        std::set<std::pair<Vector3, Vector3>> single;
        std::ranges::for_each(facets, [&](const Segment& each) { single.emplace(each.from, each.to); });
        const auto joins_last = [&](std::size_t index) {
            const Segment& last = merged[(index + merged.size() - 1) % merged.size()];
            const Segment& own = merged[index % merged.size()];
            return single.contains({last.from, last.to}) && single.contains({own.from, own.to}) &&
                   dot(last.tangent(1), own.tangent(0)) > std::cos(smooth_facet_turn) &&
                   std::abs(std::log(last.chord() / own.chord())) < std::log(smooth_facet_ratio);
        };
        std::size_t start = 0;
        while (start < merged.size() && joins_last(start)) {
            ++start;
        }
        SegmentPath run;
        for (std::size_t i = start; i < start + merged.size(); ++i) {
            run.push_back(merged[i % merged.size()]);
            if (i + 1 == start + merged.size() || !joins_last(i + 1)) {
                if (run.size() > 1) {
                    m_part.sides.push_back({.pieces = {shaper.piece(run)}});
                }
                run.clear();
            }
        }
    }

    Shape covered_by(std::span<const int> cells, const PathShaper& shaper) {
        const bool is_whole = cells.size() == m_mesh.elements[2].size();
        const std::vector<PathLink> links = outline_of(cells);
        std::vector<LoopShape> loops;
        SegmentPath segments;
        double area = 0;
        for (const LinkChain& chain : join_links(links, true)) {
            const double own = area_within(chain.path);
            if (std::abs(own) <= aligned_share * m_size * diagonal_of(bounds_of(chain.path))) {
                continue; // a crack
            }
            area += own;
            const SegmentPath& path = loops.emplace_back(shaper.loop(chain.path)).path;
            require_few_edges(m_edges += path.size(), m_file);
            segments.insert(segments.end(), path.begin(), path.end());
            if (is_whole) {
                add_smooth_runs(chain.path, path, shaper);
            }
        }
        if (!(area > 0)) {
            fail("The mesh, or one of its groups, covers no area.");
        }
        if (const std::optional<SegmentCrossing> crossing = find_crossing(segments, mesh_margin_share * m_size)) {
            refuse_overlap(crossing->point);
        }
        if (is_whole) {
            note_seams(links);
        }
        // As when an inclusion is meshed without being cut from what surrounds it, which would make it a hole.
        if (const std::optional<Vector3> point = find_miswound(loops, mesh_margin_share * m_size)) {
            refuse_overlap(*point);
        }
        return within_loops(std::move(loops), mesh_margin_share * m_size,
                            [this](std::size_t, std::size_t, const Vector3& point) { refuse_overlap(point); });
    }

    NamedSide side_of(const ElementMesh::Group& group, const PathShaper& shaper) {
        std::vector<PathLink> links;
        for (const int index : group.elements) {
            const std::vector<int>& nodes = m_mesh.elements[1][index].nodes;
            const Segment segment = segment_of({nodes[0], nodes[1], nodes.size() > 2 ? nodes[2] : -1});
            if (segment.from != segment.to && std::abs(segment.bulge) <= 1) {
                links.push_back({nodes[0], nodes[1], {segment}});
            }
        }
        NamedSide side{.name = group.name};
        for (const LinkChain& chain : join_links(links, false)) {
            require_few_edges(m_side_edges += side.pieces.emplace_back(shaper.piece(chain.path)).sizes.size() / 3 - 1,
                              m_file);
        }
        return side;
    }

    ElementMesh m_mesh;
    const PartFile& m_file;
    double m_size = 0;
    std::size_t m_edges = 0;
    std::size_t m_side_edges = 0;
    ImportedPart m_part{.dimensions = 2};
};

} // namespace

ImportedPart read_msh(const PartFile& file) {
    ElementMesh mesh = parse_msh(file);
    if (!mesh.elements[3].empty()) {
        const double scale = file.scale({});
        std::ranges::for_each(mesh.nodes, [&](Vector3& node) { node = step({}, scale, node); });
        return solid_from_mesh(mesh, file);
    }
    if (mesh.elements[2].empty()) {
        throw InputError("The mesh has no triangles, quadrangles or solid cells. Gmsh saves only what is in a physical "
                         "group, so give the surface or the volume one.",
                         {file.name});
    }
    return PlaneMeshPart(std::move(mesh), file).run();
}

} // namespace pinnate
