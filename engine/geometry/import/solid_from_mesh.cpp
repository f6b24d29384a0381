#include "base/disjoint_sets.hpp"
#include "geometry/import/element_mesh.hpp"
#include "geometry/import/formats.hpp"
#include "geometry/import/imported_solid.hpp"
#include "geometry/import/polyhedron.hpp"
#include "geometry/mesh/solid/cell_probes.hpp"
#include "geometry/mesh/solid/solid_mesh.hpp"
#include "geometry/vectors.hpp"

#include <fmt/core.h>

#include <map>
#include <set>

namespace pinnate {
namespace {

// The corners between which Gmsh lists the last six nodes of a tetrahedron of second order.
constexpr std::array<std::array<int, 2>, 6> gmsh_tetrahedron_edges{{{0, 1}, {1, 2}, {0, 2}, {0, 3}, {2, 3}, {1, 3}}};
// As shares of the part's size: a node that is off a line or a plane by less is on it.
constexpr double mesh_rounding_share = 1e-7;
// Of the cube of a cell's longest edge.
constexpr double flat_cell_share = 1e-12;

class MeshTaker {
public:
    MeshTaker(const ElementMesh& elements, const PartFile& file)
        : m_elements(elements), m_cells(elements.elements[3]), m_file(file), m_scale(file.scale({})),
          m_vertex_of(elements.nodes.size(), -1), m_mesh{.dimensions = 3} {}

    ImportedPart run() && {
        take_cells();
        const std::vector<int> volumes = find_volumes();
        mark_sides(volumes);
        ImportedPart part{.dimensions = 3};
        std::vector<std::set<int>> labels(m_mesh.sides.size());
        for (const ElementMesh::Group& group : m_elements.groups) {
            add_side(group, labels, part);
        }
        const std::shared_ptr<const ImportedSolid> solid = finished(solid_of(volumes, labels), m_file, m_scale);
        part.whole = shape_of(solid);
        for (NamedSide& side : part.sides) {
            side.pieces.front().solid = solid;
        }
        for (const ElementMesh::Group& group : m_elements.groups) {
            std::set<int> own;
            for (const int cell : group.dimension == 3 ? std::span(group.elements) : std::span<const int>()) {
                own.insert(volumes[cell]);
            }
            const bool is_all = std::ssize(own) == std::ranges::max(volumes) + 1;
            if (!own.empty()) {
                part.regions.push_back(is_all ? part.whole : shape_of(solid, {own.begin(), own.end()}));
                part.regions.back().names = {group.name};
            }
        }
        return part;
    }

private:
    struct CellFacet {
        std::array<int, 3> vertices{};
        int cell = 0;
        int opposite = 0;

        auto operator<=>(const CellFacet&) const = default;
    };

    [[noreturn]] void refuse(std::size_t cell, std::string_view fault) const {
        throw InputError(fmt::format("Element {}, at {}, {}", m_cells[cell].number,
                                     place_in_file(m_elements.nodes[m_cells[cell].nodes.front()], m_scale), fault),
                         {m_file.name});
    }

    void take_cells() {
        if (const std::size_t most = MeshRequest().most_cells; m_cells.size() > most) {
            throw InputError(fmt::format("The mesh has {} cells, and the limit is {}.", m_cells.size(), most),
                             {m_file.name});
        }
        for (const ElementMesh::Element& element : m_cells) {
            if (element.kind != ElementMesh::Kind::Tetrahedron) {
                refuse(m_mesh.cells.size(), "is no tetrahedron. Mesh the solid with tetrahedra alone.");
            }
            Simplex& cell = m_mesh.cells.emplace_back();
            for (int corner = 0; corner < 4; ++corner) {
                int& vertex = m_vertex_of[element.nodes[corner]];
                if (vertex < 0) {
                    vertex = static_cast<int>(m_mesh.vertices.size());
                    m_mesh.vertices.push_back(m_elements.nodes[element.nodes[corner]]);
                }
                cell.vertices[corner] = vertex;
            }
            std::ranges::sort(cell.vertices);
        }
        m_bounds = bounds_of_points(m_mesh.vertices);
        m_rounding = mesh_rounding_share * longest_side(m_bounds);
        for (std::size_t cell = 0; cell < m_cells.size(); ++cell) {
            const double size = cell_diameter(m_mesh, m_mesh.cells[cell]);
            if (!(std::abs(CellMap(m_mesh, cell).straight_volume()) > flat_cell_share * std::pow(size, 3))) {
                refuse(cell, "has no volume.");
            }
            if (m_cells[cell].order == 2) {
                curve(cell);
            }
        }
    }

