#include "export/onnx_formulas.hpp"
#include "export/surrogate/surrogate.hpp"

#include <limits>

namespace pinnate {
namespace {

std::int64_t signed_count(std::size_t count) {
    return static_cast<std::int64_t>(count);
}

std::string reshaped(OnnxGraph& graph, const std::string& value, const OnnxGraph::Integers& shape) {
    return graph.node("Reshape", {value, graph.integers(shape, {std::ssize(shape)})});
}

// Its values are matrices with a row for each member.
class OnnxPart {
public:
    OnnxPart(OnnxGraph& graph, const SurrogatePart& part)
        : m_graph(graph), m_part(part), m_modes(signed_count(part.mode_count())),
          m_formulas(graph, "inputs", bit_of(Op::Coordinate) | bit_of(Op::Field), [this](const Expr& leaf) {
              return column_of(m_graph, leaf->op == Op::Field ? m_outputs : "inputs", leaf->index);
          }) {
        m_outputs = polynomials();
        const std::string rest = outputs(part.first_of_rest(), part.rest());
        m_coefficients = part.has_system() ? solved(rest) : part.stops > 0 ? at_time(rest) : rest;
    }

    std::string holds() { return m_formulas.truth(part_holds(m_part)); }
    std::string positions() { return times_rows(outputs(m_part.quantities, m_part.amplitudes()), m_part.motion); }
    std::string fields() { return times_rows(m_coefficients, m_part.modes); }
    std::string quantities() {
        const std::string own = outputs(0, m_part.quantities);
        return m_part.has_system() ? m_graph.node("Add", {own, times_rows(m_coefficients, m_part.readings)}) : own;
    }

private:
    std::string outputs(std::size_t first, std::size_t count) {
        const auto one = [this](std::size_t value) { return m_graph.integers({signed_count(value)}, {1}); };
        return m_graph.node("Slice", {m_outputs, one(first), one(first + count), one(1)});
    }

    // Over the tensor's last axis.
    std::string times_rows(const std::string& matrix, const Tensor& tensor) {
        const std::int64_t width = signed_count(tensor.shape.back());
        return m_graph.node("Gemm",
                            {matrix, m_graph.doubles(tensor.values, {std::ssize(tensor.values) / width, width})},
                            {{"transB", 1}});
    }

    // Over its first.
    std::string times_columns(const std::string& matrix, const Tensor& tensor) {
        const std::int64_t height = signed_count(tensor.shape.front());
        return m_graph.node("Gemm",
                            {matrix, m_graph.doubles(tensor.values, {height, std::ssize(tensor.values) / height})});
    }

    std::string polynomials() {
        const std::size_t dimensions = m_part.ranges.size();
        const std::string z = m_formulas.matrix_of(unit_parameters(m_part));
        const std::string twice = m_graph.node("Add", {z, z});
        std::vector<std::string> factors{m_formulas.matrix_of(std::vector<Expr>(dimensions, 1)), z};
        for (std::size_t degree = 2, highest = m_part.highest_degree(); degree <= highest; ++degree) {
            factors.push_back(m_graph.node("Sub", {m_graph.node("Mul", {twice, factors.back()}), factors[degree - 2]}));
        }
        const std::string table = m_graph.node("Concat", factors, {{"axis", 1}});
        std::string terms;
        for (std::size_t axis = 0; axis < dimensions; ++axis) {
            OnnxGraph::Integers columns;
            for (std::size_t at = axis; at < m_part.degrees.values.size(); at += dimensions) {
                columns.push_back(
                    signed_count(static_cast<std::size_t>(m_part.degrees.values[at]) * dimensions + axis));
            }
            const std::string own =
                m_graph.node("Gather", {table, m_graph.integers(columns, {std::ssize(columns)})}, {{"axis", 1}});
            terms = axis == 0 ? own : m_graph.node("Mul", {terms, own});
        }
        return m_graph.node(
            "Mul", {times_columns(terms, m_part.weights), m_graph.node("Exp", {times_rows(z, m_part.growth)})});
    }

