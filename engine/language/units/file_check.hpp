#pragma once

#include "language/reading/draft.hpp"

// The steps of reading that concern units.
namespace pinnate {

// Before any formula is read: finds whether the file has units, and reads [units].
void declare_units(Draft& draft);

// Once all names are declared: infers their dimensions, checks every formula, and settles the units of results.
void check_dimensions(Draft& draft);

// The same for the domain alone, which can be drawn before the rest is in order.
void check_domain_dimensions(Draft& draft);

// Once the quantities are read: restates each in its own unit.
void convert_quantities(Draft& draft);

} // namespace pinnate
