#include "study/surrogate/node_mesh.hpp"

#include "geometry/mesh/cell_map.hpp"
#include "library/reduced/term_sampler.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

// Freudenthal's subdivision (Edelsbrunner and Grayson, Edgewise subdivision of a simplex, 2000). A small simplex is a
// walk on the lattice, which moves one unit from each barycentric coordinate to the next, in any order. Neighbours
// list the vertices that they share in the same order, so their cuts agree.
namespace pinnate {
namespace {

constexpr std::size_t sites_per_table = 512;

struct CutPattern {
    std::vector<std::array<int, 4>> lattice;
    std::vector<std::vector<std::size_t>> simplices; // oriented as the whole is
};

CutPattern cut_pattern(int dimensions, int cuts) {
    CutPattern pattern{simplex_lattice(dimensions, cuts)};
    std::vector<int> order(dimensions);
    std::iota(order.begin(), order.end(), 0);
    do {
        int inversions = 0;
        for (auto move = order.begin(); move != order.end(); ++move) {
            inversions += static_cast<int>(std::count_if(order.begin(), move, [&](int each) { return each > *move; }));
        }
        for (std::size_t first = 0; first < pattern.lattice.size(); ++first) {
            std::array<int, 4> point = pattern.lattice[first];
            std::vector<std::size_t> corners{first};
            for (const int move : order) {
                --point[move];
                ++point[move + 1];
                corners.push_back(std::ranges::find(pattern.lattice, point) - pattern.lattice.begin());
            }
            if (std::ranges::max(corners) < pattern.lattice.size()) {
                std::swap(corners[0], corners[inversions % 2]);
                pattern.simplices.push_back(std::move(corners));
            }
        }
    } while (std::ranges::next_permutation(order).found);
    return pattern;
}

galerkin::Site lattice_site(std::size_t cell, const std::array<int, 4>& multiples, int cuts) {
    galerkin::Site site{.cell = cell};
    std::ranges::transform(multiples, site.point.begin(), [cuts](double multiple) { return multiple / cuts; });
    return site;
}

} // namespace

NodeMesh cut_mesh(const Mesh& mesh, int cuts) {
    const CutPattern pattern = cut_pattern(mesh.dimensions, cuts);
    NodeMesh cut;
    std::map<std::vector<int>, std::size_t> numbers; // by the vertices that a node lies between, and their multiples
    for (std::size_t cell = 0; cell < mesh.cells.size(); ++cell) {
        std::vector<std::size_t> own;
        for (const std::array<int, 4>& multiples : pattern.lattice) {
            std::vector<int> key;
            for (int corner = 0; corner < mesh.corner_count(); ++corner) {
                if (multiples[corner] > 0) {
                    key.insert(key.end(), {mesh.cells[cell].vertices[corner], multiples[corner]});
                }
            }
            const auto [found, is_new] = numbers.try_emplace(std::move(key), cut.nodes.size());
            if (is_new) {
                cut.nodes.push_back(lattice_site(cell, multiples, cuts));
            }
            own.push_back(found->second);
        }
        const bool is_mirrored = CellMap(mesh, cell).straight_volume() < 0;
        for (std::vector<std::size_t> corners : pattern.simplices) {
            std::swap(corners[0], corners[is_mirrored ? 1 : 0]);
            std::ranges::transform(corners, std::back_inserter(cut.cells), [&](std::size_t at) { return own[at]; });
        }
    }
    return cut;
}

Matrix fields_at(const galerkin::Space& space, const Matrix& weights, std::span<const galerkin::Site> sites) {
    Matrix values(weights.rows(), sites.size() * space.fields());
    for (std::size_t first = 0; first < sites.size(); first += sites_per_table) {
        const std::span<const galerkin::Site> some =
            sites.subspan(first, std::min(sites_per_table, sites.size() - first));
        const Matrix table = mode_table(space, weights, some);
        for (std::size_t at = 0; at < some.size() * space.fields(); ++at) {
            std::ranges::copy(table.column(at * space.mesh().corner_count()),
                              values.column(first * space.fields() + at).begin());
        }
    }
    return values;
}

// A cell's map is linear in its nodes, curved or not.
Tensor motion_of_nodes(const ReducedBasis& basis, const NodeMesh& mesh) {
    const Mesh& home = basis.space->mesh();
    const auto dimensions = static_cast<std::size_t>(home.dimensions);
    const std::size_t count = basis.motion.modes.columns() + 1;
    Tensor motion{{mesh.nodes.size(), dimensions, count}, std::vector<double>(mesh.nodes.size() * dimensions * count)};
    Mesh moved = home;
    for (std::size_t amplitude = 0; amplitude < count; ++amplitude) {
        if (amplitude > 0) {
            std::vector<double> unit(count - 1);
            unit[amplitude - 1] = 1;
            basis.motion.displace(home, unit, moved);
        }
        for (std::size_t row = 0; const galerkin::Site& node : mesh.nodes) {
            const Vector3 position = CellMap(moved, node.cell).at(node.point).position;
            for (std::size_t axis = 0; axis < dimensions; ++axis, row += count) {
                motion.values[row + amplitude] = position[axis] - motion.values[row];
            }
        }
    }
    return motion;
}

Columns interpolation_errors(const galerkin::Space& space, const Matrix& weights, int cuts) {
    const Mesh& mesh = space.mesh();
    const CutPattern pattern = cut_pattern(mesh.dimensions, cuts);
    const std::size_t fields = space.fields();
    std::vector<galerkin::Site> sites;
    sites.reserve(pattern.lattice.size() + pattern.simplices.size());
    for (const std::array<int, 4>& multiples : pattern.lattice) {
        sites.push_back(lattice_site(0, multiples, cuts));
    }
    for (const std::vector<std::size_t>& corners : pattern.simplices) {
        std::array<int, 4> total{};
        for (const std::size_t corner : corners) {
            std::ranges::transform(total, pattern.lattice[corner], total.begin(), std::plus());
        }
        sites.push_back(lattice_site(0, total, cuts * mesh.corner_count()));
    }
    Columns errors(weights.rows(), std::vector<double>(fields));
    double volume = 0;
    for (std::size_t cell = 0; cell < mesh.cells.size(); ++cell) {
        std::ranges::for_each(sites, [cell](galerkin::Site& site) { site.cell = cell; });
        const Matrix values = fields_at(space, weights, sites);
        const double size = std::abs(CellMap(mesh, cell).straight_volume());
        for (std::size_t middle = pattern.lattice.size(); const std::vector<std::size_t>& corners : pattern.simplices) {
            for (std::size_t at = 0; at < weights.rows() * fields; ++at) {
                const std::size_t row = at / fields;
                double miss = values(row, middle * fields + at % fields);
                for (const std::size_t corner : corners) {
                    miss -= values(row, corner * fields + at % fields) / mesh.corner_count();
                }
                errors[row][at % fields] += size * miss * miss;
            }
            volume += size;
            ++middle;
        }
    }
    for (std::vector<double>& row : errors) {
        std::ranges::transform(row, row.begin(), [volume](double squares) { return std::sqrt(squares / volume); });
    }
    return errors;
}

} // namespace pinnate
