#pragma once

#include "language/limits/probe.hpp"

namespace pinnate {

// An equation on a region, taken apart as  rest + the sum of factor*diff(inner, coordinate) = 0.
struct RegionEquation {
    struct Divergence {
        Expr factor;
        Expr inner;
        int coordinate = 0;
    };

    // `region` is that of some fields. Throws InputError for an equation that cannot be written so.
    RegionEquation(const Constraint& equation, const Expr& region, const Probe& probe);

    // What crosses a surface with this normal, by coordinate. It is expanded.
    [[nodiscard]] Expr flux(std::span<const Expr> normal) const;
    // As written, for the whole domain: itself in its region, and outside that `slack` times a plain diffusion of its
    // field.
    [[nodiscard]] Expr extended(const Expr& slack, const Probe& probe) const;

    Expr region;
    Expr rest;
    std::vector<Divergence> divergences;
    int field = 0;        // that it diffuses, if it has divergences
    double diffusion = 0; // the usual size of that, with its sign
};

} // namespace pinnate
