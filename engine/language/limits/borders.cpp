#include "language/limits/borders.hpp"

#include "expression/calculus.hpp"
#include "expression/tape.hpp"
#include "problem/evaluator.hpp"
#include "problem/roots.hpp"
#include "problem/switches.hpp"

#include <algorithm>
#include <cmath>

namespace pinnate {
namespace {

constexpr std::size_t border_probes = 1024;

bool is_comparison(const Expr& part) {
    return (part->op == Op::Less || part->op == Op::LessEqual) && !contains(part, Op::Field);
}

// Its value at site 0, if it has the other one at site 1 all over the surface.
std::optional<bool> switches_on(const Border& border, const Expr& test, const Probe& probe) {
    const std::size_t behind = probe.count(test, border.sites[0]);
    const std::size_t ahead = probe.count(test, border.sites[1]);
    return behind + ahead == border.sites[0].size() && behind * ahead == 0 ? std::optional(ahead == 0) : std::nullopt;
}

std::vector<Interface> surfaces_of(const Switch& each, const Probe& probe) {
    const std::vector<int> axes = coordinates_in(each.level);
    if (axes.size() != 1) {
        return axes.empty() ? std::vector<Interface>() : std::vector{Interface{each.level}};
    }
    std::vector<Interface> planes;
    for (const Expr& root : find_roots(each.level, axes[0], probe.domain().box(), probe.problem().parameter_values())) {
        planes.push_back({coordinate(axes[0]) - root, Place::Fixed{axes[0], root}});
    }
    return planes;
}

Expr with_closure(const Expr& test, bool holds_on_surface) {
    std::vector<Expr> operands = test->operands;
    if (is_comparison(test)) {
        return call(holds_on_surface ? Op::LessEqual : Op::Less, operands);
    }
    if (test->op != Op::And && test->op != Op::Or && test->op != Op::Not) {
        return test;
    }
    for (Expr& operand : operands) {
        operand = with_closure(operand, holds_on_surface != (test->op == Op::Not));
    }
    return with_operands(test, operands);
}

} // namespace

Expr Border::seen_from(std::optional<int> site, const Expr& formula, const Probe& probe) const {
    return substitute(formula, [&](const Expr& part) -> std::optional<Expr> {
        const std::optional<bool> behind = is_comparison(part) ? switches_on(*this, part, probe) : std::nullopt;
        if (!behind) {
            return {};
        }
        return (site ? *behind == (site == 0) : part->op == Op::LessEqual) ? 1 : 0;
    });
}

bool Border::is_at(const Place::Fixed& fixed, const Probe& probe) const {
    const std::vector<double> parameters = probe.problem().parameter_values();
    return surface.plane && surface.plane->coordinate == fixed.coordinate &&
           std::abs(value_of(surface.plane->value - fixed.value, parameters)) <=
               geometric_tolerance_of(probe.domain().box()[fixed.coordinate]);
}

std::vector<Border> find_borders(const Probe& probe) {
    std::vector<Expr> regions;
    for (const Field& each : probe.problem().fields) {
        regions.push_back(each.region.value_or(1));
    }
    std::vector<Border> borders;
    for (const Switch& each : find_switches(regions)) {
        for (const Interface& surface : each.smoothness == 0 ? surfaces_of(each, probe) : std::vector<Interface>()) {
            Random random(1);
            Border border{surface, probe.domain().sample(surface, border_probes, random)};
            const auto ends_here = [&](const Expr& region) {
                return probe.values(region, border.sites[0]) != probe.values(region, border.sites[1]);
            };
            const auto is_same = [&](const Border& known) {
                return switches_on(known, call(Op::Less, {surface.level, 0}), probe).has_value();
            };
            if (std::ranges::any_of(regions, ends_here) && std::ranges::none_of(borders, is_same)) {
                borders.push_back(std::move(border));
            }
        }
    }
    return borders;
}

Expr closed(const Expr& test) {
    return with_closure(test, true);
}

} // namespace pinnate
