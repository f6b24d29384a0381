#include "library/motion/followed_shape.hpp"

#include "analysis/evaluation/features.hpp"
#include "base/parallel.hpp"
#include "base/scatter.hpp"
#include "expression/calculus.hpp"
#include "galerkin/mesh_function.hpp"
#include "geometry/mesh/simplex_rule.hpp"
#include "library/motion/extension.hpp"
#include "library/motion/pivots.hpp"
#include "library/motion/surface_motion.hpp"

#include <algorithm>
#include <cmath>

// The modes are the principal components of the surfaces' motion over some members, measured in the cells' sizes.
namespace pinnate {
namespace {

constexpr double least_mode_motion = 3e-7;
constexpr std::size_t most_motion_modes = 40;
constexpr double largest_surface_miss = 1e-4;
constexpr int tie_rounds = 3;
constexpr std::size_t tie_members = 4;
constexpr double fragile_volume = 0.3; // of a cell's at home
constexpr std::size_t most_fragile_cells = 100;
constexpr double side_probe_share = 1e-3; // of a facet's height
constexpr std::size_t boundary_probes = 400;
constexpr double forecast_ridge = 1e-12;

// Where each vertex of a refined mesh lies in the first.
std::vector<CellPoint> places_in(const Mesh& fine, const Mesh& first) {
    std::vector<std::size_t> curved(first.shapes.size());
    for (std::size_t cell = 0; cell < first.cells.size(); ++cell) {
        if (first.cells[cell].shape >= 0) {
            curved[first.cells[cell].shape] = cell;
        }
    }
    const CellLocator locator(first);
    std::vector<CellPoint> places(fine.vertices.size());
    std::size_t parent = 0;
    for (const Simplex& cell : fine.cells) {
        parent = cell.shape >= 0
                     ? curved[cell.shape]
                     : locator.locate(CellMap(fine, cell).at(middle_of_cell(fine.dimensions)).position, parent).cell;
        const CellMap map(first, parent);
        for (int corner = 0; corner <= fine.dimensions; ++corner) {
            const int vertex = cell.vertices[corner];
            places[vertex] = {parent, cell.shape >= 0 ? cell.corners[corner] : map.invert(fine.vertices[vertex])};
        }
    }
    return places;
}

void place_vertices(std::span<const CellPoint> places, const Mesh& first, Mesh& fine) {
    for (std::size_t vertex = 0; vertex < places.size(); ++vertex) {
        fine.vertices[vertex] = vertex < first.vertices.size()
                                    ? first.vertices[vertex]
                                    : CellMap(first, places[vertex].cell).at(places[vertex].point).position;
    }
}

// Calls visit(node, cell, the node's multiples of the cell's corners) for each node of each curved cell.
template <class Visitor>
void for_curved_nodes(const Mesh& mesh, const Visitor& visit) {
    const std::vector<std::array<int, 4>> lattice = simplex_lattice(mesh.dimensions, shape_degree);
    for (const Simplex& cell : mesh.cells) {
        for (std::size_t node = 0; cell.shape >= 0 && node < lattice.size(); ++node) {
            visit(cell.shape * lattice.size() + node, cell, lattice[node]);
        }
    }
}

std::vector<MeshMotion::Tie> all_ties(const Mesh& mesh, const Attachments& attachments) {
    const std::size_t first_vertex = node_count(mesh) - mesh.vertices.size();
    std::vector<MeshMotion::Tie> ties;
    for (std::size_t vertex = 0; vertex < mesh.vertices.size(); ++vertex) {
        for (const std::size_t surface : attachments.of_vertices[vertex]) {
            ties.push_back({first_vertex + vertex, surface, attachments.sizes[vertex]});
        }
    }
    for_curved_nodes(mesh, [&](std::size_t node, const Simplex& cell, const std::array<int, 4>& multiples) {
        for (int opposite = 0; opposite <= mesh.dimensions; ++opposite) {
            if (cell.sides[opposite] >= 0 && multiples[opposite] == 0 && std::ranges::max(multiples) < shape_degree) {
                const StraightMesh::Facet& facet = attachments.facets[cell.sides[opposite]];
                ties.push_back({node, static_cast<std::size_t>(facet.surface), attachments.sizes[facet.vertices[0]]});
            }
        }
    });
    return ties;
}

// The amplitudes as linear functions of the parameters that the members differ in.
Matrix linear_forecast(const Columns& members, std::span<const double> home, const Columns& amplitudes) {
    const std::size_t count = members.front().size();
    Matrix offsets(count, members.size());
    std::vector<double> scales(count);
    for (std::size_t index = 0; index < count; ++index) {
        for (const std::vector<double>& member : members) {
            scales[index] = std::max(scales[index], std::abs(member[index] - home[index]));
        }
        scales[index] = scales[index] > 0 ? 1 / scales[index] : 0;
        for (std::size_t member = 0; member < members.size(); ++member) {
            offsets(index, member) = (members[member][index] - home[index]) * scales[index];
        }
    }
    Matrix normal = product(offsets.view(), offsets.view().transposed());
    for (std::size_t index = 0; index < count; ++index) {
        normal(index, index) += forecast_ridge;
    }
    cholesky(normal.view());
    Matrix slopes = product(offsets.view(), view_of(from_columns(amplitudes)).transposed());
    Matrix forecast(slopes.columns(), count + 1);
    for (std::size_t mode = 0; mode < slopes.columns(); ++mode) {
        cholesky_solve(normal, slopes.column(mode));
        for (std::size_t index = 0; index < count; ++index) {
            forecast(mode, index) = slopes(index, mode) * scales[index];
            forecast(mode, count) -= forecast(mode, index) * home[index];
        }
    }
    return forecast;
}

std::vector<CellPoint> points_in_cells(const Mesh& mesh) {
    std::vector<CellPoint> points;
    for (std::size_t cell = 0; cell < mesh.cells.size(); ++cell) {
        for (const Barycentric& point : simplex_rule(mesh.dimensions, 3).points) {
            points.push_back({cell, point});
        }
    }
    return points;
}

} // namespace

Mesh carried(Mesh fine, const Mesh& from, const Mesh& to) {
    if (from.vertices != to.vertices || from.shapes != to.shapes) {
        place_vertices(places_in(fine, from), to, fine);
        fine.shapes = to.shapes;
        fine.sides = to.sides;
    }
    return fine;
}

FollowedShape::FollowedShape(const ProblemAnalysis& home, const WeakForm& form, std::span<const Expr> followed,
                             Mesh first, const Columns& members)
    : m_first(std::move(first)), m_home(home.problem.parameter_values()), m_time_parameter(form.time_parameter),
      m_data(followed.begin(), followed.end()) {
    const auto varies = [&](const Expr& leaf) { return members.front()[leaf->index] != m_home[leaf->index]; };
    if (std::ranges::none_of(surface_parameters(home, form, followed), varies)) {
        return;
    }
    std::ranges::transform(home.problem.equations, std::back_inserter(m_data), &Constraint::residual);
    m_attachments.emplace(home, form, followed, m_first);
    m_all_ties = all_ties(m_first, *m_attachments);
    m_motion.surfaces = m_attachments->surfaces;
    learn_modes(members);
}

void FollowedShape::learn_modes(const Columns& members) {
    const int dimensions = m_first.dimensions;
    const std::size_t nodes = node_count(m_first);
    const std::size_t first_vertex = nodes - m_first.vertices.size();
    std::vector<double> sizes(first_vertex);
    for_curved_nodes(m_first, [&](std::size_t node, const Simplex& cell, const auto&) {
        sizes[node] = m_attachments->sizes[cell.vertices[0]];
    });
    std::ranges::copy(m_attachments->sizes, std::back_inserter(sizes));
    const auto state_at = [&](std::span<const double> parameters) {
        const std::vector<Vector3> vertices = slide_vertices(m_first, *m_attachments, m_home, parameters);
        std::vector<Vector3> state = bulges_at(m_first, *m_attachments, vertices, m_home, parameters);
        std::ranges::copy(vertices, std::back_inserter(state));
        return state;
    };
    const std::vector<Vector3> at_home = state_at(m_home);
    Matrix motions(nodes * dimensions, members.size());
    parallel_for(members.size(), [&](std::size_t member) {
        const std::vector<Vector3> state = state_at(members[member]);
        for (std::size_t row = 0; row < motions.rows(); ++row) {
            const std::size_t node = row / dimensions;
            motions(row, member) = (state[node][row % dimensions] - at_home[node][row % dimensions]) / sizes[node];
            if (!std::isfinite(motions(row, member))) {
                throw ShapeChange("surfaces that meet at home do not meet", node_of(m_first, node), dimensions);
            }
        }
    });
    const auto [squares, mixtures] = eigenpairs_of(product(motions.view().transposed(), motions.view()));
    const auto rows = static_cast<double>(m_all_ties.size());
    const double least = std::max(least_mode_motion * least_mode_motion * rows * static_cast<double>(members.size()),
                                  1e-15 * squares.front());
    const std::size_t count = std::min<std::size_t>(
        most_motion_modes, std::ranges::count_if(squares, [least](double each) { return each > least; }));
    if (count == 0) {
        return;
    }
    m_motion.modes = product(motions.view(), view_of(mixtures).block(0, 0, members.size(), count));
    Columns amplitudes(members.size(), std::vector<double>(count));
    Displacements displacements(count, std::vector<Vector3>(m_first.vertices.size()));
    for (std::size_t mode = 0; mode < count; ++mode) {
        const double size = std::sqrt(squares[mode] / rows);
        for (std::size_t member = 0; member < members.size(); ++member) {
            amplitudes[member][mode] = size * mixtures(member, mode);
        }
        for (std::size_t row = 0; row < motions.rows(); ++row) {
            const std::size_t node = row / dimensions;
            m_motion.modes(row, mode) *= sizes[node] / size;
            if (node >= first_vertex) {
                displacements[mode][node - first_vertex][row % dimensions] = m_motion.modes(row, mode);
            }
        }
    }
    extend_inwards(m_first, freedoms_of(m_first, *m_attachments, members), amplitudes, displacements);
    for (std::size_t mode = 0; mode < count; ++mode) {
        for (int c = 0; c < dimensions; ++c) {
            for (std::size_t vertex = 0; vertex < m_first.vertices.size(); ++vertex) {
                m_motion.modes((first_vertex + vertex) * dimensions + c, mode) = displacements[mode][vertex][c];
            }
            for_curved_nodes(m_first, [&](std::size_t node, const Simplex& cell, const std::array<int, 4>& multiples) {
                for (int corner = 0; corner <= dimensions; ++corner) {
                    m_motion.modes(node * dimensions + c, mode) +=
                        displacements[mode][cell.vertices[corner]][c] * multiples[corner] / shape_degree;
                }
            });
        }
    }
    m_motion.forecast = linear_forecast(members, m_home, amplitudes);
    choose_ties(members, amplitudes);
    m_amplitudes = std::move(amplitudes);
}

void FollowedShape::choose_ties(const Columns& members, const Columns& amplitudes) {
    const std::size_t count = m_motion.modes.columns();
    Matrix slopes(count, m_all_ties.size());
    for (std::size_t index = 0; index < m_all_ties.size(); ++index) {
        const std::size_t member = index % std::min(tie_members, members.size());
        std::copy_n(m_motion.slack(m_all_ties[index], m_first, amplitudes[member], members[member]).begin(), count,
                    slopes.column(index).begin());
    }
    for (const std::size_t index : spanning_columns(slopes, tie_rounds)) {
        m_motion.ties.push_back(m_all_ties[index]);
    }
}

Mesh FollowedShape::first_at(std::span<const double> parameters) const {
    Mesh moved = m_first;
    if (!m_attachments) {
        return moved;
    }
    const std::optional<std::vector<double>> amplitudes = m_motion.amplitudes(m_first, parameters);
    std::vector<double> inputs(parameters.begin(), parameters.end());
    inputs.push_back(1);
    m_motion.displace(m_first, amplitudes ? *amplitudes : times(m_motion.forecast, inputs), moved);
    const auto miss = [&](const MeshMotion::Tie& tie) {
        return std::abs(m_motion.surfaces[tie.surface].distance(node_of(moved, tie.node), parameters)) / tie.size;
    };
    if (const MeshMotion::Tie worst = std::ranges::max(m_all_ties, {}, miss);
        !amplitudes || !(miss(worst) < largest_surface_miss)) {
        throw ShapeChange("the mesh cannot stay on the surfaces", node_of(moved, worst.node), moved.dimensions);
    }
    for (const auto& [cell, point] : points_in_cells(moved)) {
        const MappedPoint mapped = CellMap(moved, cell).at(point);
        if (!(mapped.volume / CellMap(m_first, cell).at(point).volume > least_kept_volume)) {
            throw ShapeChange("a feature vanishes or passes another", mapped.position, moved.dimensions);
        }
    }
    for (const Simplex& cell : moved.cells) {
        for (int opposite = 0; opposite <= moved.dimensions; ++opposite) {
            if (const int side = cell.sides[opposite]; side >= 0) {
                const StraightMesh::Facet& facet = m_attachments->facets[side];
                const MovingSurface& surface = m_motion.surfaces[facet.surface];
                const LevelSurface fixed = surface.fixed(parameters);
                MeshSide& own = moved.sides[side] = m_first.sides[side];
                const double outward = dot(own.normal, surface.at(own.point, m_home).gradient) > 0 ? 1 : -1;
                own.point = nearest_on(std::array{&fixed},
                                       CellMap(moved, cell).at(middle_of_facet(moved.dimensions, opposite)).position,
                                       m_attachments->sizes[facet.vertices[0]]);
                own.normal = step({}, outward, unit(fixed.level(own.point).gradient));
            }
        }
    }
    return moved;
}

void FollowedShape::require_fit(const Mesh& moved, const ProblemAnalysis& member) const {
    if (!m_attachments) {
        return;
    }
    const int dimensions = moved.dimensions;
    const auto has = [&](const Vector3& point) { return member.domain.contains(std::span(point).first(dimensions)); };
    for (std::size_t side = 0; side < moved.sides.size(); ++side) {
        const auto& [point, normal, inner] = moved.sides[side];
        const double reach = side_probe_share * m_attachments->sizes[m_attachments->facets[side].vertices[0]];
        if (!has(step(point, -reach, normal)) || has(step(point, reach, normal)) != inner) {
            throw ShapeChange("a part of the boundary is gone", point, dimensions);
        }
    }
    Random random(1);
    const Points boundary = member.domain.sample({.surface = Place::Surface::Boundary}, boundary_probes, random);
    const CellLocator locator(moved);
    for (std::size_t index = 0; index < boundary.size(); ++index) {
        const Vector3 position = galerkin::position_of(boundary, index);
        const Barycentric point = locator.locate(position).point;
        if (std::ranges::min(std::span(point).first(dimensions + 1)) > 10 * side_probe_share) {
            throw ShapeChange("there is a new part of the boundary", position, dimensions);
        }
    }
    require_materials(moved, member.problem.parameter_values());
}

// The formulas at home must come to the same with the member's answers to their comparisons as with their own.
void FollowedShape::require_materials(const Mesh& moved, std::span<const double> parameters) const {
    constexpr int first_comparison = 1 << 16; // among fields that stand in
    std::vector<Expr> comparisons;
    std::vector<Expr> formulas;
    formulas.reserve(m_data.size());
    for (const Expr& formula : m_data) {
        formulas.push_back(substitute(formula, [&](const Expr& part) -> std::optional<Expr> {
            if ((part->op == Op::Less || part->op == Op::LessEqual) && is_fixed_datum(part, m_time_parameter)) {
                comparisons.push_back(part);
                return field({first_comparison + static_cast<int>(comparisons.size()) - 1});
            }
            const bool is_unknown = part->op == Op::Field || part->op == Op::Integral;
            return is_unknown ? std::optional<Expr>(scatter(part->leaves)) : std::nullopt;
        }));
    }
    if (comparisons.empty()) {
        return;
    }
    const std::vector<CellPoint> points = points_in_cells(moved);
    const Points at_home = galerkin::points_at(m_first, points);
    const Evaluator evaluator(formulas, m_home);
    const auto outcomes = [&](const Points& places, std::span<const double> values) {
        const Columns answers = Evaluator(comparisons, values).run(places);
        Columns jets;
        std::ranges::transform(evaluator.jets(), std::back_inserter(jets),
                               [&](const Jet& jet) { return answers[jet.field - first_comparison]; });
        return evaluator.run(at_home, jets);
    };
    const Points there = galerkin::points_at(moved, points);
    const Columns own = outcomes(at_home, m_home);
    const Columns members = outcomes(there, parameters);
    for (std::size_t index = 0; index < own.size(); ++index) {
        for (std::size_t point = 0; point < points.size(); ++point) {
            if (std::abs(own[index][point] - members[index][point]) > 0) {
                throw ShapeChange("materials meet in another way", galerkin::position_of(there, point),
                                  moved.dimensions);
            }
        }
    }
}

MeshMotion FollowedShape::motion_of(const Mesh& fine) const {
    MeshMotion motion;
    if (!moves()) {
        return motion;
    }
    motion.forecast = m_motion.forecast;
    std::vector<std::size_t> used;
    for (MeshMotion::Tie tie : m_motion.ties) {
        if (std::ranges::count(used, tie.surface) == 0) {
            used.push_back(tie.surface);
            motion.surfaces.push_back(m_motion.surfaces[tie.surface]);
        }
        tie.surface = std::ranges::find(used, tie.surface) - used.begin();
        motion.ties.push_back(tie);
    }
    const std::vector<CellPoint> places = places_in(fine, m_first);
    motion.modes.reset(node_count(fine) * fine.dimensions, m_motion.modes.columns());
    for (std::size_t mode = 0; mode < motion.modes.columns(); ++mode) {
        // Positions are linear in the first mesh's nodes, and so are displacements.
        Mesh first = m_first;
        for (std::size_t row = 0; row < m_motion.modes.rows(); ++row) {
            node_of(first, row / first.dimensions)[row % first.dimensions] = m_motion.modes(row, mode);
        }
        Mesh displaced = fine;
        displaced.shapes = first.shapes;
        place_vertices(places, first, displaced);
        for (std::size_t row = 0; row < motion.modes.rows(); ++row) {
            motion.modes(row, mode) = node_of(displaced, row / fine.dimensions)[row % fine.dimensions];
        }
    }
    std::vector<std::pair<double, std::size_t>> least_volumes(fine.cells.size(), {1, 0});
    Mesh moved = fine;
    for (const std::vector<double>& amplitudes : m_amplitudes) {
        motion.displace(fine, amplitudes, moved);
        for (std::size_t cell = 0; cell < fine.cells.size(); ++cell) {
            least_volumes[cell] = {std::min(least_volumes[cell].first, kept_volume(fine, moved, cell)), cell};
        }
    }
    std::ranges::sort(least_volumes);
    for (const auto& [volume, cell] :
         std::span(least_volumes).first(std::min(most_fragile_cells, least_volumes.size()))) {
        motion.fragile_cells.insert(motion.fragile_cells.end(), volume < fragile_volume ? 1 : 0, cell);
    }
    return motion;
}

} // namespace pinnate
