#include "export/local/local_routine.hpp"

#include "base/infinity.hpp"
#include "export/local/search_steps.hpp"
#include "export/lowering.hpp"
#include "expression/calculus.hpp"

namespace pinnate::routines {
namespace {

// Of a cell's size, as in PointFinder: no curved cell is further than this from its interface.
constexpr double interface_sliver = 1e-3;

// For each vertex, its inverse radii and then each output's weights.
RowTable vertex_weights(const LocalNetworks& local) {
    const Mesh& mesh = local.mesh();
    RowTable table{static_cast<std::size_t>(mesh.dimensions)};
    Columns weights;
    for (std::size_t output = 0; output < local.outputs(); ++output) {
        weights.push_back(local.weights_of(output));
        table.width += local.features(output);
    }
    for (std::size_t vertex = 0; vertex < mesh.vertices.size(); ++vertex) {
        const auto append = std::back_inserter(table.values);
        std::copy_n(local.basis().inverse_radii()[vertex].begin(), mesh.dimensions, append);
        for (std::size_t output = 0; output < local.outputs(); ++output) {
            std::copy_n(&weights[output][vertex * local.features(output)], local.features(output), append);
        }
    }
    return table;
}

RowTable home_positions(const LocalNetworks& local) {
    RowTable table{static_cast<std::size_t>(local.mesh().dimensions)};
    for (const Vector3& vertex : local.basis().home()) {
        std::copy_n(vertex.begin(), table.width, std::back_inserter(table.values));
    }
    return table;
}

Expr diameter_of(const CellRow& cell, const Vector3& stretch) {
    Values squares;
    for (std::size_t i = 0; i < cell.positions.size(); ++i) {
        for (std::size_t j = 0; j < i; ++j) {
            Values edge = plus_scaled(cell.positions[i], -1, cell.positions[j]);
            std::ranges::transform(edge, stretch, edge.begin(), std::multiplies());
            squares.push_back(inner(edge, edge));
        }
    }
    return call(Op::Sqrt, {reduced(Op::Max, squares)});
}

// The level, then its gradient.
Values level_jet(const Expr& level, const Values& position, std::uint64_t missing) {
    Values jet{level};
    for (int axis = 0; axis < std::ssize(position); ++axis) {
        jet.push_back(differentiate(level, {axis}));
    }
    jet = lowered({.fields = jet}, missing).fields;
    for (Expr& formula : jet) {
        formula = substitute(formula, [&](const Expr& part) {
            return part->op == Op::Coordinate ? std::optional(position.at(part->index)) : std::nullopt;
        });
    }
    return jet;
}

class LocalSteps {
public:
    LocalSteps(RoutineBuilder& builder, const LocalNetworks& local)
        : m_builder(builder), m_local(local), m_cells(builder, local.mesh()), m_search(builder, m_cells, local.mesh()) {
    }

    Values outputs_at(const Values& position, std::uint64_t missing, std::optional<double> margin) {
        const Located found = m_search.locate(position);
        if (!interfaces().empty() && !m_local.mesh().shapes.empty()) {
            move_to_true_side(position, found, missing);
        }
        Values outputs = gated_sums(found);
        if (margin) {
            const Values unknown(outputs.size(), std::numeric_limits<double>::quiet_NaN());
            outputs = chosen(no_more(distance_outside(position, found), *margin), outputs, unknown);
        }
        return outputs;
    }

private:
    [[nodiscard]] const Values& interfaces() const { return m_local.function().space().finder.curved_interfaces(); }

    // Beyond the furthest facet of the cell that was found. A barycentric coordinate falls by 1 over the cell's height.
    Expr distance_outside(const Values& position, const Located& found) {
        const Expr distance = m_builder.define(0);
        m_builder.when(less(found.depth, 0), [&] {
            const CellRow cell = m_cells.fetch(found.cell);
            const Values point = m_cells.invert_straight(cell, position);
            const Expr step = m_builder.define(diameter_of(cell, {1, 1, 1}));
            Values squares(point.size());
            for (std::size_t axis = 0; axis < position.size(); ++axis) {
                Values moved = position;
                moved[axis] = moved[axis] + step;
                const Values change = plus_scaled(m_cells.invert_straight(cell, moved), -1, point);
                std::ranges::transform(squares, change, squares.begin(),
                                       [](const Expr& sum, const Expr& each) { return sum + each * each; });
            }
            squares = m_builder.define_all(squares);
            m_cells.invert_curved(cell, position, point, 1);
            Values beyond(point.size());
            std::ranges::transform(point, squares, beyond.begin(), [&](const Expr& each, const Expr& square) {
                return -each * step / call(Op::Sqrt, {square});
            });
            m_builder.assign({distance}, {reduced(Op::Max, beyond)});
        });
        return distance;
    }

