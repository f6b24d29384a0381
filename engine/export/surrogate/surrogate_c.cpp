#include "export/c_body.hpp"
#include "export/surrogate/surrogate.hpp"

#include <fmt/format.h>

namespace pinnate {
namespace {

// '@' stands for the prefix of all names.
constexpr std::string_view surrogate_helpers = R"c(
/* y += factor * (matrix x), for a matrix that is stored row after row. */
static inline void @_add_product(double *y, double factor, const double *matrix, long rows, const double *x, long columns)
{
    for (long row = 0; row < rows; ++row) {
        double sum = 0;
        for (long column = 0; column < columns; ++column)
            sum += matrix[row * columns + column] * x[column];
        y[row] += factor * sum;
    }
}

static inline void @_add_scaled(double *y, double factor, const double *x, long count)
{
    for (long i = 0; i < count; ++i)
        y[i] += factor * x[i];
}

static inline void @_fill(double *y, long count, double value)
{
    for (long i = 0; y && i < count; ++i)
        y[i] = value;
}

/* Sums of products of Chebyshev's polynomials of z, each times exp(growth . z). */
static inline void @_polynomials(const double *z, const double *degrees, long terms, const double *weights,
    const double *growth, long count, double *outputs)
{
    double factors[@_highest_degree + 1][@_parameter_count];
    for (int j = 0; j < @_parameter_count; ++j) {
        factors[0][j] = 1;
        factors[1][j] = z[j];
        for (int degree = 2; degree <= @_highest_degree; ++degree)
            factors[degree][j] = 2 * z[j] * factors[degree - 1][j] - factors[degree - 2][j];
    }
    for (long term = 0; term < terms; ++term) {
        double value = 1;
        for (int j = 0; j < @_parameter_count; ++j)
            value *= factors[(int)*degrees++][j];
        @_add_scaled(outputs, value, weights + term * count, count);
    }
    for (long i = 0; i < count; ++i) {
        double exponent = 0;
        @_add_product(&exponent, 1, growth + i * @_parameter_count, 1, z, @_parameter_count);
        outputs[i] *= exp(exponent);
    }
}

/* Gauss-Jordan elimination. Each row of the entries ends in its right side. */
static inline void @_solve(double *entries, long size, double *solution)
{
    for (long pivot = 0; pivot < size; ++pivot) {
        double *own = entries + pivot * (size + 2);
        for (long i = size - pivot; i >= 0; --i)
            own[i] /= own[0];
        for (long row = 0; row < size; ++row) {
            double *other = entries + row * (size + 1) + pivot;
            if (row != pivot)
                @_add_scaled(other, -other[0], own, size + 1 - pivot);
        }
    }
    for (long row = 0; row < size; ++row)
        solution[row] = entries[row * (size + 1) + size];
}
)c";

void add_coefficients(CBody& body, const SurrogatePart& part, const std::string& name) {
    const std::size_t modes = part.mode_count();
    const std::string rest = fmt::format("outputs + {}", part.first_of_rest());
    if (!part.has_system() && part.stops == 0) {
        body.add(fmt::format("const double *coefficients = {};", rest));
        return;
    }
    body.add(fmt::format("double coefficients[{}] = {{0}};", modes));
    if (part.has_system()) {
        body.add(fmt::format("double entries[{}] = {{0}};", modes * (modes + 1)));
        body.open(fmt::format("for (long i = 0; i < {}; ++i)", part.rest()));
        body.add(fmt::format("@_add_scaled(entries, ({0})[i], {1}_system + i * {2}, {2});", rest, name,
                             modes * (modes + 1)));
        body.close();
        body.add(fmt::format("@_solve(entries, {}, coefficients);", modes));
        body.add(
            fmt::format("@_add_product(outputs, 1, {}_readings, @_quantity_count, coefficients, {});", name, modes));
        return;
    }
    const auto [first, weights] = bezier_weights(part);
    const std::string control = body.declare("long", "(long)" + body.value(first));
    for (int next = 0; const std::string& weight : body.values(weights)) {
        body.add(fmt::format("@_add_product(coefficients, {}, {}_history + ({} + {}) * {}, {}, {}, {});", weight, name,
                             control, next++, modes * part.rest(), modes, rest, part.rest()));
    }
}

// Its arrays, and a function that sets the outputs and returns 1 if the part holds the member.
std::string part_function(const SurrogatePart& part, const std::string& name, std::size_t first_node) {
    CArrays no_tables;
    CBody body(no_tables, [](const Expr& leaf) {
        return fmt::format("{}[{}]", leaf->op == Op::Field ? "outputs" : "inputs", leaf->index);
    });
    body.add(fmt::format("if ({} == 0) return 0;", body.value(part_holds(part))));
    body.add(fmt::format("const double z[] = {{{}}};", fmt::join(body.values(unit_parameters(part)), ", ")));
    body.add(fmt::format("double outputs[{}] = {{0}};", part.outputs()));
    body.add(fmt::format("@_polynomials(z, {0}_degrees, {1}, {0}_weights, {0}_growth, {2}, outputs);", name,
                         part.degrees.shape[0], part.outputs()));
    add_coefficients(body, part, name);
    const auto add_at_nodes = [&](const char* result, const char* array, const Tensor& tensor, const std::string& by) {
        const std::size_t rows = tensor.shape[0] * tensor.shape[1];
        body.open(fmt::format("if ({})", result));
        body.add(fmt::format("double *own = {} + {};", result, first_node * tensor.shape[1]));
        body.add(fmt::format("@_fill(own, {}, 0);", rows));
        body.add(fmt::format("@_add_product(own, 1, {}_{}, {}, {}, {});", name, array, rows, by, tensor.shape[2]));
        body.close();
    };
    add_at_nodes("positions", "motion", part.motion, "outputs + @_quantity_count");
    add_at_nodes("fields", "modes", part.modes, "coefficients");
    body.add("for (int i = 0; quantities && i < @_quantity_count; ++i) quantities[i] = outputs[i];");
    body.add("return 1;");
    std::string text;
    const auto add_array = [&](const char* array, const Tensor& tensor) {
        text += tensor.shape.empty() ? "" : c_array(name + '_' + array, {&tensor.values, 1});
    };
    add_array("degrees", part.degrees);
    add_array("weights", part.weights);
    add_array("growth", part.growth);
    add_array("motion", part.motion);
    add_array("modes", part.modes);
    add_array("history", part.history);
    add_array("system", part.system);
    add_array("readings", part.readings);
    return text + fmt::format("\nstatic inline int {}(const double *inputs, double *quantities, double *positions, "
                              "double *fields)\n{{\n{}}}\n",
                              name, body.text());
}

std::string offsetting_of_fields(const Surrogate& surrogate) {
    return surrogate.field_offsets.empty()
               ? ""
               : fmt::format("    const double offsets[] = {{{}}};\n"
                             "    for (long i = 0; fields && i < (long)@_node_count * @_field_count; ++i)\n"
                             "        fields[i] += offsets[i % @_field_count];\n",
                             fmt::join(surrogate.field_offsets, ", "));
}

std::string opening_comment(const Surrogate& surrogate, const std::string& prefix) {
    std::string text = fmt::format("/* {}\n *\n * Exported by Pinnate.\n", to_comment(surrogate.title));
    for (const auto& [key, value] : surrogate.metadata) {
        text += fmt::format(" *   {:<10} {}\n", key, to_comment(value));
    }
    text +=
        fmt::format(" *\n * {}_eval(inputs, quantities, positions, fields) keeps no state, and works in the problem's "
                    "own units.\n * Any of the last three may be null. Outside the ranges, they are NaN.\n",
                    prefix);
    for (std::size_t i = 0; i < surrogate.inputs.size(); ++i) {
        text += fmt::format(" *   inputs[{}]  {}, from {} to {}\n", i, to_comment(surrogate.inputs[i]),
                            surrogate.ranges[i].low, surrogate.ranges[i].high);
    }
    const auto list = [&](const std::string& start, const std::vector<std::string>& names) {
        for (std::size_t i = 0; i < names.size(); ++i) {
            text += fmt::format(" *   {}{}]  {}\n", start, i, to_comment(names[i]));
        }
    };
    list("quantities[", surrogate.quantities);
    list(fmt::format("positions[{} * node + ", surrogate.coordinates.size()), surrogate.coordinates);
    list(fmt::format("fields[{} * node + ", surrogate.fields.size()), surrogate.fields);
    return text +
           fmt::format(" * {}_cells lists the {} nodes of each cell.\n */\n", prefix, surrogate.coordinates.size() + 1);
}

} // namespace

