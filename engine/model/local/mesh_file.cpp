#include "model/local/mesh_file.hpp"

#include "archive/safetensors.hpp"
#include "geometry/mesh/cell_map.hpp"
#include "model/formula_file.hpp"

#include <pinnate/error.hpp>

#include <algorithm>
#include <cmath>
#include <numeric>

namespace pinnate {
namespace {

// No length or stretch is beyond this, and no cell's volume below its inverse, so their products stay finite.
constexpr double largest_mesh_number = 1e75;
// How far rounding may take barycentric coordinates from their range, and their sum from 1.
constexpr double barycentric_rounding = 1e-9;

void require_of_mesh(bool holds) {
    if (!holds) {
        throw InputError("A model's mesh does not fit together.");
    }
}

// Reads a tensor of a known shape, value by value.
class TensorReader {
public:
    // The first extent is free.
    TensorReader(const Tensors& tensors, const std::string& name, const std::vector<std::size_t>& rest)
        : m_tensor(find_tensor(tensors, name, rest.size() + 1)) {
        require_of_mesh(
            std::ranges::equal(std::span(m_tensor.shape).subspan(1), rest) &&
            std::ranges::all_of(m_tensor.values, [](double value) { return std::abs(value) < largest_mesh_number; }));
    }

    [[nodiscard]] std::size_t rows() const { return m_tensor.shape.front(); }

    int index(int least, std::size_t end) {
        const double value = m_tensor.values[m_next++];
        require_of_mesh(value >= least && value < static_cast<double>(end) && value == std::floor(value));
        return static_cast<int>(value);
    }

