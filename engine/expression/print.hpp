#pragma once

#include "expression/expr.hpp"

#include <string>

namespace pinnate {

// A formula as text that reads back to it. `name_of` spells leaves other than constants, and the table in a Lookup.
// Shared parts are written out each time, so the text is cut off with "..." after about `limit` bytes.
std::string print(const Expr& expr, const std::function<std::string(const Expr&)>& name_of,
                  std::size_t limit = 100'000);

} // namespace pinnate