std::string to_c(const Surrogate& surrogate, std::string_view name, bool is_header) {
    const std::vector<std::size_t> cells = surrogate.cells();
    const std::size_t corners = surrogate.coordinates.size() + 1;
    std::size_t highest_degree = 1;
    std::string functions;
    std::vector<std::string> calls;
    for (std::size_t first_node = 0; const SurrogatePart& part : surrogate.parts) {
        const std::string own = fmt::format("@_part{}", calls.size());
        functions += part_function(part, own, std::exchange(first_node, first_node + part.nodes()));
        calls.push_back(own + "(inputs, quantities, positions, fields)");
        highest_degree = std::max(highest_degree, part.highest_degree());
    }
    std::string text = is_header ? "#ifndef PINNATE_@_H\n#define PINNATE_@_H\n\n" : "";
    text +=
        fmt::format("#include <math.h>\n\nenum {{\n    @_input_count = {}, @_quantity_count = {}, @_field_count = {},\n"
                    "    @_dimensions = {}, @_node_count = {}, @_cell_count = {},\n"
                    "    @_parameter_count = {}, @_highest_degree = {}\n}};\n",
                    surrogate.inputs.size(), surrogate.quantities.size(), surrogate.fields.size(), corners - 1,
                    surrogate.nodes(), cells.size() / corners, surrogate.parts.front().ranges.size(), highest_degree);
    text.append(surrogate_helpers).append(functions);
    text +=
        is_header ? "\nstatic const long @_cells[] = {" : "\nextern const long @_cells[];\nconst long @_cells[] = {";
    for (std::size_t first = 0; first < cells.size(); first += corners) {
        text += fmt::format("\n    {},", fmt::join(std::span(cells).subspan(first, corners), ", "));
    }
    text += fmt::format(
        "\n}};\n\n{}void @_eval(const double *inputs, double *quantities, double *positions, double *fields)\n{{\n"
        "    @_fill(quantities, @_quantity_count, NAN);\n"
        "    @_fill(positions, (long)@_node_count * @_dimensions, NAN);\n"
        "    @_fill(fields, (long)@_node_count * @_field_count, NAN);\n"
        "    (void)({});\n{}}}\n{}",
        is_header ? "static inline " : "", fmt::join(calls, "\n        || "), offsetting_of_fields(surrogate),
        is_header ? "\n#endif\n" : "");
    const std::string prefix = to_identifier(name);
    return opening_comment(surrogate, prefix) + with_prefix(text, prefix);
}

} // namespace pinnate
