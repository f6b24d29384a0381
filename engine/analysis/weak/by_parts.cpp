#include "analysis/weak/by_parts.hpp"

#include "analysis/evaluation/features.hpp"
#include "analysis/singular/point_loads.hpp"
#include "analysis/singular/singular_parts.hpp"
#include "expression/calculus.hpp"
#include "problem/evaluator.hpp"
#include "problem/interval_evaluator.hpp"
#include "problem/switches.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <utility>

// Moves one derivative of each second-order term onto the test function v:
//
//     a diff(G, c) v  =  diff(a G v, c) - a G diff(v, c) - diff(a, c) G v.
//
// G may jump, and a may not. A plain u_xx is diff(u_x, x), and u_xy is split evenly between its two readings. The
// gradient of a pressure joins the flux too, as a stress does. Brenner and Scott, The Mathematical Theory of Finite
// Element Methods, 2008, chapter 5.
//
// Measured values have no slope worth the name. So if a holds a table and multiplies every flux, the equation is first
// divided by it.
namespace pinnate {
namespace {

bool holds_step(const Expr& formula) {
    return std::ranges::any_of(find_switches({&formula, 1}), [](const Switch& each) { return each.smoothness <= 0; });
}

bool differentiates_step(const Expr& written) {
    return std::ranges::any_of(find_all({&written, 1}, Op::Diff), holds_step);
}

// Factors with their whole powers.
using Factors = std::vector<std::pair<Expr, double>>;

void gather_factors(const Expr& formula, double power, Factors& factors) {
    const std::vector<Expr>& operands = formula->operands;
    if (formula->op == Op::Multiply || formula->op == Op::Divide) {
        gather_factors(operands[0], power, factors);
        gather_factors(operands[1], formula->op == Op::Multiply ? power : -power, factors);
    } else if (formula->op == Op::Negate) {
        factors.emplace_back(-1, power);
        gather_factors(operands[0], power, factors);
    } else if (formula->op == Op::Power && operands[1]->op == Op::Constant &&
               operands[1]->value == std::round(operands[1]->value)) {
        gather_factors(operands[0], power * operands[1]->value, factors);
    } else {
        factors.emplace_back(formula, power);
    }
}

// The flux of diff(r^2*u_r, r)/r^2 would otherwise be 0/0 on the axis.
Expr cancelled(const Expr& product) {
    Factors factors;
    gather_factors(product, 1, factors);
    bool cancels = false;
    Expr above = 1;
    Expr below = 1;
    for (auto own = factors.begin(); own != factors.end(); ++own) {
        auto& [base, power] = *own;
        for (auto& [other, other_power] : std::span(own + 1, factors.end())) {
            if (other == base) {
                cancels = cancels || (power * other_power < 0 && contains(base, Op::Coordinate));
                power += std::exchange(other_power, 0);
            }
        }
        if (power != 0) {
            Expr& side = power > 0 ? above : below;
            side = side * call(Op::Power, {base, std::abs(power)});
        }
    }
    return cancels ? above / below : product;
}

class PartsIntegrator {
public:
    PartsIntegrator(const ProblemAnalysis& analysis, std::size_t equation, const std::vector<bool>& is_second_order)
        : m_analysis(analysis), m_equation(analysis.problem.equations[equation]), m_is_second_order(is_second_order),
          m_form{.equation = equation} {}

    WeakEquation run() && {
        Constraint equation = m_equation;
        equation.written = without_outer_table(equation.written);
        const SplitLoads loads = split_loads(m_analysis.problem, equation);
        std::ranges::for_each(loads.points, [this](const PointLoad& load) { add_point_load(load); });
        const Expr rest = without_surface_loads(loads.rest);
        if (order_of(m_equation.residual) == 2) {
            m_form.flux.resize(m_analysis.domain.box().size());
            collect(rest, m_analysis.domain.measure());
        } else {
            keep(rest, m_analysis.domain.measure());
        }
        if (order_of(m_form.source) > 1) {
            refuse("has a second derivative that is not part of a divergence");
        }
        return std::move(m_form);
    }

private:
    enum class Rank { Plain, Movable, SecondOrder };

    [[noreturn]] void refuse(const char* reason) const {
        throw NoWeakForm(fmt::format("the equation '{}' {}", m_equation.text, reason));
    }

    [[nodiscard]] Expr without_outer_table(const Expr& written) const {
        if (contains(written, Op::Delta)) {
            return written;
        }
        for (const Expr& part : parts_of({&written, 1})) {
            const auto is_table = [this](const Expr& each) { return is_signed_table(each); };
            if ((part->op != Op::Multiply && part->op != Op::Divide) ||
                std::ranges::none_of(part->operands, is_table) || rank_of(part) != Rank::SecondOrder) {
                continue;
            }
            const int outer = is_table(part->operands[1]) ? 1 : 0;
            const auto with = [&](const Expr& value) {
                return substitute(written,
                                  [&](const Expr& each) { return each == part ? std::optional(value) : std::nullopt; });
            };
            const Expr factor = partial(expand(with(input(0))), input(0));
            if (is_number(factor) && !contains(factor, Op::Input) && !is_constant(factor, 0) &&
                rank_of(with(0)) == Rank::Plain && (outer == 1 || part->op == Op::Multiply)) {
                const Expr table = part->operands[outer];
                return factor * part->operands[1 - outer] + with(0) * (part->op == Op::Divide ? table : 1 / table);
            }
        }
        return written;
    }

    [[nodiscard]] bool is_signed_table(const Expr& formula) const {
        return contains(formula, Op::Lookup) && is_data(formula) && !holds_step(formula) &&
               magnitude(
                   IntervalEvaluator(formula, m_analysis.problem.parameter_values()).over(m_analysis.domain.box()))
                       .low > 0;
    }

