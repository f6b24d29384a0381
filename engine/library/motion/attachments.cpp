#include "library/motion/attachments.hpp"

#include "analysis/evaluation/features.hpp"
#include "base/infinity.hpp"
#include "expression/calculus.hpp"
#include "geometry/mesh/cell_map.hpp"
#include "geometry/mesh/levels.hpp"
#include "problem/switches.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <set>

namespace pinnate {
namespace {

// Of the cells' size. A vertex lies on a surface to rounding, and a curved edge only near it.
constexpr double on_surface_share = 1e-5;
constexpr double along_surface_share = 1e-2;
// Surfaces whose normals are within this sine of each other touch.
constexpr double touching_sine = 1e-3;

std::vector<Expr> levels_of_switches(std::span<const Expr> formulas, const WeakForm& form) {
    std::vector<Expr> levels;
    for (const Switch& each : find_switches(formulas)) {
        if (each.smoothness <= 1 && is_fixed_datum(each.level, form.time_parameter) && !is_fine_grid(each.part)) {
            levels.push_back(each.level);
        }
    }
    return smooth_branches(levels, {});
}

std::vector<Expr> inner_levels(const Problem& problem, const WeakForm& form, std::span<const Expr> followed) {
    std::vector<Expr> formulas(followed.begin(), followed.end());
    std::ranges::transform(problem.equations, std::back_inserter(formulas), &Constraint::written);
    for (const Expr& leaf : find_all(residuals_of(problem), Op::Integral)) {
        const Integral& integral = problem.integrals[leaf->index];
        formulas.push_back(integral.integrand * integral.place.where.value_or(1));
    }
    return levels_of_switches(formulas, form);
}

class Attacher {
public:
    Attacher(const ProblemAnalysis& analysis, const WeakForm& form, const Mesh& mesh, Attachments& found)
        : m_problem(analysis.problem), m_form(form), m_mesh(mesh), m_table(analysis, form, mesh),
          m_parameters(m_problem.parameter_values()), m_found(found) {}

    void run(std::span<const Expr> followed) {
        const std::vector<int> outer = add(boundary_levels(m_problem));
        const std::vector<int> inner = add(inner_levels(m_problem, m_form, followed));
        for (const Constraint& condition : m_problem.conditions) {
            m_ends.push_back(add(levels_of_switches(tests_of(condition.place), m_form)));
            m_jumps.push_back(add(levels_of_switches({&condition.residual, 1}, m_form)));
        }
        find_changes();
        for (std::size_t cell = 0; cell < m_mesh.cells.size(); ++cell) {
            for (int opposite = 0; opposite <= m_mesh.dimensions; ++opposite) {
                if (const int side = m_mesh.cells[cell].sides[opposite]; side >= 0) {
                    attach_facet(cell, opposite, m_mesh.sides[side].inner ? inner : outer);
                }
            }
        }
        attach_sources(inner);
        for (std::size_t vertex = 0; vertex < m_mesh.vertices.size(); ++vertex) {
            attach_tangencies(static_cast<int>(vertex));
        }
    }

private:
    std::vector<int> add(std::span<const Expr> levels) {
        std::vector<int> indices;
        for (const Expr& level : levels) {
            const auto known = std::ranges::find(m_found.surfaces, level, &MovingSurface::level);
            indices.push_back(static_cast<int>(known - m_found.surfaces.begin()));
            if (known == m_found.surfaces.end()) {
                m_found.surfaces.emplace_back(level, m_mesh.dimensions);
            }
        }
        return indices;
    }

    [[nodiscard]] bool is_near(int surface, const Vector3& point, double reach) const {
        return std::abs(m_found.surfaces[surface].distance(point, m_parameters)) < reach;
    }

    [[nodiscard]] bool holds(int surface, int vertex) const {
        return is_near(surface, m_mesh.vertices[vertex], on_surface_share * m_found.sizes[vertex]);
    }

    void attach(int surface, int vertex) {
        if (std::vector<int>& own = m_found.of_vertices[vertex]; std::ranges::count(own, surface) == 0) {
            own.push_back(surface);
        }
    }