    void curve(std::size_t index) {
        const std::vector<int>& nodes = m_cells[index].nodes;
        Simplex& cell = m_mesh.cells[index];
        static const std::vector<Barycentric> lattice = lattice_points(shape_degree, 0);
        std::vector<Vector3> shape;
        const CellMap straight(m_mesh, index);
        std::ranges::transform(lattice, std::back_inserter(shape), [&](auto& at) { return straight.at(at).position; });
        bool is_curved = false;
        for (std::size_t edge = 0; edge < gmsh_tetrahedron_edges.size(); ++edge) {
            std::array<std::size_t, 2> ends{};
            Vector3 offset = m_elements.nodes[nodes[4 + edge]];
            for (const int end : {0, 1}) {
                const int node = nodes[gmsh_tetrahedron_edges[edge][end]];
                ends[end] = std::ranges::find(cell.vertices, m_vertex_of[node]) - cell.vertices.begin();
                offset = step(offset, -0.5, m_elements.nodes[node]);
            }
            for (std::size_t node = 0; node < shape.size() && norm_of(offset) > m_rounding; ++node) {
                shape[node] = step(shape[node], 4 * lattice[node][ends[0]] * lattice[node][ends[1]], offset);
                is_curved = true;
            }
        }
        if (!is_curved) {
            return;
        }
        cell.shape = static_cast<int>(m_mesh.shapes.size());
        m_mesh.shapes.push_back(std::move(shape));
        for (int corner = 0; corner < 4; ++corner) {
            cell.corners[corner][corner] = 1;
        }
        if (!(CellProbes(m_mesh, index).least_inner_share() > 0)) {
            refuse(index, "is curved so far that it folds. Have Gmsh optimise its high-order elements.");
        }
        m_bounds = bounds_of_both(m_bounds, bounds_of_cell(m_mesh, index));
    }

    // A volume is connected, and all its cells are in the same groups.
    std::vector<int> find_volumes() {
        std::vector<std::vector<std::size_t>> groups(m_cells.size());
        for (std::size_t group = 0; group < m_elements.groups.size(); ++group) {
            if (m_elements.groups[group].dimension == 3) {
                std::ranges::for_each(m_elements.groups[group].elements,
                                      [&](int cell) { groups[cell].push_back(group); });
            }
        }
        for (int cell = 0; cell < std::ssize(m_cells); ++cell) {
            for (int opposite = 0; opposite < 4; ++opposite) {
                const std::array<int, 4>& vertices = m_mesh.cells[cell].vertices;
                std::ranges::remove_copy(vertices,
                                         m_facets.emplace_back(CellFacet{{}, cell, opposite}).vertices.begin(),
                                         vertices[opposite]);
            }
        }
        std::ranges::sort(m_facets);
        DisjointSets volumes(m_cells.size());
        for (std::size_t index = 1; index < m_facets.size(); ++index) {
            const CellFacet& one = m_facets[index - 1];
            const CellFacet& other = m_facets[index];
            if (one.vertices != other.vertices) {
                continue;
            }
            if (faces_out(one) == faces_out(other) || (index > 1 && m_facets[index - 2].vertices == one.vertices)) {
                refuse(other.cell, fmt::format("overlaps element {}.", m_cells[one.cell].number));
            }
            if (groups[one.cell] == groups[other.cell]) {
                volumes.join(one.cell, other.cell);
            }
        }
        return volumes.numbers();
    }

    // Whether its vertices run anticlockwise, seen from outside its cell.
    [[nodiscard]] bool faces_out(const CellFacet& facet) const {
        const Triangle corners = triangle_of(m_mesh.vertices, facet.vertices);
        const Vector3& apex = m_mesh.vertices[m_mesh.cells[facet.cell].vertices[facet.opposite]];
        return dot(area_vector(corners), arrow(corners[0], apex)) < 0;
    }

