#include "language/limits/region_equation.hpp"

#include "expression/calculus.hpp"
#include "problem/coordinate_system.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

namespace pinnate {
namespace {

std::ptrdiff_t order_in_space(const Problem& problem, const Expr& leaf) {
    return std::ssize(leaf->derivative) - std::ranges::count(leaf->derivative, problem.time.value_or(-1));
}

// The highest, among the fields of the region.
std::ptrdiff_t order_on_region(const Problem& problem, const Expr& region, const Expr& written) {
    const Expr formula = expand(written);
    std::ptrdiff_t order = 0;
    for (const Expr& leaf : find_all({&formula, 1}, Op::Field)) {
        order = std::max(order, problem.fields[leaf->index].region == region ? order_in_space(problem, leaf) : 0);
    }
    return order;
}

double median_on(const Probe& probe, const Expr& formula, const Points& points) {
    std::vector<double> values = probe.values(formula, points);
    std::erase_if(values, [](double value) { return !std::isfinite(value) || value == 0; });
    std::ranges::sort(values);
    return values.empty() ? 0 : values[values.size() / 2];
}

} // namespace

RegionEquation::RegionEquation(const Constraint& equation, const Expr& own_region, const Probe& probe)
    : region(own_region) {
    const Problem& problem = probe.problem();
    const auto refuse = [&](const char* reason) {
        throw InputError(fmt::format("On a region, {}.", reason), equation.location);
    };
    if (const auto order = order_on_region(problem, region, equation.written); order != 0 && order != 2) {
        refuse("an equation must be of the second order in space, or hold no derivative in space of that region's "
               "fields. For a flow in a part of the domain, add a large drag outside it");
    }
    const auto placeholder = [&](const Expr& inner, int c) {
        divergences.push_back({0, inner, c});
        return input(static_cast<int>(divergences.size()) - 1);
    };
    const Expr linear = substitute(equation.written, [&](const Expr& part) -> std::optional<Expr> {
        if ((part->op != Op::Field && part->op != Op::Diff) || order_on_region(problem, region, part) < 2) {
            return {};
        }
        const Derivative& by = part->derivative;
        if (part->op == Op::Diff ? part->index == problem.time : by.size() > 2) {
            refuse("a second derivative in space cannot also be one in time");
        }
        if (part->op == Op::Diff) {
            return placeholder(part->operands[0], part->index);
        }
        const Expr first = placeholder(pinnate::field({part->index, {by[1]}}), by[0]);
        return by[0] == by[1] ? first : (first + placeholder(pinnate::field({part->index, {by[0]}}), by[1])) / 2;
    });
    rest = substitute(linear,
                      [](const Expr& part) { return part->op == Op::Input ? std::optional<Expr>(0) : std::nullopt; });
    for (int index = 0; Divergence & each : divergences) {
        each.factor = partial(expand(linear), input(index++));
        if (contains(each.factor, Op::Input)) {
            refuse("an equation must be linear in its second derivatives");
        }
    }
    const Points points = probe.sample({.where = region});
    double strongest = 0;
    for (int index = 0; index < std::ssize(problem.fields); ++index) {
        Expr bearing = 0;
        for (const auto& [factor, inner, c] : divergences) {
            bearing = bearing + factor * partial(expand(inner), pinnate::field({index, {c}}));
        }
        const double usual = problem.fields[index].region == region ? median_on(probe, bearing, points) : 0;
        if (std::abs(usual) * probe.spread(index) > strongest) {
            strongest = std::abs(usual) * probe.spread(index);
            field = index;
            diffusion = usual / static_cast<double>(problem.space().size());
        }
    }
    if (!divergences.empty() && strongest == 0) {
        refuse("an equation of the second order must diffuse one of that region's fields");
    }
}

Expr RegionEquation::flux(std::span<const Expr> normal) const {
    Expr total = 0;
    for (const auto& [factor, inner, c] : divergences) {
        total = total + factor * expand(inner) * normal[c];
    }
    return total;
}

Expr RegionEquation::extended(const Expr& slack, const Probe& probe) const {
    if (divergences.empty()) {
        return rest;
    }
    const Problem& problem = probe.problem();
    const Expr outside = if_else(region, 0, slack);
    const VectorCalculus calculus(problem);
    std::vector<Expr> faint = calculus.gradient(pinnate::field({field}));
    std::ranges::for_each(faint, [&](Expr& part) { part = outside * diffusion * part; });
    Expr total = if_else(region, rest, 0) + calculus.divergence(faint);
    for (const auto& [factor, inner, c] : divergences) {
        total = total + factor * diff(if_else(region, inner, 0), c);
    }
    for (std::size_t order = 1; problem.time && order <= 2; ++order) {
        const Expr rate = pinnate::field({field, Derivative(order, *problem.time)});
        total = total + outside * median_on(probe, partial(expand(rest), rate), probe.sample({.where = region})) * rate;
    }
    return total;
}

} // namespace pinnate
