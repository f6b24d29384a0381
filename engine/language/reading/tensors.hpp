#pragma once

#include "problem/vocabulary.hpp"

namespace pinnate {

// The real or the imaginary part of each component.
std::vector<Expr> parts(const TypedValue& typed_value, Expr Complex::* part);
Complex add_all(const TypedValue& terms);

// "a scalar", "a vector" or "a tensor".
std::string_view rank_in_words(const TypedValue& typed_value);

// Makes a plain 0 the zero vector or tensor, if the other is one. False if the two still differ in kind.
bool match_kinds(TypedValue& a, TypedValue& b);

} // namespace pinnate