    void mark_sides(std::span<const int> volumes) {
        for (std::size_t index = 0; index < m_facets.size();) {
            const bool is_inner =
                index + 1 < m_facets.size() && m_facets[index].vertices == m_facets[index + 1].vertices;
            const std::span<const CellFacet> both = std::span(m_facets).subspan(index, is_inner ? 2 : 1);
            index += both.size();
            if (is_inner && volumes[both[0].cell] == volumes[both[1].cell]) {
                continue;
            }
            // Neighbours between the same two volumes must face the same way.
            const CellFacet& behind =
                *std::ranges::min_element(both, {}, [&](auto& each) { return volumes[each.cell]; });
            FacetedSurface::Facet facet{behind.vertices, {volumes[behind.cell], -1}};
            for (const CellFacet& each : both) {
                m_mesh.cells[each.cell].sides[each.opposite] = static_cast<int>(m_mesh.sides.size());
                facet.volumes[1] = &each == &behind ? facet.volumes[1] : volumes[each.cell];
            }
            if (!faces_out(behind)) {
                std::ranges::reverse(facet.corners);
            }
            m_surface.facets.push_back(facet);
            const MappedPoint middle = CellMap(m_mesh, behind.cell).at(middle_of_facet(3, behind.opposite));
            m_mesh.sides.push_back({middle.position, step({}, -1, unit(middle.gradients[behind.opposite])), is_inner});
        }
    }

    void add_side(const ElementMesh::Group& group, std::vector<std::set<int>>& labels, ImportedPart& part) const {
        if (group.dimension != 2) {
            return;
        }
        std::set<int> sides;
        for (const int index : group.elements) {
            const ElementMesh::Element& element = m_elements.elements[2][index];
            std::array<int, 3> vertices{};
            std::ranges::transform(std::span(element.nodes).first(3), vertices.begin(),
                                   [&](int node) { return m_vertex_of[node]; });
            std::ranges::sort(vertices);
            const auto found = std::ranges::equal_range(m_facets, vertices, {}, &CellFacet::vertices);
            if (found.size() == 1) {
                sides.insert(m_mesh.cells[found[0].cell].sides[found[0].opposite]);
            }
        }
        if (sides.size() < group.elements.size()) {
            part.notes.push_back(fmt::format("{} of the group '{}' is left out, since it is not on the boundary.",
                                             sides.empty() ? "All" : "Some", group.name));
        }
        if (!sides.empty()) {
            std::ranges::for_each(sides, [&](int side) { labels[side].insert(static_cast<int>(part.sides.size())); });
            part.sides.push_back({.name = group.name,
                                  .pieces = {{.kind = Shape::Kind::Solid, .selected = {sides.begin(), sides.end()}}}});
        }
    }

    ImportedSolid solid_of(const std::vector<int>& volumes, std::span<const std::set<int>> labels) {
        std::map<std::set<int>, int> numbers;
        for (std::size_t side = 0; side < labels.size(); ++side) {
            m_surface.facets[side].label = numbers.try_emplace(labels[side], numbers.size()).first->second;
        }
        m_surface.vertices = m_mesh.vertices;
        ImportedSolid solid{
            .part = {.polyhedron = polyhedron_of(m_surface, m_rounding)}, .bounds = m_bounds, .is_mesh = true};
        solid.body = std::make_shared<const FacedBody>(
            LabelledMesh{m_mesh, volumes, DisjointSets(labels.size()).numbers()}, true, solid.slack());
        return solid;
    }

    const ElementMesh& m_elements;
    const std::vector<ElementMesh::Element>& m_cells;
    const PartFile& m_file;
    double m_scale;
    std::vector<int> m_vertex_of; // by node; -1 unless it is a corner
    Mesh m_mesh;
    Bounds m_bounds{};
    double m_rounding = 0;
    std::vector<CellFacet> m_facets; // of all cells, sorted
    FacetedSurface m_surface;        // with a facet for each side
};

} // namespace

ImportedPart solid_from_mesh(const ElementMesh& elements, const PartFile& file) {
    return MeshTaker(elements, file).run();
}

} // namespace pinnate
