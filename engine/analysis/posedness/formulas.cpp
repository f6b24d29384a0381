#include "analysis/posedness/examination.hpp"
#include "analysis/singular/point_loads.hpp"
#include "analysis/singular/singular_parts.hpp"
#include "analysis/table_reads.hpp"
#include "expression/calculus.hpp"
#include "expression/table.hpp"
#include "problem/units/named_units.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

namespace pinnate {
namespace {

bool is_given(const Expr& expr) {
    return !contains(expr, Op::Field) && !contains(expr, Op::Integral) && !contains(expr, Op::Parameter);
}

// The largest parts that depend on nothing to be found, but for those under an `if` that does.
std::vector<Expr> given_parts(const Expr& expr) {
    std::vector<Expr> given;
    [[maybe_unused]] const Expr unchanged = substitute(expr, [&](const Expr& part) -> std::optional<Expr> {
        if (is_given(part)) {
            given.push_back(part);
        }
        return is_given(part) || part->op == Op::If ? std::optional(part) : std::nullopt;
    });
    return given;
}

void check_finite(const Examination& examination, const Constraint& constraint, const Points& points) {
    const std::vector<Expr> parts = given_parts(examination.with_values(constraint.residual));
    for (const std::vector<double>& column : examination.values(parts, points)) {
        const auto undefined = std::ranges::find_if(column, [](double value) { return std::isnan(value); });
        if (undefined != column.end() || std::ranges::all_of(column, [](double value) { return std::isinf(value); })) {
            const std::size_t index = undefined != column.end() ? undefined - column.begin() : 0;
            throw InputError(fmt::format("'{}' has no finite value at {}. Look for a division by zero, or a root or "
                                         "logarithm of a negative number.",
                                         constraint.text, examination.describe(points, index)),
                             constraint.location);
        }
    }
}

// The points, then copies with each of the given coordinates pushed to either end, as far as they stay on the place.
Points with_ends(const Examination& examination, const Place& place, Points points,
                 const std::vector<Expr>& coordinates) {
    for (const Expr& leaf : std::span(coordinates).first(std::min<std::size_t>(coordinates.size(), 3))) {
        const Points before = points;
        for (const double end :
             {examination.domain.box()[leaf->index].low, examination.domain.box()[leaf->index].high}) {
            Points moved = before;
            std::ranges::fill(moved.coordinates[leaf->index], end);
            const std::vector<bool> on_place = examination.lie_on(place, moved);
            std::vector<std::size_t> kept;
            for (std::size_t i = 0; i < moved.size(); ++i) {
                if (on_place[i] && examination.domain.contains(moved.at(i))) {
                    kept.push_back(i);
                }
            }
            points.append(moved.select(kept));
        }
    }
    return points;
}

void check_lookup(Examination& examination, const Expr& expr, const Expr& lookup, const Place& place) {
    const Symbol* symbol = bounded_table(examination.problem, lookup);
    const auto can_decide = [&](const Expr& test) { return is_given(examination.with_values(test)); };
    for (std::size_t axis = 0; symbol != nullptr && axis < lookup->operands.size(); ++axis) {
        const Expr& argument = lookup->operands[axis];
        const Interval range{lookup->table->knots()[axis].front(), lookup->table->knots()[axis].back()};
        const std::string extent = describe_extent(*examination.problem.vocabulary, *symbol, axis);
        if (!is_given(examination.with_values(argument))) {
            examination.note(extent + ". It has no 'beyond', so a run that reads it past that is not verified.");
            continue;
        }
        const Points points =
            with_ends(examination, place, examination.sample(place), find_all({&argument, 1}, Op::Coordinate));
        const Columns columns = examination.values({argument, is_read(expr, lookup, can_decide)}, points);
        const auto excess = [&](double value) { return std::abs(value - std::clamp(value, range.low, range.high)); };
        double worst = range.low;
        for (std::size_t i = 0; i < points.size(); ++i) {
            worst = columns[1][i] != 0 && excess(columns[0][i]) > excess(worst) ? columns[0][i] : worst;
        }
        if (excess(worst) > table_rounding * range.length()) {
            throw InputError(
                fmt::format("{}, but is read at {}. Add rows, shorten the domain, give the column a scale if its "
                            "unit differs, or say how it goes on with beyond = \"constant\" or \"linear\".",
                            extent, argument_text(*examination.problem.vocabulary, symbol->name, axis, worst, 6)),
                symbol->location);
        }
    }
}

void check_tables(Examination& examination, const Expr& written, const Place& place) {
    for (const Expr& lookup : find_all({&written, 1}, Op::Lookup)) {
        check_lookup(examination, written, lookup, place);
    }
}

} // namespace

void check_formula_values(Examination& examination) {
    const Problem& problem = examination.problem;
    for (const auto* constraints : {&problem.equations, &problem.conditions}) {
        for (const Constraint& constraint : *constraints) {
            check_finite(examination, constraint, examination.sample(constraint.place));
            check_tables(examination, constraint.residual, constraint.place);
        }
    }
    for (const Integral& integral : problem.integrals) {
        check_tables(examination, integral.integrand, integral.place);
    }
    for (const Quantity& quantity : problem.quantities) {
        check_tables(examination, quantity.expr, quantity.place);
    }
}

void check_point_loads(Examination& examination) {
    if (!point_loads(examination.problem).empty()) {
        // It throws for a load that has no certain effect.
        [[maybe_unused]] const std::vector<Expr> parts = singular_parts(examination.problem, examination.domain);
        examination.note("At a point load, the field is infinite, or in a plate its curvature. Values and maxima "
                         "of that mean nothing there.");
    }
}

} // namespace pinnate
