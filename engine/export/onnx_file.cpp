#include "export/onnx_file.hpp"

#include "export/local/local_routine.hpp"
#include "export/lowering.hpp"
#include "export/onnx_formulas.hpp"
#include "export/onnx_routine.hpp"
#include "export/piece_forms.hpp"

namespace pinnate {
namespace {

using Integers = OnnxGraph::Integers;

// One member of a form at some points.
class Member {
public:
    // `which` is the index among the members, if there are several.
    Member(OnnxGraph& graph, const PieceForm& form, const std::string& points, std::string which = {})
        : m_graph(graph), m_form(form), m_points(points), m_which(std::move(which)),
          m_formulas(graph, points, bit_of(Op::Coordinate) | bit_of(Op::Field), std::bind_front(&Member::leaf, this)) {}

    std::string holds() { return m_formulas.truth(m_form.piece.region); }

    std::string fields(const Caption& caption) {
        std::size_t first = m_form.constants;
        for (const Network& network : m_form.piece.networks) {
            const auto weights = [&](std::size_t own, const Integers& shape) { return numbers(first + own, shape); };
            const std::string outputs = m_formulas.perceptron(network, network.inputs, weights);
            for (int output = 0; output < network.widths.back(); ++output) {
                m_outputs.emplace_back(outputs, output);
            }
            first += network.shape().weight_count();
        }
        for (const LocalNetworks& local : m_form.piece.local) {
            m_local_outputs.push_back(routine_results(
                m_graph, local_routine(local, caption.ranges, missing_from_onnx, caption.mesh_margin), m_points));
        }
        return m_formulas.matrix_of(m_form.piece.fields);
    }

private:
    std::string numbers(std::size_t first, Integers shape) {
        std::size_t count = 1;
        for (const std::int64_t length : shape) {
            count *= length;
        }
        std::vector<double> values;
        for (const std::span<const double> row : m_form.numbers) {
            std::ranges::copy(row.subspan(first, count), std::back_inserter(values));
        }
        if (m_which.empty()) {
            return m_graph.doubles(values, shape);
        }
        shape.insert(shape.begin(), std::ssize(m_form.members));
        return m_graph.node("Gather", {m_graph.doubles(values, shape), m_which});
    }

    std::string leaf(const Expr& formula) {
        if (const std::optional<LocalOutput> local = as_local_output(formula)) {
            return column_of(m_graph, m_local_outputs.at(local->set), local->output);
        }
        if (formula->op == Op::Field) {
            return column_of(m_graph, m_outputs.at(formula->index).first, m_outputs.at(formula->index).second);
        }
        return formula->op == Op::Input ? numbers(formula->index, {}) : column_of(m_graph, m_points, formula->index);
    }

    OnnxGraph& m_graph;
    const PieceForm& m_form;
    std::string m_points;
    std::string m_which;
    std::vector<std::pair<std::string, int>> m_outputs; // a network's matrix, and a column of it
    std::vector<std::string> m_local_outputs;           // a matrix for each set
    OnnxFormulas m_formulas;
};

// The column of each point's piece.
std::string find_owners(OnnxGraph& graph, const std::string& all_points, const std::vector<PieceForm>& forms,
                        std::int64_t pieces) {
    std::string owners = spread(graph, graph.integer(pieces), all_points);
    for (const PieceForm& form : forms) {
        const auto claim = [&](const std::string& which, const std::string& piece, const std::string& before) {
            return graph.node(
                "Where", {Member(graph, form, all_points, which).holds(), graph.node("Min", {before, piece}), before});
        };
        const Integers members(form.members.begin(), form.members.end());
        if (members.size() == 1) {
            owners = claim({}, graph.integer(members.front()), owners);
            continue;
        }
        const auto turn = [&](const std::string& which, const std::string& before) {
            return claim(which, graph.node("Gather", {graph.integers(members, {std::ssize(members)}), which}), before);
        };
        owners = graph.loop(graph.integer(std::ssize(members)), owners, OnnxGraph::Element::Integer, turn);
    }
    return owners;
}

// Evaluates each member that has points, at those alone.
std::string fill_in_members(OnnxGraph& graph, const std::string& all_points, const PieceForm& form,
                            const std::string& owners, std::int64_t pieces, const std::string& fields,
                            const Caption& caption) {
    Integers member_of_piece(pieces, -1); // the last member stands in for other forms, and its values are dropped
    for (std::size_t member = 0; member < form.members.size(); ++member) {
        member_of_piece[form.members[member]] = static_cast<std::int64_t>(member);
    }
    const std::string members = graph.node("Gather", {graph.integers(member_of_piece, {pieces}), owners});
    const std::string flat = graph.node("Reshape", {members, graph.integers({-1}, {1})});
    const std::string present = graph.node("Unique", {flat});
    const auto turn = [&](const std::string& index, const std::string& before) {
        const std::string which = graph.node("Gather", {present, index});
        const std::string rows = graph.node("Transpose", {graph.node("NonZero", {graph.node("Equal", {flat, which})})});
        const std::string points = graph.node("GatherND", {all_points, rows});
        return graph.node("ScatterND", {before, rows, Member(graph, form, points, which).fields(caption)});
    };
    const std::string filled = graph.loop(graph.node("Size", {present}), fields, OnnxGraph::Element::Double, turn);
    return graph.node("Where", {graph.node("Less", {members, graph.integer(0)}), fields, filled});
}

std::string join_pieces(OnnxGraph& graph, const std::string& all_points, const std::vector<PieceForm>& forms,
                        std::int64_t pieces, const Caption& caption) {
    const std::string owners = find_owners(graph, all_points, forms, pieces);
    const std::vector<double> zeros(forms.front().piece.fields.size());
    std::string fields = spread(graph, graph.doubles(zeros, {std::ssize(zeros)}), all_points);
    for (const PieceForm& form : forms) {
        if (form.members.size() > 1) {
            fields = fill_in_members(graph, all_points, form, owners, pieces, fields, caption);
        } else {
            const std::string owns =
                graph.node("Equal", {owners, graph.integer(static_cast<std::int64_t>(form.members.front()))});
            fields = graph.node("Where", {owns, Member(graph, form, all_points).fields(caption), fields});
        }
    }
    return fields;
}

std::string converted_points(OnnxGraph& graph, const Caption& caption) {
    const auto row_of = [&](double Unit::* part) {
        std::vector<double> values(caption.input_units.size());
        std::ranges::transform(caption.input_units, values.begin(), part);
        return graph.doubles(values, {std::ssize(values)});
    };
    if (!caption.converts_inputs()) {
        return "points";
    }
    const std::string scaled = graph.node("Mul", {"points", row_of(&Unit::scale)});
    return graph.node("Add", {scaled, row_of(&Unit::offset)});
}

} // namespace

std::string to_onnx(const Model& model, const Caption& caption) {
    std::vector<PieceForm> forms = piece_forms(model);
    for (PieceForm& form : forms) {
        form.piece = lowered(std::move(form.piece), missing_from_onnx);
    }
    OnnxGraph graph;
    const std::string all_points = converted_points(graph, caption);
    const std::string fields = model.pieces.size() == 1
                                   ? Member(graph, forms.front(), all_points).fields(caption)
                                   : join_pieces(graph, all_points, forms, std::ssize(model.pieces), caption);
    return graph.finish({"points", {OnnxGraph::any_length, std::ssize(caption.inputs)}},
                        {{"fields", {OnnxGraph::any_length, std::ssize(caption.fields)}, fields}},
                        metadata_of(caption));
}

} // namespace pinnate
