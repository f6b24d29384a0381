#pragma once

#include "export/field_files.hpp"

#include <pinnate/problem.hpp>

namespace pinnate {

struct FormulaColumn {
    std::string name;
    Expr formula;
};

// One for a scalar. A vector q has q1, q2 and so on, and a tensor s has s11, s12 and so on.
std::vector<FormulaColumn> columns_of(const Problem& problem, const std::string& text);

// The vectors and tensors among the fields and the formulas in `also`, in a file whose points `axes` place.
std::vector<ColumnGroup> column_groups(const Problem& problem, std::span<const std::string> also,
                                       std::span<const std::size_t> axes);

} // namespace pinnate
