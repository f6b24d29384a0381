#pragma once

// Vector fields, as a form sees them.

#include <pinnate/editing.hpp>

namespace pinnate {

// The entries of `fields`, with the components u1, u2 and so on in place of each vector u.
std::vector<std::string> scalar_fields(const ProblemText& text);

} // namespace pinnate
