#include "export/local/cell_steps.hpp"

#include "expression/calculus.hpp"
#include "geometry/mesh/cell_map.hpp"

// geometry/mesh/cell_map.cpp states the map, and these limits are those of its Newton iteration.
namespace pinnate::routines {
namespace {

constexpr int most_newton_steps = 12;
constexpr double newton_accuracy = 1e-9;
constexpr double longest_newton_step = 0.5;
constexpr double newton_inset = 0.02;
constexpr double newton_near_enough = 1e-4; // rounding can keep a tiny cell's steps above the accuracy

Expr determinant_of(const std::vector<Values>& columns) {
    if (columns.empty()) {
        return 1;
    }
    Expr total;
    for (std::size_t left_out = 0; left_out < columns.size(); ++left_out) {
        std::vector<Values> minor;
        for (std::size_t other = 0; other < columns.size(); ++other) {
            if (other != left_out) {
                minor.push_back(slice(columns[other], 1, columns.size() - 1));
            }
        }
        total = total + (left_out % 2 == 0 ? 1 : -1) * (columns[left_out].front() * determinant_of(minor));
    }
    return total;
}

// The change of barycentric coordinates that moves a point by `offset`, by Cramer's rule. `edges` are the derivatives
// of the position along the edges from the first vertex.
Values barycentric_change(const std::vector<Values>& edges, const Values& offset) {
    const Expr determinant = determinant_of(edges);
    Values change;
    for (std::size_t edge = 0; edge < edges.size(); ++edge) {
        std::vector<Values> replaced = edges;
        replaced[edge] = offset;
        change.push_back(determinant_of(replaced) / determinant);
    }
    return followed_by({-sum(change)}, change);
}

std::vector<Values> straight_edges(const CellRow& cell) {
    std::vector<Values> edges;
    for (const Values& position : std::span(cell.positions).subspan(1)) {
        edges.push_back(plus_scaled(position, -1, cell.positions.front()));
    }
    return edges;
}

// For each shape, its first node, and the others' offsets from that.
RowTable shape_rows(const Mesh& mesh) {
    RowTable table{mesh.shapes.front().size() * mesh.dimensions};
    for (const std::vector<Vector3>& nodes : mesh.shapes) {
        for (std::size_t node = 0; node < nodes.size(); ++node) {
            const Vector3 arm = step(nodes[node], node == 0 ? 0 : -1, nodes.front());
            table.values.insert(table.values.end(), arm.begin(), arm.begin() + mesh.dimensions);
        }
    }
    return table;
}

} // namespace

CellSteps::CellSteps(RoutineBuilder& builder, const Mesh& mesh) : m_builder(builder), m_dimensions(mesh.dimensions) {
    const std::size_t corners = m_dimensions + 1;
    const auto append = [](RowTable& table, const auto& values, std::size_t count) {
        table.values.insert(table.values.end(), values.begin(), values.begin() + count);
    };
    RowTable vertices{m_dimensions};
    std::ranges::for_each(mesh.vertices, [&](const Vector3& vertex) { append(vertices, vertex, m_dimensions); });
    RowTable cells{corners + 1};            // the vertices, then a row of the next table
    RowTable curved{corners * corners + 1}; // the corners in the shape, then the shape
    for (const Simplex& cell : mesh.cells) {
        append(cells, cell.vertices, corners);
        cells.values.push_back(cell.shape < 0 ? -1 : static_cast<double>(curved.rows()));
        if (cell.shape >= 0) {
            for (const Barycentric& corner : std::span(cell.corners).first(corners)) {
                append(curved, corner, corners);
            }
            curved.values.push_back(cell.shape);
        }
    }
    m_vertex_table = builder.add_table(std::move(vertices));
    m_cell_table = builder.add_table(std::move(cells));
    m_has_curved = curved.rows() > 0;
    if (m_has_curved) {
        m_curved_table = builder.add_table(std::move(curved));
        m_shape_table = builder.add_table(shape_rows(mesh));
    }
}

CellRow CellSteps::fetch(const Expr& cell) {
    const Values row = m_builder.fetch(m_cell_table, cell);
    CellRow found{slice(row, 0, m_dimensions + 1), m_has_curved ? row.back() : -1};
    for (const Expr& vertex : found.vertices) {
        found.positions.push_back(m_builder.fetch(m_vertex_table, vertex));
    }
    return found;
}

Values CellSteps::fetch_vertices(const Expr& cell) {
    return slice(m_builder.fetch(m_cell_table, cell), 0, m_dimensions + 1);
}

Values CellSteps::position_at(const CellRow& cell, const Values& point) {
    Values position = cell.positions.front();
    for (std::size_t corner = 1; const Values& edge : straight_edges(cell)) {
        position = plus_scaled(position, point[corner++], edge);
    }
    position = m_builder.define_all(position);
    if (m_has_curved) {
        m_builder.when(cell.is_curved(), [&] { m_builder.assign(position, curved_position(cell, point)); });
    }
    return position;
}

Values CellSteps::invert_straight(const CellRow& cell, const Values& position) {
    Values point = barycentric_change(straight_edges(cell), plus_scaled(position, -1, cell.positions.front()));
    point.front() = 1 + point.front();
    return m_builder.define_all(point);
}

void CellSteps::invert_curved(const CellRow& cell, const Values& position, const Values& point, const Expr& wanted) {
    if (!m_has_curved) {
        return;
    }
    m_builder.when(reduced(Op::And, {cell.is_curved(), wanted}), [&] {
        const Values trial = m_builder.define_all(moved_inside(point, newton_inset));
        const Expr taken = m_builder.define(0);
        const Expr last_length = m_builder.define(1);
        const Expr goes_on = reduced(Op::And, {less(taken, most_newton_steps), no_more(newton_accuracy, last_length)});
        m_builder.repeat_while(goes_on, [&] {
            const Values reached = curved_position(cell, trial);
            std::vector<Values> tangents(m_dimensions);
            for (std::size_t edge = 0; edge < m_dimensions; ++edge) {
                std::ranges::transform(reached, std::back_inserter(tangents[edge]),
                                       [&](const Expr& part) { return partial(part, trial[edge + 1]); });
            }
            const Values change = barycentric_change(tangents, plus_scaled(position, -1, reached));
            Values sizes;
            std::ranges::transform(change, std::back_inserter(sizes),
                                   [](const Expr& part) { return call(Op::Abs, {part}); });
            const Expr length = reduced(Op::Max, sizes);
            const Expr share = if_else(less(longest_newton_step, length), longest_newton_step / length, 1);
            m_builder.assign(followed_by(trial, {taken, last_length}),
                             followed_by(plus_scaled(trial, share, change), {taken + 1, length}));
        });
        m_builder.assign(point, chosen(less(last_length, newton_near_enough), trial, point));
    });
}

// It does not read the point's first coordinate, so its derivatives by the others are along the edges.
Values CellSteps::curved_position(const CellRow& cell, const Values& point) {
    const std::size_t corners = m_dimensions + 1;
    const Values row = m_builder.fetch(m_curved_table, cell.curved_row);
    const Values nodes = m_builder.fetch(m_shape_table, row.back());
    const Values first_corner = slice(row, 0, corners);
    Values within = first_corner;
    for (std::size_t corner = 1; corner < corners; ++corner) {
        const Values edge = plus_scaled(slice(row, corner * corners, corners), -1, first_corner);
        within = plus_scaled(within, point[corner], edge);
    }
    std::vector<Values> factors(corners, Values{1});
    for (std::size_t i = 0; i < corners; ++i) {
        for (int k = 0; k < shape_degree; ++k) {
            factors[i].push_back(factors[i].back() * ((shape_degree * within[i] - k) / (k + 1)));
        }
    }
    const std::vector<std::array<int, 4>> powers = simplex_lattice(static_cast<int>(m_dimensions), shape_degree);
    Values offset(m_dimensions);
    for (std::size_t node = 1; node < powers.size(); ++node) {
        Expr weight = 1;
        for (std::size_t i = 0; i < corners; ++i) {
            weight = weight * factors[i][powers[node][i]];
        }
        offset = plus_scaled(offset, weight, slice(nodes, node * m_dimensions, m_dimensions));
    }
    return plus_scaled(slice(nodes, 0, m_dimensions), 1, offset);
}

Values moved_inside(Values point, double least) {
    std::ranges::for_each(point, [least](Expr& part) { part = call(Op::Max, {part, least}); });
    const Expr total = sum(point);
    std::ranges::for_each(point, [&](Expr& part) { part = part / total; });
    return point;
}

} // namespace pinnate::routines