    void add_point_load(const PointLoad& load) {
        if (load.position.size() < m_analysis.domain.box().size()) {
            refuse("has a load along a line");
        }
        std::vector<double> position(load.position.size());
        for (const auto& [coordinate, value] : load.position) {
            position[coordinate] = value_of(value, m_analysis.problem.parameter_values());
        }
        // On the axis, the delta has already been divided by the measure.
        m_form.point_sources.push_back(
            {position, load.radius ? load.strength : load.strength * m_analysis.domain.measure()});
    }

    Expr without_surface_loads(const Expr& written) {
        const auto with = [&](const Expr& delta, const Expr& value) {
            return substitute(written, [&](const Expr& part) -> std::optional<Expr> {
                return part->op != Op::Delta ? std::nullopt : std::optional(part == delta ? value : Expr(0));
            });
        };
        for (const Expr& delta : find_all({&written, 1}, Op::Delta)) {
            const Expr strength = partial(expand(with(delta, input(0))), input(0));
            const auto holds_delta = [](const Expr& part) { return contains(part, Op::Delta); };
            if (order_of(strength) > 0 || contains(strength, Op::Input) ||
                std::ranges::any_of(find_all({&written, 1}, Op::Diff), holds_delta)) {
                refuse("has a delta under a derivative, or beside one");
            }
            const Expr level = expand(delta->operands[0]);
            Expr steepness = 0;
            for (const int c : coordinates_in(level)) {
                steepness = steepness + differentiate(level, {c}) * differentiate(level, {c});
            }
            m_form.surface_loads.push_back(
                {level, strength * m_analysis.domain.measure() / call(Op::Sqrt, {steepness})});
        }
        return contains(written, Op::Delta) ? with(0, 0) : written;
    }

    [[nodiscard]] Rank rank_of(const Expr& written) const {
        const auto is_pressure_gradient = [this](const Expr& leaf) {
            return !leaf->derivative.empty() && !m_is_second_order[leaf->index];
        };
        if (contains(written, Op::Field) && order_of(expand(written)) > 1) {
            return Rank::SecondOrder;
        }
        return contains(written, Op::Diff) ||
                       std::ranges::any_of(find_all({&written, 1}, Op::Field), is_pressure_gradient)
                   ? Rank::Movable
                   : Rank::Plain;
    }

    void keep(const Expr& written, const Expr& factor) {
        if (differentiates_step(written)) {
            refuse("has the derivative of a jump outside a divergence");
        }
        m_form.source = m_form.source + factor * expand(written);
    }

    void collect(const Expr& expr, const Expr& factor) {
        const std::vector<Expr>& operands = expr->operands;
        const Rank rank = rank_of(expr);
        // Only a second derivative must move from beside a field or a jump.
        const auto may_be_factor = [&](const Expr& outer) {
            return rank_of(outer) < rank && !differentiates_step(outer) &&
                   (rank == Rank::SecondOrder || (!contains(outer, Op::Field) && !holds_step(outer)));
        };
        if (rank == Rank::Plain) {
            m_form.source = m_form.source + factor * expr;
        } else if (expr->op == Op::Add || expr->op == Op::Subtract) {
            collect(operands[0], factor);
            collect(operands[1], expr->op == Op::Add ? factor : -factor);
        } else if (expr->op == Op::Negate) {
            collect(operands[0], -factor);
        } else if (expr->op == Op::Multiply && std::ranges::any_of(operands, may_be_factor)) {
            const int outer = may_be_factor(operands[0]) ? 0 : 1;
            collect(operands[1 - outer], factor * expand(operands[outer]));
        } else if (expr->op == Op::Divide && may_be_factor(operands[1])) {
            collect(operands[0], factor / expand(operands[1]));
        } else if (expr->op == Op::Diff) {
            add_flux(operands[0], expr->index, factor);
        } else if (expr->op == Op::Field) {
            const Derivative& by = expr->derivative;
            const double share = by.front() == by.back() ? 1 : 0.5;
            add_flux(field({expr->index, {by.begin() + 1, by.end()}, expr->site}), by.front(), share * factor);
            if (share < 1) {
                add_flux(field({expr->index, {by.front()}, expr->site}), by.back(), share * factor);
            }
        } else {
            keep(expr, factor);
        }
    }

    void add_flux(const Expr& inner, int c, const Expr& factor) {
        const auto jumps_along = [&](const Switch& each) {
            // Beside an interface, a kink may be a jump in disguise, as in x/abs(x).
            return each.smoothness <= (m_analysis.interfaces.empty() ? 0 : 1) &&
                   (contains(each.level, Op::Field) || std::ranges::count(coordinates_in(each.level), c) > 0);
        };
        if (differentiates_step(inner) || std::ranges::any_of(find_switches({&factor, 1}), jumps_along)) {
            refuse("has a jump that would make a field or its flux jump too");
        }
        const Expr flux = expand(inner);
        m_form.flux[c] = m_form.flux[c] - cancelled(factor * flux);
        m_form.source = m_form.source - differentiate(factor, {c}) * flux;
    }

    const ProblemAnalysis& m_analysis;
    const Constraint& m_equation;
    const std::vector<bool>& m_is_second_order;
    WeakEquation m_form;
};

} // namespace

int order_of(const Expr& formula) {
    int order = -1;
    for (const Expr& leaf : find_all({&formula, 1}, Op::Field)) {
        order = std::max(order, static_cast<int>(leaf->derivative.size()));
    }
    return order;
}

WeakEquation integrate_by_parts(const ProblemAnalysis& analysis, std::size_t equation,
                                const std::vector<bool>& is_second_order) {
    return PartsIntegrator(analysis, equation, is_second_order).run();
}

} // namespace pinnate
