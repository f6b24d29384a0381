#pragma once

#include "problem/vocabulary.hpp"

#include <pinnate/units.hpp>

// Units of formulas in a file whose dimensions have been checked.
namespace pinnate {

// The one that a parameter's value, range and settings are in. It may be asked for at any stage of reading.
Unit parameter_unit(const Problem& problem, const Vocabulary& vocabulary, const Symbol& parameter);

// Throws InputError if the formula's dimensions do not agree.
Unit shown_unit(const Problem& problem, const Vocabulary& vocabulary, std::string_view formula);

// That of a column in a file, which names `header_unit` or none.
Unit unit_of_column(const Problem& problem, const Vocabulary& vocabulary, std::string_view formula,
                    std::string_view header_unit, std::string_view column_name, const Location& location);

// Throws InputError unless the formula can be given in `unit`. False for plain numbers, which are in it already.
bool require_convertible(const Problem& problem, std::string_view formula, const Unit& unit);

// For a vocabulary in which the quantities are to be names too.
void declare_quantity_units(Vocabulary& vocabulary);

// Text from outside the problem file, whose mistakes are counted from its start.
Passage typed_formula(std::string_view text);

} // namespace pinnate