    // Mirrors PointFinder: between a curved cell and the interface that it follows, the interface's level decides.
    void move_to_true_side(const Values& position, const Located& found, std::uint64_t missing) {
        const CellRow row = m_cells.fetch(found.cell);
        m_builder.when(reduced(Op::And, {row.is_curved(), less(found.depth, interface_sliver)}), [&] {
            const Expr nearest = m_builder.define(infinity);
            const Values away = m_builder.define_all(Values(position.size()));
            for (const Expr& level : interfaces()) {
                const Values jet = level_jet(level, position, missing);
                const Values gradient = slice(jet, 1, position.size());
                const Expr slope = call(Op::Sqrt, {inner(gradient, gradient)});
                const Expr distance = call(Op::Abs, {jet.front()}) / slope;
                const Expr factor = if_else(less(jet.front(), 0), -1, 1) / slope;
                const Values own = followed_by(plus_scaled(Values(position.size()), factor, gradient), {distance});
                const Values kept = followed_by(away, {nearest});
                m_builder.assign(kept, chosen(less(distance, nearest), own, kept));
            }
            const Expr clearance = m_builder.define(interface_sliver * diameter_of(row, m_local.mesh().stretch));
            m_builder.when(no_more(nearest, clearance), [&] {
                const Expr cell = m_search.locate(m_builder.define_all(plus_scaled(position, clearance, away))).cell;
                const CellRow other = m_cells.fetch(cell);
                const Values point = m_cells.invert_straight(other, position);
                m_cells.invert_curved(other, position, point, 1);
                m_builder.assign(followed_by(found.point, {found.cell}), followed_by(point, {cell}));
            });
        });
    }

    // The sum in local_networks.hpp, whose hats are the barycentric coordinates.
    Values gated_sums(const Located& found) {
        const std::size_t table = m_builder.add_table(vertex_weights(m_local));
        const bool has_home = !m_local.basis().home().empty();
        const CellRow cell = has_home ? CellRow{m_cells.fetch_vertices(found.cell)} : m_cells.fetch(found.cell);
        std::vector<Values> vertices = cell.positions;
        Values position(m_local.mesh().dimensions);
        if (!has_home) {
            position = m_cells.position_at(cell, found.point);
        } else {
            const std::size_t home = m_builder.add_table(home_positions(m_local));
            for (std::size_t corner = 0; corner < cell.vertices.size(); ++corner) {
                vertices.push_back(m_builder.fetch(home, cell.vertices[corner]));
                position = plus_scaled(position, found.point[corner], vertices[corner]);
            }
        }
        Values outputs(m_local.outputs());
        for (std::size_t corner = 0; corner < cell.vertices.size(); ++corner) {
            const Values row = m_builder.fetch(table, cell.vertices[corner]);
            Values offset = plus_scaled(position, -1, vertices[corner]);
            std::ranges::transform(offset, row, offset.begin(), std::multiplies());
            offset = m_builder.define_all(offset);
            const Values features = followed_by(followed_by({1}, offset), m_builder.apply(offset));
            for (std::size_t output = 0, first = offset.size(); output < outputs.size(); ++output) {
                const Values weights = slice(row, first, m_local.features(output));
                outputs[output] = outputs[output] + found.point[corner] * inner(weights, features);
                first += weights.size();
            }
        }
        return outputs;
    }

    RoutineBuilder& m_builder;
    const LocalNetworks& m_local;
    CellSteps m_cells;
    SearchSteps m_search;
};

} // namespace
} // namespace pinnate::routines

namespace pinnate {

Routine local_routine(const LocalNetworks& local, const Box& ranges, std::uint64_t missing,
                      std::optional<double> margin) {
    RoutineBuilder builder(local.axes().back() + 1, local.basis().hidden());
    std::vector<Expr> position;
    for (const int c : local.axes()) {
        position.push_back(
            call(Op::Min, {call(Op::Max, {builder.arguments()[c], ranges.at(c).low}), ranges.at(c).high}));
    }
    return builder.finish(
        routines::LocalSteps(builder, local).outputs_at(builder.define_all(position), missing, margin));
}

} // namespace pinnate
