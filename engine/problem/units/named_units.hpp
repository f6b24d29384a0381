#pragma once

#include <pinnate/problem.hpp>
#include <pinnate/units.hpp>

namespace pinnate {

// As unit_of(), for a declared name alone. Any other is a plain number.
Unit unit_named(const Problem& problem, std::string_view name);

// A parameter in its own unit, as a formula of those that it follows, or else as itself.
Expr parameter_formula(const Problem& problem, int index);

// A value that is in `unit` already, as a formula would hold it: "20[mm]". With no digits, as many as it takes.
std::string as_typed(double value, const Unit& unit, int digits = 0);

// The same for a position along a coordinate, from SI.
std::string position_text(const Problem& problem, int coordinate, double value, int digits = 0);

// The same for an argument of a table, in the unit of its column.
std::string argument_text(const Vocabulary& vocabulary, const std::string& table, std::size_t argument, double value,
                          int digits = 10);

// An end of a coordinate's range, as a formula that the problem's file could hold.
std::string end_text(const Problem& problem, int coordinate, const Expr& end);

} // namespace pinnate
