#pragma once

#include "language/reading/draft.hpp"

#include <pinnate/units.hpp>

// The units of a data file's columns. Unit::to_si converts the cells; in a problem without units it leaves them alone.
// A column that states no unit, so that `header_unit` is empty, is in that of [units] or else in SI, with a note.
namespace pinnate {

// For observations of `formula`, whose place is ignored. For a parameter, it converts to the parameter's own unit.
Unit column_unit(Draft& draft, std::string_view formula, std::string_view header_unit, std::string_view column_name,
                 const Location& location);

// For one argument of an entry of [tables], or for its values. Their dimensions are checked later.
Unit table_column_unit(Draft& draft, const Entry& table, std::optional<std::size_t> argument,
                       std::string_view header_unit, std::string_view column_name);

} // namespace pinnate