    template <class Array>
    Array numbers(std::size_t count) {
        Array found{};
        std::copy_n(&m_tensor.values[m_next], count, found.begin());
        m_next += count;
        return found;
    }

private:
    const Tensor& m_tensor;
    std::size_t m_next = 0;
};

bool is_in_simplex(const Barycentric& point) {
    return std::ranges::min(point) > -barycentric_rounding &&
           std::abs(std::reduce(point.begin(), point.end()) - 1) < barycentric_rounding;
}

void require_volume(const Mesh& mesh, const Simplex& cell) {
    const CellMap map(mesh, cell);
    for (const double volume : {map.straight_volume(), map.at(middle_of_cell(mesh.dimensions)).volume}) {
        if (!(std::abs(volume) > 1 / largest_mesh_number)) {
            throw InputError("A model's mesh has a cell without volume.");
        }
    }
}

// A mesh needs its sides only to be solved on again.
void read_sides(const std::string& prefix, const Tensors& tensors, Mesh& mesh) {
    const std::size_t dimensions = mesh.dimensions;
    TensorReader sides(tensors, prefix + ".sides", {2 * dimensions + 1});
    while (mesh.sides.size() < sides.rows()) {
        mesh.sides.push_back(
            {sides.numbers<Vector3>(dimensions), sides.numbers<Vector3>(dimensions), sides.index(0, 2) == 1});
    }
    TensorReader facets(tensors, prefix + ".facets", {3});
    for (std::size_t row = 0; row < facets.rows(); ++row) {
        Simplex& cell = mesh.cells[facets.index(0, mesh.cells.size())];
        const int opposite = facets.index(0, dimensions + 1);
        cell.sides[opposite] = facets.index(0, mesh.sides.size());
    }
}

} // namespace

void write_mesh(const Mesh& mesh, const std::string& prefix, Tensors& tensors) {
    const std::size_t dimensions = mesh.dimensions;
    const std::size_t corners = dimensions + 1;
    const auto add = [](Tensor& tensor, const auto& values, std::size_t count) {
        tensor.values.insert(tensor.values.end(), values.begin(), values.begin() + count);
    };
    Tensor& vertices = tensors[prefix + ".vertices"] = {{mesh.vertices.size(), dimensions}};
    std::ranges::for_each(mesh.vertices, [&](const Vector3& vertex) { add(vertices, vertex, dimensions); });
    add(tensors[prefix + ".stretch"] = {{1, dimensions}}, mesh.stretch, dimensions);
    Tensor& cells = tensors[prefix + ".cells"] = {{mesh.cells.size(), corners + 1}};
    Tensor& parts = tensors[prefix + ".corners"] = {{0, corners, corners}};
    for (const Simplex& cell : mesh.cells) {
        add(cells, cell.vertices, corners);
        cells.values.push_back(cell.shape);
        parts.shape.front() += cell.shape >= 0 ? 1 : 0;
        for (std::size_t corner = 0; cell.shape >= 0 && corner < corners; ++corner) {
            add(parts, cell.corners[corner], corners);
        }
    }
    Tensor& sides = tensors[prefix + ".sides"] = {{mesh.sides.size(), 2 * dimensions + 1}};
    for (const MeshSide& side : mesh.sides) {
        add(sides, side.point, dimensions);
        add(sides, side.normal, dimensions);
        sides.values.push_back(side.inner ? 1 : 0);
    }
    Tensor& facets = tensors[prefix + ".facets"] = {{0, 3}};
    for (int cell = 0; cell < std::ssize(mesh.cells); ++cell) {
        for (int opposite = 0; opposite <= mesh.dimensions; ++opposite) {
            if (const int side = mesh.cells[cell].sides[opposite]; side >= 0) {
                add(facets, std::array{cell, opposite, side}, 3);
                ++facets.shape.front();
            }
        }
    }
    Tensor& shapes = tensors[prefix + ".shapes"] = {
        {mesh.shapes.size(), simplex_lattice(mesh.dimensions, shape_degree).size(), dimensions}};
    for (const std::vector<Vector3>& nodes : mesh.shapes) {
        std::ranges::for_each(nodes, [&](const Vector3& node) { add(shapes, node, dimensions); });
    }
}

Mesh read_mesh(const std::string& prefix, const Tensors& tensors) {
    const std::size_t dimensions = find_tensor(tensors, prefix + ".vertices", 2).shape.back();
    require_of_mesh(dimensions >= 1 && dimensions <= 3);
    const std::size_t corners = dimensions + 1;
    Mesh mesh{.dimensions = static_cast<int>(dimensions)};
    TensorReader vertices(tensors, prefix + ".vertices", {dimensions});
    while (mesh.vertices.size() < vertices.rows()) {
        mesh.vertices.push_back(vertices.numbers<Vector3>(dimensions));
    }
    TensorReader stretch(tensors, prefix + ".stretch", {dimensions});
    require_of_mesh(stretch.rows() == 1);
    std::copy_n(stretch.numbers<Vector3>(dimensions).begin(), dimensions, mesh.stretch.begin());
    require_of_mesh(std::ranges::min(mesh.stretch) > 1 / largest_mesh_number);
    const std::size_t nodes = simplex_lattice(mesh.dimensions, shape_degree).size();
    TensorReader shapes(tensors, prefix + ".shapes", {nodes, dimensions});
    while (mesh.shapes.size() < shapes.rows()) {
        std::ranges::generate(mesh.shapes.emplace_back(nodes), [&] { return shapes.numbers<Vector3>(dimensions); });
    }
    TensorReader cells(tensors, prefix + ".cells", {corners + 1});
    TensorReader parts(tensors, prefix + ".corners", {corners, corners});
    std::vector<bool> used(mesh.vertices.size());
    std::size_t curved = 0;
    while (mesh.cells.size() < cells.rows()) {
        Simplex& cell = mesh.cells.emplace_back();
        for (std::size_t corner = 0; corner < corners; ++corner) {
            cell.vertices[corner] = cells.index(corner == 0 ? 0 : cell.vertices[corner - 1] + 1, mesh.vertices.size());
            used[cell.vertices[corner]] = true;
        }
        cell.shape = cells.index(-1, mesh.shapes.size());
        require_of_mesh(cell.shape < 0 || curved++ < parts.rows());
        for (std::size_t corner = 0; cell.shape >= 0 && corner < corners; ++corner) {
            cell.corners[corner] = parts.numbers<Barycentric>(corners);
            require_of_mesh(is_in_simplex(cell.corners[corner]));
        }
        require_volume(mesh, cell);
    }
    require_of_mesh(!mesh.cells.empty() && curved == parts.rows() && std::ranges::count(used, false) == 0);
    read_sides(prefix, tensors, mesh);
    return mesh;
}

void write_home(std::span<const Vector3> home, int dimensions, const std::string& prefix, Tensors& tensors) {
    for (const Vector3& vertex : home) {
        Tensor& tensor = tensors[prefix + ".home"];
        tensor.shape = {home.size(), static_cast<std::size_t>(dimensions)};
        tensor.values.insert(tensor.values.end(), vertex.begin(), vertex.begin() + dimensions);
    }
}

std::vector<Vector3> read_home(const Mesh& mesh, const std::string& prefix, const Tensors& tensors) {
    if (!tensors.contains(prefix + ".home")) {
        return {};
    }
    const std::size_t dimensions = mesh.dimensions;
    TensorReader vertices(tensors, prefix + ".home", {dimensions});
    require_of_mesh(vertices.rows() == mesh.vertices.size());
    std::vector<Vector3> home(mesh.vertices.size());
    std::ranges::generate(home, [&] { return vertices.numbers<Vector3>(dimensions); });
    for (const Simplex& cell : mesh.cells) {
        require_of_mesh(stretched_distance(mesh, home[cell.vertices[0]], home[cell.vertices[1]]) >
                        1 / largest_mesh_number);
    }
    return home;
}

} // namespace pinnate
