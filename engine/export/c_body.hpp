#pragma once

#include "expression/expr.hpp"
#include "model/network.hpp"

#include <pinnate/data.hpp>

#include <map>
#include <unordered_map>

// In all of this text, '@' stands for the prefix of a header's names.
namespace pinnate {

// Whatever cannot be part of one becomes an underscore.
std::string to_identifier(std::string_view name);
// Text that can neither end a comment, nor open one, nor form a trigraph.
std::string to_comment(std::string_view text);
// For text that holds none of the user's.
std::string with_prefix(std::string_view text, const std::string& prefix);

// The names of the arrays that a header's lookups read.
using CArrays = std::map<std::vector<double>, std::string>;

// The definition of one array with the numbers of all the rows.
std::string c_array(const std::string& name, std::span<const std::vector<double>> rows);

// The statements of one function of C. Its formulas are lowered.
class CBody {
public:
    // Gives the operand for a leaf that is no constant.
    using Leaves = std::function<std::string(const Expr& leaf)>;

    CBody(CArrays& arrays, Leaves leaves) : m_arrays(arrays), m_leaves(std::move(leaves)) {}

    [[nodiscard]] const std::string& text() const { return m_text; }
    void add(const std::string& statement);
    // A block after a head such as "for (;;)".
    void open(const std::string& head);
    void close();

    // An operand with the formula's value.
    std::string value(const Expr& formula);
    std::vector<std::string> values(std::span<const Expr> formulas);
    // For when leaves have changed, or a block has ended.
    void forget_values();

    // The name of a new constant.
    std::string declare(std::string_view type, const std::string& initial);
    // `weights` and `outputs` are pointers.
    void add_network(const Network& network, std::span<const Expr> inputs, const std::string& weights,
                     const std::string& outputs);

private:
    std::string operation(const Expr& formula);
    std::string cell(const std::vector<double>& knots, const std::string& argument);
    std::string array(const std::vector<double>& numbers);

    CArrays& m_arrays;
    Leaves m_leaves;
    std::unordered_map<Expr, std::string> m_values;
    std::map<std::string, std::string> m_cells;
    std::size_t m_declared = 0;
    std::size_t m_depth = 1;
    std::string m_text;
};

} // namespace pinnate
