#include "galerkin/integrand.hpp"

#include "expression/calculus.hpp"

#include <algorithm>
#include <map>

namespace pinnate::galerkin {
namespace {

TapeInput known_input(const Expr& leaf, const Batch& batch, const Moment& moment) {
    if (leaf->op == Op::Parameter && leaf->index >= first_moment_parameter) {
        return {&moment.parameters[leaf->index - first_moment_parameter], 0};
    }
    if (leaf->op == Op::Parameter) {
        return {leaf->index == moment_time ? &moment.time : &moment.slope, 0};
    }
    const Columns& columns = leaf->op == Op::Normal ? batch.points.normals
                             : leaf->site == 0      ? batch.points.coordinates
                                                    : batch.inner;
    return {columns[leaf->index].data()};
}

} // namespace

FormulaRows::FormulaRows(std::span<const Expr> rows, std::size_t fields, int dimensions, std::size_t numbers)
    : m_jets(dimensions + 1), m_field_variables(fields * m_jets), m_variables(m_field_variables + numbers),
      m_rows(rows.size()),
      m_reads_rates(std::ranges::any_of(find_all(rows, Op::Field), [](const Expr& leaf) { return leaf->site > 0; })) {
    std::vector<Expr> outputs;
    const auto add = [&](const Expr& output, std::size_t place) {
        if (!is_constant(output, 0)) {
            outputs.push_back(output);
            m_places.push_back(place);
        }
    };
    for (std::size_t row = 0; row < m_rows; ++row) {
        add(rows[row], row);
    }
    m_row_outputs = outputs.size();
    for (std::size_t row = 0; row < m_rows; ++row) {
        std::map<std::size_t, Expr> slopes;
        for (const Op op : {Op::Field, Op::Input}) {
            for (const Expr& leaf : find_all(rows.subspan(row, 1), op)) {
                Expr slope = partial(rows[row], leaf);
                for (int order = 0; order < leaf->site; ++order) {
                    slope = parameter(moment_slope) * slope;
                }
                slopes[variable_of(leaf)] = slopes[variable_of(leaf)] + slope;
            }
        }
        for (const auto& [variable, slope] : slopes) {
            add(slope, row * m_variables + variable);
        }
    }
    hoist(outputs);
    m_row_tape = Tape(std::span(outputs).first(m_row_outputs));
    m_slope_tape = Tape(outputs);
}

void FormulaRows::hoist(std::vector<Expr>& outputs) {
    const auto move_to = [&](Hoisted& hoisted, std::size_t first, Op own, Op other) {
        const std::uint64_t barred = bit_of(Op::Field) | bit_of(Op::Input) | bit_of(Op::Normal) | bit_of(other);
        hoisted.first = first;
        for (Expr& output : outputs) {
            output = substitute(output, [&](const Expr& part) -> std::optional<Expr> {
                if (part->operands.empty() || !contains(part, own) || (part->ops & barred) != 0) {
                    return {};
                }
                const std::size_t index = std::ranges::find(hoisted.parts, part) - hoisted.parts.begin();
                hoisted.parts.resize(std::max(hoisted.parts.size(), index + 1), part);
                return input(static_cast<int>(first + index));
            });
        }
        hoisted.tape = Tape(hoisted.parts);
    };
    move_to(m_data, m_variables - m_field_variables, Op::Coordinate, Op::Parameter);
    move_to(m_uniform, m_data.first + m_data.parts.size(), Op::Parameter, Op::Coordinate);
}

Columns FormulaRows::Hoisted::run(const Batch& batch, const Moment& moment, std::size_t points) const {
    std::vector<TapeInput> inputs;
    for (const Expr& leaf : tape.inputs()) {
        inputs.push_back(known_input(leaf, batch, moment));
    }
    Columns columns(parts.size(), std::vector<double>(points));
    std::vector<double*> outputs(parts.size());
    std::ranges::transform(columns, outputs.begin(), [](std::vector<double>& column) { return column.data(); });
    tape.run(inputs, points, outputs);
    return columns;
}

const Columns& FormulaRows::data_at(const Batch& batch) const {
    const auto known = std::ranges::find(batch.remembered, this, &std::pair<const void*, Columns>::first);
    return known != batch.remembered.end()
               ? known->second
               : batch.remembered.emplace_back(this, m_data.run(batch, {}, batch.size())).second;
}

std::size_t FormulaRows::variable_of(const Expr& leaf) const {
    return leaf->op == Op::Input ? m_field_variables + leaf->index
                                 : leaf->index * m_jets + (leaf->derivative.empty() ? 0 : 1 + leaf->derivative.front());
}

void FormulaRows::evaluate(const Batch& batch, const Variables& variables, bool with_slopes, RowValues& values) const {
    const Tape& tape = with_slopes ? m_slope_tape : m_row_tape;
    const Columns uniform = m_uniform.parts.empty() ? Columns() : m_uniform.run(batch, variables.moment, 1);
    std::vector<TapeInput> inputs;
    inputs.reserve(tape.inputs().size());
    for (const Expr& leaf : tape.inputs()) {
        const std::size_t index = leaf->index;
        if (leaf->op == Op::Field) {
            inputs.push_back(
                {(leaf->site == 0 ? variables.jets : variables.rates[leaf->site - 1])[variable_of(leaf)].data()});
        } else if (leaf->op != Op::Input) {
            inputs.push_back(known_input(leaf, batch, variables.moment));
        } else if (index < m_data.first) {
            inputs.push_back({&variables.numbers[index], 0});
        } else if (index < m_uniform.first) {
            inputs.push_back({data_at(batch)[index - m_data.first].data()});
        } else {
            inputs.push_back({uniform[index - m_uniform.first].data(), 0});
        }
    }
    std::vector<double*> outputs(with_slopes ? m_places.size() : m_row_outputs);
    values.storage.resize(outputs.size() * batch.size());
    values.rows.assign(m_rows, nullptr);
    values.slopes.assign(with_slopes ? m_rows * m_variables : 0, nullptr);
    for (std::size_t output = 0; output < outputs.size(); ++output) {
        outputs[output] = &values.storage[output * batch.size()];
        (output < m_row_outputs ? values.rows : values.slopes)[m_places[output]] = outputs[output];
    }
    if (!outputs.empty()) {
        tape.run(inputs, batch.size(), outputs);
    }
}

} // namespace pinnate::galerkin
