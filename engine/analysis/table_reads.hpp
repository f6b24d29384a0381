#pragma once

#include "problem/vocabulary.hpp"

// Where a problem's formulas read its tables.
namespace pinnate {

// How far past its end a table may be read by rounding alone, as a share of its length.
constexpr double table_rounding = 1e-5;

// A table at `arguments`, continued past each end along its slope there.
Expr extrapolated(const std::shared_ptr<const Table>& table, const std::vector<Expr>& arguments);

// The table that a lookup reads, if it has no `beyond` and so no value past its ends. Otherwise null.
const Symbol* bounded_table(const Problem& problem, const Expr& lookup);

// Nonzero where the value of `part` reaches that of `expr`, as far as the tests that `can_decide` admits tell.
Expr is_read(const Expr& expr, const Expr& part, const std::function<bool(const Expr&)>& can_decide);

// As in "The table 'cp' covers T from 20 to 100".
std::string describe_extent(const Vocabulary& vocabulary, const Symbol& table, std::size_t argument);

} // namespace pinnate
