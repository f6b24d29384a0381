#include "export/c_header.hpp"

#include "export/c_routine.hpp"
#include "export/local/local_routine.hpp"
#include "export/lowering.hpp"
#include "export/piece_forms.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace pinnate {
namespace {

// '@' stands for the prefix of all names.
constexpr std::string_view helpers = R"c(
/* How many of the knots after the first are at or below x. */
static inline long @_cell(const double *knots, long count, double x)
{
    long low = 0;
    while (count - low > 1) {
        const long middle = low + (count - low) / 2;
        if (knots[middle] <= x)
            low = middle;
        else
            count = middle;
    }
    return low;
}

/* Each layer's weights are its matrix, a row per neuron, then its biases. widths[0] counts the inputs. */
static inline void @_network(const double *weights, const int *widths, int layers,
    double (*activation)(double), const double *in, double *outputs)
{
    double hidden[2][@_widest] = {{0}};
    for (int layer = 1; layer <= layers; ++layer) {
        const long rows = widths[layer], columns = widths[layer - 1];
        double *out = layer < layers ? hidden[layer % 2] : outputs;
        for (long row = 0; row < rows; ++row) {
            double sum = weights[rows * columns + row];
            for (long column = 0; column < columns; ++column)
                sum += weights[row * columns + column] * in[column];
            out[row] = layer < layers ? activation(sum) : sum;
        }
        weights += rows * (columns + 1);
        in = out;
    }
}
)c";

std::string leaf_of_piece(const Expr& leaf) {
    if (const std::optional<LocalOutput> local = as_local_output(leaf)) {
        return fmt::format("local{}[{}]", local->set, local->output);
    }
    const char* array = leaf->op == Op::Coordinate ? "point" : leaf->op == Op::Field ? "outputs" : "numbers";
    return fmt::format("{}[{}]", array, leaf->index);
}

// For a function of `point` and a piece's `numbers`.
CBody body_of_piece(CArrays& arrays) {
    CBody body(arrays, leaf_of_piece);
    body.add("(void)point;");
    body.add("(void)numbers;");
    return body;
}

std::string local_function_name(std::size_t form, std::size_t set) {
    return fmt::format("@_local{}_{}", form, set);
}

std::string fields_function(const PieceForm& form, std::size_t index, CArrays& arrays) {
    CBody body = body_of_piece(arrays);
    int outputs = 0;
    for (const Network& network : form.piece.networks) {
        outputs += network.widths.back();
    }
    if (outputs > 0) {
        body.add(fmt::format("double outputs[{}];", outputs));
    }
    std::size_t first_weight = form.constants;
    int first_output = 0;
    for (const Network& network : form.piece.networks) {
        body.add_network(network, network.inputs, fmt::format("numbers + {}", first_weight),
                         fmt::format("outputs + {}", first_output));
        first_weight += network.shape().weight_count();
        first_output += network.widths.back();
    }
    for (std::size_t set = 0; set < form.piece.local.size(); ++set) {
        body.add(fmt::format("double local{}[{}];", set, form.piece.local[set].outputs()));
        body.add(fmt::format("{}(point, local{});", local_function_name(index, set), set));
    }
    for (std::size_t i = 0; i < form.piece.fields.size(); ++i) {
        body.add(fmt::format("fields[{}] = {};", i, body.value(form.piece.fields[i])));
    }
    return fmt::format(
        "\nstatic inline void @_fields{}(const double *point, const double *numbers, double *fields)\n{{\n{}}}\n",
        index, body.text());
}

std::string region_function(const PieceForm& form, std::size_t index, CArrays& arrays) {
    CBody body = body_of_piece(arrays);
    body.add(fmt::format("return {} != 0;", body.value(form.piece.region)));
    return fmt::format("\nstatic const long @_pieces{0}[] = {{{1}}};\n\n"
                       "static inline int @_holds{0}(const double *point, const double *numbers)\n{{\n{2}}}\n",
                       index, fmt::join(form.members, ", "), body.text());
}

std::string choice_of_piece(const std::vector<PieceForm>& forms, std::size_t pieces) {
    std::string text = fmt::format("    /* The first piece that holds the point. */\n"
                                   "    long piece = {};\n    const double *numbers = 0;\n"
                                   "    void (*evaluate)(const double *, const double *, double *) = 0;\n",
                                   pieces);
    for (std::size_t index = 0; index < forms.size(); ++index) {
        text += fmt::format("    for (long i = 0; i < {1} && @_pieces{0}[i] < piece; ++i) {{\n"
                            "        if (@_holds{0}(point, @_numbers{0} + i * {2})) {{\n"
                            "            piece = @_pieces{0}[i];\n"
                            "            numbers = @_numbers{0} + i * {2};\n"
                            "            evaluate = @_fields{0};\n        }}\n    }}\n",
                            index, forms[index].members.size(), forms[index].numbers.front().size());
    }
    return text + "    evaluate(point, numbers, fields);\n";
}

