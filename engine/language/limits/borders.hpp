#pragma once

#include "language/limits/probe.hpp"

namespace pinnate {

// A surface within the domain, on some part of which a field's region ends.
struct Border {
    Interface surface;
    std::array<Points, 2> sites; // pairs of points, just either side

    // The formula, with each comparison that switches on the surface as it is at that site or, with none, on the
    // surface itself.
    [[nodiscard]] Expr seen_from(std::optional<int> site, const Expr& formula, const Probe& probe) const;
    // Whether a place such as `at x = 1` is this surface.
    [[nodiscard]] bool is_at(const Place::Fixed& fixed, const Probe& probe) const;
};

std::vector<Border> find_borders(const Probe& probe);

// A test that also holds on the surfaces where it switches.
Expr closed(const Expr& test);

} // namespace pinnate
