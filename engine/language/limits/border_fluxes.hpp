#pragma once

#include "language/limits/borders.hpp"
#include "language/limits/region_equation.hpp"

namespace pinnate {

// A part of a border on which the same regions end, and the same conditions hold.
struct BorderPart {
    struct Ending {
        const RegionEquation* equation = nullptr;
        int site = 0; // of its region
    };

    const Border* border = nullptr;
    std::vector<Ending> endings;
    std::vector<const Constraint*> conditions; // as many
    Points point;                              // one, on it
};

// What the conditions leave of each equation's outward flux, with no derivative in it. A value is held by a flux that
// would restore it over the length `give`. Throws InputError if the conditions do not fix those fluxes.
std::vector<Expr> fluxes_left(const BorderPart& part, const Expr& give, const Probe& probe);

// The length of the level's gradient.
Expr steepness_of(const Border& border);

} // namespace pinnate