std::string conversion_of_point(const Caption& caption) {
    std::vector<std::string> values;
    values.reserve(caption.input_units.size());
    for (const Unit& unit : caption.input_units) {
        values.push_back(fmt::format("{} * point[{}] + {}", unit.scale, values.size(), unit.offset));
    }
    return caption.converts_inputs()
               ? fmt::format("    const double in_si[] = {{{}}};\n    point = in_si;\n", fmt::join(values, ", "))
               : "";
}

std::string introduction(const Caption& caption, const std::string& prefix) {
    std::string text = fmt::format("/* {}\n *\n * Exported by Pinnate.\n", to_comment(caption.title));
    const std::map<std::string, std::string> metadata = metadata_of(caption);
    for (const char* key : {"verdict", "error", "tolerance", "parameters", "member", "units"}) {
        if (const auto found = metadata.find(key); found != metadata.end()) {
            text += fmt::format(" *   {:<10} {}\n", key, to_comment(found->second));
        }
    }
    text += fmt::format(" *\n * {}_eval(point, fields) keeps no state, and works in the problem's own units.\n"
                        " * Outside the domain, every field is NaN.\n",
                        prefix);
    for (std::size_t i = 0; i < caption.inputs.size(); ++i) {
        text += fmt::format(" *   point[{}]   {}, from {} to {}\n", i, to_comment(caption.inputs[i]),
                            caption.shown_range(i).low, caption.shown_range(i).high);
    }
    for (std::size_t i = 0; i < caption.fields.size(); ++i) {
        text += fmt::format(" *   fields[{}]  {}\n", i, to_comment(caption.fields[i]));
    }
    return text + " */\n";
}

int widest_hidden_layer(const Model& model) {
    int widest = 1;
    const auto take = [&](const Network& network) {
        for (std::size_t layer = 0; layer + 1 < network.widths.size(); ++layer) {
            widest = std::max(widest, network.widths[layer]);
        }
    };
    for (const Piece& piece : model.pieces) {
        std::ranges::for_each(piece.networks, take);
        std::ranges::for_each(piece.local, [&](const LocalNetworks& local) { take(local.basis().hidden()); });
    }
    return widest;
}

} // namespace

std::string to_c_header(const Model& model, const Caption& caption, std::string_view name) {
    std::vector<PieceForm> forms = piece_forms(model);
    const bool has_pieces = model.pieces.size() > 1;
    CArrays arrays;
    std::string functions;
    for (std::size_t index = 0; index < forms.size(); ++index) {
        PieceForm& form = forms[index];
        form.piece = lowered(std::move(form.piece), missing_from_c);
        functions += c_array(fmt::format("@_numbers{}", index), form.numbers);
        for (std::size_t set = 0; set < form.piece.local.size(); ++set) {
            functions += routine_function(
                local_routine(form.piece.local[set], caption.ranges, missing_from_c, caption.mesh_margin),
                local_function_name(index, set), arrays);
        }
        functions += has_pieces ? region_function(form, index, arrays) : "";
        functions += fields_function(form, index, arrays);
    }
    std::string text = fmt::format("#ifndef PINNATE_@_H\n#define PINNATE_@_H\n\n#include <math.h>\n\n"
                                   "enum {{ @_input_count = {}, @_field_count = {}, @_widest = {} }};\n{}",
                                   caption.inputs.size(), caption.fields.size(), widest_hidden_layer(model), helpers);
    for (const auto& [numbers, array] : arrays) {
        text += c_array(array, {&numbers, 1});
    }
    text += functions;
    text += fmt::format("\nstatic inline void @_eval(const double *point, double *fields)\n{{\n{}{}}}\n\n#endif\n",
                        conversion_of_point(caption),
                        has_pieces ? choice_of_piece(forms, model.pieces.size())
                                   : "    @_fields0(point, @_numbers0, fields);\n");
    const std::string prefix = to_identifier(name);
    return introduction(caption, prefix) + with_prefix(text, prefix);
}

} // namespace pinnate