    void attach_facet(std::size_t cell, int opposite, std::span<const int> choices) {
        const int side = m_mesh.cells[cell].sides[opposite];
        StraightMesh::Facet& facet = m_found.facets[side];
        for (int corner = 0, next = 0; corner <= m_mesh.dimensions; ++corner) {
            if (corner != opposite) {
                facet.vertices[next++] = m_mesh.cells[cell].vertices[corner];
            }
        }
        const std::span<const int> vertices = std::span(facet.vertices).first(m_mesh.dimensions);
        const auto surface = std::ranges::find_if(choices, [&](int choice) {
            return is_near(choice, m_mesh.sides[side].point, on_surface_share * m_found.sizes[vertices[0]]) &&
                   std::ranges::all_of(vertices, [&](int vertex) { return holds(choice, vertex); });
        });
        if (surface == choices.end()) {
            throw ShapeChange("no smooth formula states the surface", m_mesh.sides[side].point, m_mesh.dimensions);
        }
        facet.surface = *surface;
        std::ranges::for_each(vertices, [&](int vertex) { attach(*surface, vertex); });
        for (const std::size_t condition : m_table.conditions_on(side)) {
            std::ranges::for_each(m_ends[condition], [&](int cut) { attach_cut(cut, cell, opposite, true); });
            std::ranges::for_each(m_jumps[condition], [&](int cut) { attach_cut(cut, cell, opposite, false); });
        }
    }

    void find_changes() {
        std::vector<const std::vector<std::size_t>*> first(m_mesh.vertices.size());
        m_has_change.resize(m_mesh.vertices.size());
        for (const Simplex& cell : m_mesh.cells) {
            for (int opposite = 0; opposite <= m_mesh.dimensions; ++opposite) {
                const int side = cell.sides[opposite];
                for (int corner = 0; side >= 0 && !m_mesh.sides[side].inner && corner <= m_mesh.dimensions; ++corner) {
                    if (const int vertex = cell.vertices[corner]; corner != opposite) {
                        first[vertex] = first[vertex] != nullptr ? first[vertex] : &m_table.conditions_on(side);
                        m_has_change[vertex] = m_has_change[vertex] || *first[vertex] != m_table.conditions_on(side);
                    }
                }
            }
        }
    }

    // Where a condition ends, or its data jump. The level of an end may also cross sides on which nothing changes.
    void attach_cut(int cut, std::size_t cell, int opposite, bool is_end) {
        const std::array<int, 4>& vertices = m_mesh.cells[cell].vertices;
        const MeshSide& side = m_mesh.sides[m_mesh.cells[cell].sides[opposite]];
        std::vector<int> corners;
        for (int corner = 0; corner <= m_mesh.dimensions; ++corner) {
            if (corner != opposite && (!is_end || m_has_change[vertices[corner]]) && holds(cut, vertices[corner])) {
                corners.push_back(corner);
            }
        }
        if (corners.empty() || is_near(cut, side.point, on_surface_share * m_found.sizes[vertices[corners[0]]])) {
            return;
        }
        for (std::size_t index = 0; index < corners.size(); ++index) {
            const int vertex = vertices[corners[index]];
            attach(cut, vertex);
            for (const int other : std::span(corners).first(m_mesh.dimensions == 3 ? index : 0)) {
                Barycentric middle{};
                middle[corners[index]] = middle[other] = 0.5;
                if (is_near(cut, CellMap(m_mesh, cell).at(middle).position,
                            along_surface_share * m_found.sizes[vertex]) &&
                    m_traced.insert({vertices[other], vertex, cut}).second) {
                    m_found.traces.push_back({{vertices[other], vertex}, cut});
                }
            }
        }
    }

    void attach_sources(std::span<const int> choices) {
        for (const WeakEquation& equation : m_form.equations) {
            for (const WeakEquation::PointSource& source : equation.point_sources) {
                Vector3 position{};
                std::ranges::copy(source.position, position.begin());
                const auto nearest = std::ranges::min_element(m_mesh.vertices, {}, [&](const Vector3& vertex) {
                    return stretched_distance(m_mesh, vertex, position);
                });
                const auto vertex = static_cast<int>(nearest - m_mesh.vertices.begin());
                std::ranges::for_each(choices,
                                      [&](int choice) { holds(choice, vertex) ? attach(choice, vertex) : void(); });
            }
        }
    }

