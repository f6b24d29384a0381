#pragma once

#include "archive/json.hpp"
#include "archive/safetensors.hpp"
#include "expression/expr.hpp"

#include <unordered_map>

namespace pinnate {

// Lists the distinct parts of formulas, each after its operands, so that a formula is stored as an index.
class FormulaWriter {
public:
    std::size_t add(const Expr& formula);
    std::vector<std::size_t> add_all(std::span<const Expr> formulas);

    // Sets "nodes" and "tables" in `description`, and adds the tables' numbers to `tensors`.
    void write(Json& description, Tensors& tensors) const;

private:
    std::vector<Expr> m_nodes;
    std::unordered_map<Expr, std::size_t> m_indices;
};

// A formula per node of what FormulaWriter wrote. Throws InputError for anything else.
std::vector<Expr> read_formulas(const JsonView& description, const Tensors& tensors);

// Throws InputError unless there is such a tensor, with that many indices.
const Tensor& find_tensor(const Tensors& tensors, const std::string& name, std::size_t rank);

} // namespace pinnate
