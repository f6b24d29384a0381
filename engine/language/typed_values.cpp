#include "archive/csv_records.hpp"
#include "expression/calculus.hpp"
#include "expression/tape.hpp"
#include "language/units/shown_units.hpp"

#include <pinnate/problem.hpp>

#include <cmath>

namespace pinnate {

std::optional<double> plain_number(std::string_view text) {
    const CsvCell cell = read_cell(text);
    return cell.kind == CsvCell::Kind::Number && cell.mark != ',' ? std::optional(cell.value) : std::nullopt;
}

double number_in(const Problem& problem, std::string_view text, const std::map<std::string, double>& settings) {
    if (const std::optional<double> value = plain_number(text)) {
        return *value;
    }
    const Expr formula = parse_formula(problem, text);
    if (formula->op != Op::Constant && !settings.empty()) {
        return number_in(with_parameters(problem, settings), text);
    }
    for (const Op op : {Op::Coordinate, Op::Field, Op::Normal, Op::Integral}) {
        if (contains(formula, op)) {
            throw InputError("A value may hold only numbers and parameters.");
        }
    }
    const double value = value_of(formula, problem.parameter_values());
    if (!std::isfinite(value)) {
        throw InputError("This is not a finite number.");
    }
    return value;
}

double number_in_unit(const Problem& problem, std::string_view text, const Unit& unit,
                      const std::map<std::string, double>& settings) {
    const double value = number_in(problem, text, settings);
    return has_units(problem) && require_convertible(problem, text, unit) ? unit.from_si(value) : value;
}

} // namespace pinnate
