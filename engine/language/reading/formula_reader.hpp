#pragma once

#include "expression/syntax.hpp"
#include "problem/vocabulary.hpp"

namespace pinnate {

// Gives written formulas their meaning in a problem's names. Parameters and definitions are read when first used.
class FormulaReader {
public:
    FormulaReader(const Problem& problem, Vocabulary& vocabulary) : m_problem(problem), m_vocabulary(vocabulary) {}

    // Results keep Diff and Delta, and their Integral leaves index Vocabulary::integrals.
    TypedValue read(const Syntax& syntax);
    Complex scalar(const Syntax& syntax);
    Expr real(const Syntax& syntax);
    TypedValue read_entry(const Entry& entry);
    Complex scalar(const Entry& entry);
    TypedValue meaning_of(const std::string& declared_name);

    // A finite formula of parameters, which becomes part of the problem's form.
    Expr size(const Syntax& syntax);
    Expr size(const Entry& entry);
    // The ends of a coordinate's range, which are sizes.
    Interval bounds(const Entry& entry);
    // These are of known parameters alone.
    double number(const Syntax& syntax);
    double number(const Entry& entry);
    int whole_number(const Syntax& syntax, int least, int most);
    int whole_number(const Entry& entry, int least, int most);
    Interval interval(const Entry& entry);
    [[nodiscard]] double value(const Expr& size) const;

    int coordinate_index(const Syntax& syntax);
    // The space coordinates, for a construct that cannot do without knowing them.
    [[nodiscard]] std::vector<int> space_for(const Syntax& use) const;

    // expand(), knowing which coordinates each field depends on. Throws InputError above the fourth order.
    [[nodiscard]] Expr expanded(const Expr& written) const;

private:
    TypedValue read_node(const Syntax& syntax);
    TypedValue read_name(const Syntax& syntax);
    TypedValue read_symbol(Symbol& symbol);
    TypedValue read_derivative(const Syntax& syntax, const DerivativeName& name);
    TypedValue read_sum(const Syntax& syntax);
    TypedValue read_product(const Syntax& syntax);
    Expr read_logic(const Syntax& syntax);
    int member_index(const Syntax& syntax);

    // In numbers.cpp.
    TypedValue read_parameter(const Symbol& symbol);
    void link_parameters(std::span<const Expr> exprs);
    Expr built_in(const TypedValue& typed_value);
    [[nodiscard]] double known_value(const Expr& size) const;

    // In shapes.cpp.
    TypedValue read_inside(const Syntax& call);

    // In tensors.cpp.
    TypedValue of_rank(const Syntax& syntax, int least, int most);
    // `identity`, `normal`, or a derivative of a vector, such as u_t. Nothing for another name.
    std::optional<TypedValue> read_tensor_name(const Syntax& syntax);
    TypedValue read_vector(const Syntax& syntax);
    TypedValue read_component(const Syntax& syntax);
    TypedValue gradient_of(const TypedValue& argument, const Syntax& use);
    TypedValue read_gradient(const Syntax& call);
    TypedValue read_divergence(const Syntax& call);
    TypedValue read_curl(const Syntax& call);
    TypedValue read_cross(const Syntax& call);
    TypedValue read_dot(const Syntax& call);
    TypedValue read_norm(const Syntax& call);
    TypedValue read_tensor_function(const Syntax& call);
    void require_steady_frame(const TypedValue& typed_value, int by, const Syntax& use) const;

    // In calls.cpp.
    TypedValue read_call(const Syntax& call);
    TypedValue read_function(const Syntax& call, Op op);
    TypedValue read_if(const Syntax& call);
    TypedValue read_delta(const Syntax& call);
    TypedValue read_sech(const Syntax& call);
    TypedValue read_complex_part(const Syntax& call);
    TypedValue read_table(const Symbol& table, std::span<const Syntax> arguments);
    TypedValue read_diff(const Syntax& call);
    TypedValue read_normal(const Syntax& call);
    TypedValue read_integral(const Syntax& call);
    TypedValue read_series(const Syntax& call);
    Expr open_integral(OpenIntegral integral, const Syntax& call);
    void require_differentiable(const TypedValue& typed_value, std::span<const int> by, const Syntax& call) const;
    void require_system(const Syntax& call) const;
    // For a gradient, which differs between systems only along an angle.
    void require_system_for_angles(const Syntax& use) const;

    const Problem& m_problem;
    Vocabulary& m_vocabulary;
    std::map<std::string, int> m_indices; // of the sums and products being read
    int m_depth = 0;
};

TypedValue scalar_meaning(const Complex& value);
void require_operands(const Syntax& call, std::size_t least, std::size_t most, std::string_view example = {});

// Runs `step`, and gives `location` to any mistake that has none.
template <typename Step>
auto located(const Location& location, Step step) {
    try {
        return step();
    } catch (const InputError& error) {
        if (error.location().line > 0 || !error.location().file.empty()) {
            throw;
        }
        throw InputError(error.reason(), location);
    }
}

} // namespace pinnate
