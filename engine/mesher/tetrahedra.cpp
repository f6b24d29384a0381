#include "mesher/tetrahedra.hpp"

#include "mesher/size_field.hpp"

#include <algorithm>
#include <numbers>
#include <unordered_map>

namespace pinnate::mesher {
namespace {

constexpr int gmsh_segment = 1;
constexpr int gmsh_triangle = 2;
constexpr int gmsh_tetrahedron = 4;
constexpr int gmsh_mesh_adapt = 1;
constexpr int gmsh_frontal = 6;
// In squares of the size: a whole sphere at a turn of a quarter of a radian.
constexpr double coarse_face_area = 200;
// Gmsh's default of 1e-9 spends most of a coarse mesh's time on placing the vertices of curves.
constexpr double spacing_accuracy = 1e-3;

// The nodes of each element in turn, of one entity or of all.
std::vector<std::size_t> nodes_of(int type, int tag = -1) {
    std::vector<std::size_t> elements;
    std::vector<std::size_t> nodes;
    gmsh::model::mesh::getElementsByType(type, elements, nodes, tag);
    return nodes;
}

template <std::size_t Corners>
std::vector<std::array<int, Corners>> simplices_of(int type, const Entity& entity,
                                                   const std::unordered_map<std::size_t, int>& vertex_of) {
    const std::vector<std::size_t> nodes = nodes_of(type, entity.second);
    std::vector<std::array<int, Corners>> simplices(nodes.size() / Corners);
    for (std::size_t i = 0; i < nodes.size(); ++i) {
        if (!vertex_of.contains(nodes[i])) {
            throw std::runtime_error("a face belongs to no volume");
        }
        simplices[i / Corners][i % Corners] = vertex_of.at(nodes[i]);
    }
    return simplices;
}

// The frontal algorithm is far quicker, but leaves long and thin triangles round a pole, which fold if they are large.
void choose_algorithms(const SizeField& field) {
    for (const Entity& face : entities_of(2)) {
        const std::string type = type_of(face);
        const bool adapt = type != "Plane" && type != "Cylinder" &&
                           measure_of(face) < coarse_face_area * std::pow(field.at(Chart(face).position(0.5, 0.5)), 2);
        gmsh::model::mesh::setAlgorithm(face.first, face.second, adapt ? gmsh_mesh_adapt : gmsh_frontal);
    }
}

// Says whether every volume was filled.
bool generate(const Sizes& sizes) {
    const SizeField field(sizes);
    gmsh::option::setNumber("Mesh.MeshSizeFromPoints", 0);
    gmsh::option::setNumber("Mesh.MeshSizeExtendFromBoundary", 0);
    gmsh::option::setNumber("Mesh.LcIntegrationPrecision", spacing_accuracy);
    gmsh::option::setNumber("Mesh.MinimumCirclePoints", std::ceil(2 * std::numbers::pi / sizes.turn));
    gmsh::option::setNumber("Mesh.MinimumCurvePoints", 2);
    choose_algorithms(field);
    gmsh::model::mesh::clear();
    gmsh::model::mesh::setSizeCallback([&](int, int, double x, double y, double z) { return field.at({x, y, z}); });
    gmsh::model::mesh::generate(2);
    check_gmsh();
    // Hardly a cell has more than two of the triangles.
    if (nodes_of(gmsh_triangle).size() / 3 > 2 * sizes.most_cells) {
        throw TooManyCells();
    }
    gmsh::model::mesh::generate(3);
    gmsh::model::mesh::removeSizeCallback();
    return last_error().empty() && std::ranges::none_of(entities_of(3), [](const Entity& volume) {
               return nodes_of(gmsh_tetrahedron, volume.second).empty();
           });
}

} // namespace

Tetrahedra make_tetrahedra(const Sizes& sizes) {
    const bool filled = generate(sizes);
    const std::vector<std::size_t> corners = nodes_of(filled ? gmsh_tetrahedron : gmsh_triangle);
    if (filled && corners.size() / 4 > sizes.most_cells) {
        throw TooManyCells();
    }
    std::vector<std::size_t> nodes;
    std::vector<double> coordinates;
    std::vector<double> parameters;
    gmsh::model::mesh::getNodes(nodes, coordinates, parameters, -1, -1, false, false);
    std::unordered_map<std::size_t, Vector3> positions;
    for (std::size_t i = 0; i < nodes.size(); ++i) {
        positions[nodes[i]] = {coordinates[3 * i], coordinates[3 * i + 1], coordinates[3 * i + 2]};
    }

    Tetrahedra mesh;
    std::unordered_map<std::size_t, int> vertex_of;
    for (const std::size_t node : corners) {
        if (vertex_of.emplace(node, mesh.vertices.size()).second) {
            mesh.vertices.push_back(positions.at(node));
        }
    }
    for (int index = 0; const Entity& volume : filled ? entities_of(3) : Entities()) {
        std::ranges::copy(simplices_of<4>(gmsh_tetrahedron, volume, vertex_of), std::back_inserter(mesh.cells));
        mesh.volumes.resize(mesh.cells.size(), index++);
    }
    const auto grid_of = [&](const Entity& entity) { return sizes.wants_grids ? Chart(entity).grid() : Grid(); };
    for (const Entity& face : entities_of(2)) {
        mesh.patches.push_back({Chart(face).marks(), simplices_of<3>(gmsh_triangle, face, vertex_of), grid_of(face)});
    }
    for (const Entity& curve : entities_of(1)) {
        if (sizes.wants_grids ? measure_of(curve) > degenerate_length : bounded_by(curve).size() == 2) {
            mesh.chains.push_back(
                {Chart(curve).marks(), simplices_of<2>(gmsh_segment, curve, vertex_of), grid_of(curve)});
        }
    }
    return mesh;
}

} // namespace pinnate::mesher
