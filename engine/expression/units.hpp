#pragma once

#include "expression/tokens.hpp"

#include <pinnate/units.hpp>

namespace pinnate {

inline constexpr Dimension length_dimension{{0, 0, 0, 0, 1, 0, 0}};
inline constexpr Dimension time_dimension{{0, 0, 0, 0, 0, 1, 0}};
inline constexpr Dimension temperature_dimension{{0, 0, 0, 0, 0, 0, 1}};

// a*b^power
Dimension combined(Dimension a, const Dimension& b, double power);

// Under its usual name, such as "W/(m*K)".
Unit si_unit(const Dimension& dimension);

// A formula in that unit as one in SI, and the reverse.
Expr to_si(const Expr& value, const Unit& unit);
Expr from_si(const Expr& value, const Unit& unit);

// Whether a '[' follows a number, and not a name such as x2.
bool holds_unit(std::string_view text);

// If a unit in square brackets follows the number, makes it part of the token, whose value is then in SI.
void attach_unit(const Passage& passage, Token& number);

// Whether this is a number on a scale whose zero is not absolute, such as 25[degC].
bool has_offset(const Token& number);

// -5[degC] lies below the scale's zero, and is not the negative of 278.15 K.
Token below_zero(const Passage& passage, const Token& minus, Token number);

} // namespace pinnate
