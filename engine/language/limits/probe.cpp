#include "language/limits/probe.hpp"

#include "base/scatter.hpp"
#include "expression/calculus.hpp"
#include "problem/evaluator.hpp"
#include "problem/units/named_units.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace pinnate {
namespace {

// Until they are restated, conditions on a region's border hold normals where the domain has none.
Problem without_normals(Problem problem) {
    std::erase_if(problem.conditions, [](const Constraint& each) { return contains(each.residual, Op::Normal); });
    return problem;
}

} // namespace

Probe::Probe(const Problem& problem)
    : m_problem(problem), m_domain(problem), m_scales(estimate_field_scales(without_normals(problem), m_domain)) {}

Points Probe::sample(const Place& place) const {
    constexpr std::size_t probes = 4096;
    Random random(1);
    return m_domain.sample(place, probes, random);
}

std::vector<double> Probe::values(const Expr& formula, const Points& points) const {
    if (points.size() == 0) {
        return {};
    }
    const Expr plain = substitute(formula, [&](const Expr& part) -> std::optional<Expr> {
        const double share = 0.2 + 0.2 * scatter(part.hash());
        if (part->op != Op::Field) {
            const bool is_open = part->op == Op::Integral || (part->op == Op::Normal && points.normals.empty());
            return is_open ? std::optional<Expr>(share) : std::nullopt;
        }
        double size = share * spread(part->index);
        std::ranges::for_each(part->derivative, [&](int c) { size /= m_domain.box()[c].length(); });
        return size + (part->derivative.empty() ? m_scales[part->index].centre : 0);
    });
    return Evaluator({&plain, 1}, m_problem.parameter_values()).run(points)[0];
}

std::size_t Probe::count(const Expr& test, const Points& points) const {
    return std::ranges::count_if(values(test, points), [](double value) { return value != 0; });
}

std::optional<int> Probe::reads_outside(const Expr& formula, const Points& points) const {
    for (const Expr& leaf : find_all({&formula, 1}, Op::Field)) {
        const std::optional<Expr>& region = m_problem.fields[leaf->index].region;
        if (region && count(if_else(*region, 0, partial(formula, leaf)), points) > 0) {
            return leaf->index;
        }
    }
    return {};
}

std::string Probe::describe(const Points& points, std::size_t index) const {
    std::vector<std::string> parts;
    for (const int c : m_problem.space()) {
        parts.push_back(m_problem.coordinates[c].name + " = " +
                        position_text(m_problem, c, points.coordinates[c][index], 4));
    }
    return fmt::to_string(fmt::join(parts, ", "));
}

Expr both(const Expr& a, const Expr& b) {
    if (a->op == Op::Constant || b->op == Op::Constant) {
        return is_constant(a, 0) || is_constant(b, 0) ? Expr(0) : a->op == Op::Constant ? b : a;
    }
    return a == b ? a : call(Op::And, {a, b});
}

Expr opposite(const Expr& test) {
    return call(Op::Not, {test});
}

} // namespace pinnate
