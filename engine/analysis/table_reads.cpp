#include "analysis/table_reads.hpp"

#include "expression/calculus.hpp"
#include "problem/units/named_units.hpp"

#include <fmt/core.h>

#include <unordered_map>

namespace pinnate {
namespace {

// How far `argument` is past the first or the last knot, with its sign; zero on the table's side of it.
Expr excess(const Expr& argument, const std::vector<double>& knots, double end) {
    return call(end == knots.front() ? Op::Min : Op::Max, {argument - end, 0});
}

// The slope across one edge of a grid, which is a table of the same kind in the other argument.
std::shared_ptr<const Table> slope_across(const Table& grid, int axis, double end) {
    const std::vector<double>& along = grid.knots()[1 - axis];
    std::vector<double> slopes;
    slopes.reserve(along.size());
    for (const double knot : along) {
        slopes.push_back(grid.at(axis == 0 ? std::array{end, knot} : std::array{knot, end}, {axis}));
    }
    return std::make_shared<const Table>(Columns{along}, std::move(slopes), grid.kind());
}

} // namespace

// f(x) = T(x) + T'(a) min(x - a, 0) + T'(b) max(x - b, 0), where T is constant outside [a, b]; for a grid, the same
// along one argument and then the other. As a formula, it needs nothing of whatever differentiates, bounds or stores
// it.
Expr extrapolated(const std::shared_ptr<const Table>& table, const std::vector<Expr>& arguments) {
    Expr value = lookup(table, arguments);
    for (int axis = 0; axis < std::ssize(arguments); ++axis) {
        const std::vector<double>& knots = table->knots()[axis];
        for (const double end : {knots.front(), knots.back()}) {
            Expr slope;
            if (arguments.size() == 1) {
                slope = table->at({&end, 1}, {0});
            } else if (axis == 0) {
                slope = lookup(slope_across(*table, axis, end), {arguments[1]});
            } else {
                slope = extrapolated(slope_across(*table, axis, end), {arguments[0]});
            }
            value = value + slope * excess(arguments[axis], knots, end);
        }
    }
    return value;
}

const Symbol* bounded_table(const Problem& problem, const Expr& lookup) {
    for (const auto& [spelling, symbol] : problem.vocabulary->symbols) {
        if (symbol.table && symbol.beyond == Symbol::Beyond::Unstated && *symbol.table == *lookup->table) {
            return &symbol;
        }
    }
    return nullptr;
}

Expr is_read(const Expr& expr, const Expr& part, const std::function<bool(const Expr&)>& can_decide) {
    std::unordered_map<Expr, Expr> reads;
    for (const Expr& each : parts_of({&expr, 1})) {
        Expr result = each == part ? 1 : 0;
        if (each->op == Op::If && can_decide(each->operands[0])) {
            const std::vector<Expr>& operands = each->operands;
            result = reads[operands[0]] + if_else(operands[0], reads[operands[1]], reads[operands[2]]);
        } else {
            for (const Expr& operand : each->operands) {
                result = result + reads[operand];
            }
        }
        reads[each] = result;
    }
    return reads[expr];
}

std::string describe_extent(const Vocabulary& vocabulary, const Symbol& table, std::size_t argument) {
    const std::vector<double>& knots = table.table->knots()[argument];
    return fmt::format("The table '{}' covers {} from {} to {}", table.name, table.texts[argument].passage.text,
                       argument_text(vocabulary, table.name, argument, knots.front()),
                       argument_text(vocabulary, table.name, argument, knots.back()));
}

} // namespace pinnate
