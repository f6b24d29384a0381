#pragma once

#include "language/reading/draft.hpp"

namespace pinnate {

// Once the coordinates are known, makes each field that `vectors` lists a field for each component.
void declare_components(Draft& draft);

// One scalar equation of those that an equation or a condition stands for.
struct ScalarEquation {
    Complex left;
    Complex right;
    std::string label; // to follow the whole one's text
};

// Without the components that read 0 = 0.
std::vector<ScalarEquation> scalar_equations(Draft& draft, const Syntax& left, const Syntax& right);

// The formula in [guess] or [exact] for each scalar field that `name` stands for, by that field's name.
std::vector<std::pair<std::string, Complex>> scalar_formulas(Draft& draft, const std::string& name, const Entry& entry);

} // namespace pinnate