    // By Gauss-Jordan elimination, of all members' systems at once.
    std::string solved(const std::string& shares) {
        OnnxGraph::Integers rows(m_modes);
        std::ranges::generate(rows, [row = 0]() mutable { return row++; });
        const auto eliminate = [&](const std::string& index, const std::string& entries) {
            const std::string pivot = reshaped(m_graph, index, {1});
            const std::string row = m_graph.node("Gather", {entries, pivot}, {{"axis", 1}});
            const std::string unit = m_graph.node("Div", {row, m_graph.node("Gather", {row, pivot}, {{"axis", 2}})});
            const std::string column = m_graph.node("Gather", {entries, pivot}, {{"axis", 2}});
            return m_graph.node("Where", {m_graph.node("Equal", {m_graph.integers(rows, {m_modes, 1}), pivot}), unit,
                                          m_graph.node("Sub", {entries, m_graph.node("Mul", {column, unit})})});
        };
        const std::string entries = reshaped(m_graph, times_columns(shares, m_part.system), {-1, m_modes, m_modes + 1});
        const std::string done = m_graph.loop(m_graph.integer(m_modes), entries, OnnxGraph::Element::Double, eliminate);
        return reshaped(m_graph, m_graph.node("Gather", {done, m_graph.integer(m_modes)}, {{"axis", 2}}),
                        {-1, m_modes});
    }

    std::string at_time(const std::string& rest) {
        const auto [first, weights] = bezier_weights(m_part);
        const std::int64_t count = signed_count(m_part.rest());
        const std::string history =
            m_graph.doubles(m_part.history.values, {signed_count(m_part.history.shape[0]), m_modes, count});
        const std::string column = reshaped(m_graph, rest, {-1, count, 1});
        std::string total;
        for (double next = 0; const Expr& weight : weights) {
            const std::string control = reshaped(m_graph, m_graph.to_integer(m_formulas.column(first + next++)), {-1});
            const std::string own = m_graph.node("MatMul", {m_graph.node("Gather", {history, control}), column});
            const std::string share =
                m_graph.node("Mul", {reshaped(m_graph, own, {-1, m_modes}), m_formulas.column(weight)});
            total = total.empty() ? share : m_graph.node("Add", {total, share});
        }
        return total;
    }

    OnnxGraph& m_graph;
    const SurrogatePart& m_part;
    std::int64_t m_modes;
    std::string m_outputs;
    std::string m_coefficients;
    OnnxFormulas m_formulas;
};

} // namespace

std::string to_onnx(const Surrogate& surrogate) {
    OnnxGraph graph;
    const double not_a_number = std::numeric_limits<double>::quiet_NaN();
    const std::string none = graph.doubles({&not_a_number, 1}, {});
    std::string taken; // by an earlier part
    std::string quantities = none;
    std::vector<std::string> positions;
    std::vector<std::string> fields;
    for (const SurrogatePart& part : surrogate.parts) {
        OnnxPart own(graph, part);
        const std::string owns =
            taken.empty() ? own.holds() : graph.node("And", {own.holds(), graph.node("Not", {taken})});
        taken = taken.empty() ? owns : graph.node("Or", {taken, owns});
        positions.push_back(graph.node("Where", {owns, own.positions(), none}));
        fields.push_back(graph.node("Where", {owns, own.fields(), none}));
        if (part.quantities > 0) {
            quantities = graph.node("Where", {owns, own.quantities(), quantities});
        }
    }
    const auto by_node = [&](const char* name, const std::vector<std::string>& parts, std::int64_t width) {
        const OnnxGraph::Integers shape{OnnxGraph::any_length, signed_count(surrogate.nodes()), width};
        return OnnxGraph::Port{name, shape, reshaped(graph, graph.node("Concat", parts, {{"axis", 1}}), shape)};
    };
    std::vector<OnnxGraph::Port> outputs;
    if (!surrogate.quantities.empty()) {
        outputs.push_back({"quantities", {OnnxGraph::any_length, std::ssize(surrogate.quantities)}, quantities});
    }
    outputs.push_back(by_node("positions", positions, std::ssize(surrogate.coordinates)));
    outputs.push_back(by_node("fields", fields, std::ssize(surrogate.fields)));
    if (const std::vector<double>& offsets = surrogate.field_offsets; !offsets.empty()) {
        outputs.back().value = graph.node("Add", {outputs.back().value, graph.doubles(offsets, {std::ssize(offsets)})});
    }
    const std::vector<std::size_t> cells = surrogate.cells();
    const std::int64_t corners = std::ssize(surrogate.coordinates) + 1;
    const OnnxGraph::Integers shape{std::ssize(cells) / corners, corners};
    outputs.push_back(
        {"cells", shape, graph.integers({cells.begin(), cells.end()}, shape), OnnxGraph::Element::Integer});
    return graph.finish({"inputs", {OnnxGraph::any_length, std::ssize(surrogate.inputs)}}, outputs, surrogate.metadata);
}

} // namespace pinnate
