#pragma once

#include <pinnate/problem.hpp>

// Unknown functions of a field, such as a conductivity k(T).
namespace pinnate {

bool has_laws(const Problem& problem);

// Why the problem's laws cannot be found, if they cannot.
std::optional<std::string> why_no_laws(const Problem& problem);

} // namespace pinnate