    // Where one surface runs smoothly into another, as at a fillet, the joint is where their normals agree.
    void attach_tangencies(int vertex) {
        const std::vector<int> own = m_found.of_vertices[vertex];
        const Vector3& position = m_mesh.vertices[vertex];
        for (std::size_t index = 0; index < own.size(); ++index) {
            for (const int other : std::span(own).first(index)) {
                const Vector3 one = m_found.surfaces[own[index]].at(position, m_parameters).gradient;
                const Vector3 another = m_found.surfaces[other].at(position, m_parameters).gradient;
                if (1 - std::pow(dot(unit(one), unit(another)), 2) < touching_sine * touching_sine) {
                    attach_joint(m_found.surfaces[own[index]].level(), m_found.surfaces[other].level(),
                                 std::sqrt(dot(one, one) * dot(another, another)), vertex);
                }
            }
        }
    }

    // Of the components of the gradients' cross product, the steepest. `product` is that of their lengths.
    void attach_joint(const Expr& one, const Expr& other, double product, int vertex) {
        double steepest = touching_sine * product / m_found.sizes[vertex];
        std::optional<Expr> joint;
        for (int a = 0; a < m_mesh.dimensions; ++a) {
            for (int b = 0; b < a; ++b) {
                const Expr crossed = differentiate(one, {a}) * differentiate(other, {b}) -
                                     differentiate(one, {b}) * differentiate(other, {a});
                const Vector3 slope =
                    MovingSurface(crossed, m_mesh.dimensions).at(m_mesh.vertices[vertex], m_parameters).gradient;
                if (std::sqrt(dot(slope, slope)) > steepest) {
                    steepest = std::sqrt(dot(slope, slope));
                    joint = crossed;
                }
            }
        }
        if (joint) {
            attach(add({&*joint, 1}).front(), vertex);
        }
    }

    const Problem& m_problem;
    const WeakForm& m_form;
    const Mesh& m_mesh;
    galerkin::SideTable m_table;
    std::vector<double> m_parameters;
    Attachments& m_found;
    std::vector<std::vector<int>> m_ends; // these two are by condition
    std::vector<std::vector<int>> m_jumps;
    std::vector<bool> m_has_change; // by vertex: whether its sides differ in their conditions
    std::set<std::array<int, 3>> m_traced;
};

} // namespace

ShapeChange::ShapeChange(const std::string& what, const Vector3& place, int dimensions)
    : std::runtime_error(fmt::format("{} near ({:.4g})", what, fmt::join(std::span(place).first(dimensions), ", "))) {}

Attachments::Attachments(const ProblemAnalysis& analysis, const WeakForm& form, std::span<const Expr> followed,
                         const Mesh& mesh)
    : facets(mesh.sides.size()), of_vertices(mesh.vertices.size()), sizes(mesh.vertices.size(), infinity) {
    for (const Simplex& cell : mesh.cells) {
        for (int i = 0; i <= mesh.dimensions; ++i) {
            for (const int other : std::span(cell.vertices).first(i)) {
                const Vector3 edge = step(mesh.vertices[cell.vertices[i]], -1, mesh.vertices[other]);
                for (const int end : {cell.vertices[i], other}) {
                    sizes[end] = std::min(sizes[end], std::sqrt(dot(edge, edge)));
                }
            }
        }
    }
    Attacher(analysis, form, mesh, *this).run(followed);
}

bool is_fixed_datum(const Expr& formula, std::optional<int> time_parameter) {
    return is_data(formula) && (!time_parameter || std::ranges::count(find_all({&formula, 1}, Op::Parameter),
                                                                      parameter(*time_parameter)) == 0);
}

std::vector<Expr> surface_parameters(const ProblemAnalysis& analysis, const WeakForm& form,
                                     std::span<const Expr> followed) {
    std::vector<Expr> levels = boundary_levels(analysis.problem);
    std::ranges::copy(inner_levels(analysis.problem, form, followed), std::back_inserter(levels));
    for (const Constraint& condition : analysis.problem.conditions) {
        std::vector<Expr> formulas = tests_of(condition.place);
        formulas.push_back(condition.residual);
        std::ranges::copy(levels_of_switches(formulas, form), std::back_inserter(levels));
    }
    return find_all(levels, Op::Parameter);
}

} // namespace pinnate
