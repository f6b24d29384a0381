// For an equation  sum_c a_c diff(G_c, c) + s = 0  and a box B, integration by parts gives
//
//     surface integral over B of sum_c a_c G_c n_c  +  volume integral over B of (s - sum_c diff(a_c, c) G_c)  =  0,
//
// however the G_c jump inside. Where a condition states the flux through the boundary, the stated flux is used.
#include "analysis/measuring/balance.hpp"

#include "analysis/evaluation/integration.hpp"
#include "analysis/measuring/cubature.hpp"
#include "expression/calculus.hpp"
#include "geometry/geometry.hpp"
#include "problem/interval_evaluator.hpp"
#include "problem/switches.hpp"
#include "problem/units/named_units.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

namespace pinnate {
namespace {

constexpr std::size_t most_coordinates = 4;
constexpr int random_boxes = 8;

Expr at_value(const Expr& formula, int c, double value) {
    return substitute(
        formula, [&](const Expr& part) { return part == coordinate(c) ? std::optional<Expr>(value) : std::nullopt; });
}

class FormMaker {
public:
    FormMaker(const Constraint& equation, const Problem& problem, const Domain& domain)
        : m_problem(problem), m_box(domain.box()),
          m_form{&equation, std::vector<Expr>(m_box.size()), std::vector<Expr>(m_box.size())} {
        collect(equation.written, domain.measure());
    }

    // Nothing unless something flows through space. In a problem with jumps, every derivative that might hold a delta
    // must have been integrated.
    [[nodiscard]] std::optional<Balances::Form> form(bool has_jumps) const {
        const auto flows = [&](int c) { return contains(m_form.fluxes[c], Op::Field); };
        const bool usable = std::ranges::any_of(m_problem.space(), flows) && !(has_jumps && m_left_derivatives) &&
                            varying_integrals(m_problem, m_form.equation->residual).empty();
        return usable ? std::optional(m_form) : std::nullopt;
    }

private:
    static bool is_coefficient(const Expr& expr) { return !contains(expr, Op::Field) && !contains(expr, Op::Diff); }

    void collect(const Expr& expr, const Expr& factor) {
        const std::vector<Expr>& operands = expr->operands;
        if (expr->op == Op::Add || expr->op == Op::Subtract) {
            collect(operands[0], factor);
            collect(operands[1], expr->op == Op::Add ? factor : -factor);
        } else if (expr->op == Op::Negate) {
            collect(operands[0], -factor);
        } else if (expr->op == Op::Multiply && std::ranges::any_of(operands, is_coefficient)) {
            const int outer = is_coefficient(operands[0]) ? 0 : 1;
            collect(operands[1 - outer], factor * expand(operands[outer]));
        } else if (expr->op == Op::Divide && is_coefficient(operands[1])) {
            collect(operands[0], factor / expand(operands[1]));
        } else if (!add_flux(expr, factor)) {
            m_form.rest = m_form.rest + factor * expand(expr);
            m_left_derivatives = m_left_derivatives || contains(expr, Op::Diff) ||
                                 std::ranges::any_of(find_all({&expr, 1}, Op::Field),
                                                     [](const Expr& leaf) { return leaf->derivative.size() > 1; });
        }
    }

    bool add_flux(const Expr& expr, const Expr& factor) {
        if (expr->op != Op::Diff && (expr->op != Op::Field || expr->derivative.empty())) {
            return false;
        }
        Jet inner = jet_of(expr);
        const int c = expr->op == Op::Diff ? expr->index : inner.derivative.back();
        if (expr->op == Op::Field) {
            inner.derivative.pop_back();
        }
        // A first derivative holds no delta, and its factor may have a pole, as in u_r/r.
        const bool varies = std::ranges::count(coordinates_in(factor), c) > 0;
        if (varies && (!find_switches({&factor, 1}).empty() || (expr->op == Op::Field && inner.derivative.empty()))) {
            return false;
        }
        const Expr flux = expr->op == Op::Diff ? expand(expr->operands[0]) : field(inner);
        m_form.fluxes[c] = m_form.fluxes[c] + factor * flux;
        m_form.wraps[c] = m_form.wraps[c] + (at_value(factor, c, m_box[c].high) - factor) * flux;
        m_form.rest = m_form.rest - differentiate(factor, {c}) * flux;
        return true;
    }

    const Problem& m_problem;
    const Box& m_box;
    Balances::Form m_form;
    bool m_left_derivatives = false;
};

// The outflow less the multiple of a condition's residual that removes its highest derivatives, where there is one.
// Nothing if the condition does not hold just those.
std::optional<Expr> stated_outflow(const Expr& outflow, const Expr& residual) {
    const auto highest_order = [](const Expr& formula) {
        std::ptrdiff_t order = -1;
        for (const Expr& leaf : find_all({&formula, 1}, Op::Field)) {
            order = std::max(order, std::ssize(leaf->derivative));
        }
        return order;
    };
    const std::ptrdiff_t order = highest_order(outflow);
    if (order < 0 || highest_order(residual) != order || contains(residual, Op::Integral)) {
        return {};
    }
    Expr own = 0;
    Expr mixed = 0;
    Expr stated = 0;
    for (const Expr& leaf : find_all(std::array{outflow, residual}, Op::Field)) {
        if (std::ssize(leaf->derivative) == order) {
            const Expr a = partial(outflow, leaf);
            const Expr b = partial(residual, leaf);
            own = own + a * a;
            mixed = mixed + a * b;
            stated = stated + b * b;
        }
    }
    const Expr parallel = call(Op::Less, {(1 - 1e-9) * own * stated, mixed * mixed});
    return outflow - if_else(parallel, mixed / stated * residual, 0);
}

// Adds up one balance.
class BalanceSum {
public:
    BalanceSum(const Problem& problem, const Balances::Form& form, const Box& box, const Subject& subject,
               double accuracy, std::size_t most_points)
        : m_problem(problem), m_form(form), m_box(box), m_whole(subject.domain.box()), m_subject(subject),
          m_goal{.accuracy = accuracy, .least_share = 1, .most_points = most_points} {}

    Imbalance run() {
        m_total.gross += add(m_form.rest, {}).magnitude;
        Expr outflow = 0;
        for (int c = 0; c < std::ssize(m_box); ++c) {
            add_faces(c);
            outflow = c == m_problem.time ? outflow : outflow + m_form.fluxes[c] * normal(c);
        }
        m_total.gross += add(outflow, {.surface = Place::Surface::Boundary}).magnitude;
        for (const Constraint& condition : m_problem.conditions) {
            use_condition(condition, outflow);
        }
        m_total.gross += std::abs(m_stored);
        return m_total;
    }

private:
    [[nodiscard]] Expr with_integrals(const Expr& formula) const {
        return substitute(formula, [&](const Expr& part) -> std::optional<Expr> {
            if (part->op != Op::Integral) {
                return contains(part, Op::Integral) ? std::nullopt : std::optional(part);
            }
            const Integral& integral = m_problem.integrals[part->index];
            const Expr integrand = integral.integrand * m_subject.domain.measure();
            return integrate({&integrand, 1}, integral.place, {}, m_subject, m_goal).values[0];
        });
    }

    IntegralEstimate add(const Expr& written, const Place& place, double sign = 1) {
        // One integral that cannot be trusted leaves nothing to learn from the others.
        if (is_constant(written, 0) || std::isinf(m_total.error)) {
            return {.values = {0}};
        }
        const Expr integrand = with_integrals(written);
        const IntegralEstimate found =
            integrate(std::array{integrand, m_subject.sensitivity(integrand, m_box)}, place, m_box, m_subject, m_goal);
        m_total.net += sign * found.values[0];
        m_total.sensitivity += sign * found.values[1];
        m_total.error += found.error;
        return found;
    }

    // Those that are not on the domain's boundary in space.
    void add_faces(int c) {
        const bool at_low = m_box[c].low == m_whole[c].low;
        const bool at_high = m_box[c].high == m_whole[c].high;
        const bool periodic = m_problem.coordinates[c].periodic;
        if (periodic && at_low && at_high) {
            m_total.gross += add(m_form.wraps[c], {.fixed = {{c, m_box[c].low}}}).magnitude;
            return;
        }
        for (const bool high : {false, true}) {
            if (c == m_problem.time || periodic || !(high ? at_high : at_low)) {
                const IntegralEstimate found = add(high ? m_form.fluxes[c] : -m_form.fluxes[c],
                                                   {.fixed = {{c, high ? m_box[c].high : m_box[c].low}}});
                // What is stored counts by its change, since its level depends on where the field's zero lies.
                (c == m_problem.time ? m_stored : m_total.gross) +=
                    c == m_problem.time ? found.values[0] : found.magnitude;
            }
        }
    }

    void use_condition(const Constraint& condition, Expr outflow) {
        const Place& place = condition.place;
        Expr residual = condition.residual;
        if (place.fixed.size() != (place.surface == Place::Surface::None ? 1 : 0)) {
            return;
        }
        const bool in_time = !place.fixed.empty() && place.fixed[0].coordinate == m_problem.time;
        if (!place.fixed.empty()) {
            const int c = place.fixed[0].coordinate;
            const double at = value_of(place.fixed[0].value, m_subject.parameters);
            const auto is_at = [&](double end) { return std::abs(at - end) <= geometric_tolerance_of(m_whole[c]); };
            const auto is_side = [&](const Geometry::Side& side) { return side.coordinate == c && is_at(side.value); };
            const bool is_end = is_at(m_whole[c].low) || is_at(m_whole[c].high);
            if (in_time ? is_end && !m_problem.coordinates[c].periodic
                        : std::ranges::any_of(m_subject.domain.geometry().sides, is_side)) {
                std::vector<double> direction(m_box.size());
                direction[c] = is_at(m_whole[c].low) ? -1 : 1;
                outflow = direction[c] * m_form.fluxes[c];
                residual = with_normal_vector(residual, direction);
            } else if (Random random(1); m_subject.domain.sample(place, 64, random).normals.empty()) {
                return;
            }
        }
        if (const std::optional<Expr> stated = stated_outflow(outflow, residual)) {
            const IntegralEstimate instead = add(*stated, place);
            const IntegralEstimate own = add(outflow, place, -1);
            m_stored += in_time ? instead.values[0] - own.values[0] : 0;
            m_total.gross += in_time ? 0 : instead.magnitude - own.magnitude;
        }
    }

    const Problem& m_problem;
    const Balances::Form& m_form;
    const Box& m_box;
    const Box& m_whole;
    const Subject& m_subject;
    IntegralGoal m_goal;
    Imbalance m_total;
    double m_stored = 0;
};

} // namespace

double Imbalance::share() const {
    return std::min(2 * std::abs(net) / (std::max(gross, 0.0) + std::abs(net)), 1.0);
}

bool Imbalance::exceeds(double allowed, double field_error) const {
    // An error that varies faster than the box has larger derivatives.
    constexpr double roughness = 30;
    return std::abs(net) - error > std::max(allowed * gross, roughness * field_error * std::abs(sensitivity));
}

Balances::Balances(const Problem& problem, const Domain& domain, std::size_t most_points)
    : m_problem(problem), m_domain(domain), m_most_points(most_points) {
    if (problem.coordinates.size() > most_coordinates) {
        return;
    }
    const bool has_jumps = std::ranges::any_of(
        problem.equations, [](const Constraint& each) { return !find_switches({&each.written, 1}).empty(); });
    for (const Constraint& equation : problem.equations) {
        if (std::optional<Form> form = FormMaker(equation, problem, domain).form(has_jumps)) {
            m_forms.push_back(std::move(*form));
        }
    }
}

std::vector<Box> Balances::boxes(std::span<const Box> detail) const {
    const Box& whole = m_domain.box();
    std::vector<Box> boxes{whole};
    Random random(0xba1a);
    for (int index = 0; index < random_boxes; ++index) {
        const Box& aim = index % 2 == 0 || detail.empty() ? whole : detail[random() % detail.size()];
        Box& box = boxes.emplace_back(whole);
        const std::size_t cut_for_sure = random() % whole.size();
        for (std::size_t c = 0; c < box.size(); ++c) {
            const double corner = std::lerp(aim[c].low, aim[c].high, uniform(random, 0.1, 0.9));
            // The far side lies at least halfway to the further end, so that the box is never thin.
            const double end = corner < whole[c].middle() ? whole[c].high : whole[c].low;
            const double far = uniform(random) < 0.5 ? end : std::lerp(corner, end, uniform(random, 0.5, 1));
            if (c == cut_for_sure || uniform(random) < 0.75) {
                box[c] = {std::min(corner, far), std::max(corner, far)};
            }
        }
    }
    return boxes;
}

Box Balances::clear_of_held_sides(std::size_t index, Box box, std::span<const double> parameters) const {
    constexpr double clearance = 0.05;
    const Box& whole = m_domain.box();
    for (const Geometry::Side& side : m_domain.geometry().sides) {
        const int c = side.coordinate;
        std::vector<double> direction(box.size());
        direction[c] = side.outward;
        const auto is_side = [&](const Place& place) {
            const std::vector<Place::Fixed>& fixed = place.fixed;
            return fixed.size() == 1 && fixed[0].coordinate == c &&
                   std::abs(value_of(fixed[0].value, parameters) - side.value) <= geometric_tolerance_of(whole[c]);
        };
        const auto takes_side = [&](const Place& place) {
            return !place.where && (place.fixed.empty() ? place.surface == Place::Surface::Box : is_side(place));
        };
        const auto states_flux = [&](const Constraint& condition) {
            const Place& place = condition.place;
            const bool is_there = (place.fixed.empty() ? place.surface != Place::Surface::None : is_side(place)) &&
                                  std::ranges::none_of(place.excluded, takes_side);
            return is_there &&
                   stated_outflow(m_forms[index].fluxes[c], with_normal_vector(condition.residual, direction));
        };
        if (!is_constant(m_forms[index].fluxes[c], 0) && std::ranges::none_of(m_problem.conditions, states_flux)) {
            const double limit = side.value - side.outward * clearance * whole[c].length();
            box[c] = side.outward < 0 ? Interval{std::max(box[c].low, limit), box[c].high}
                                      : Interval{box[c].low, std::min(box[c].high, limit)};
        }
    }
    return box;
}

std::optional<Imbalance> Balances::imbalance(std::size_t index, const Box& box, const Subject& subject,
                                             double accuracy) const {
    for (const Expr& load : find_all({&equation(index).written, 1}, Op::Delta)) {
        const IntervalEvaluator position(expand(load->operands[0]),
                                         {subject.parameters.begin(), subject.parameters.end()});
        if (magnitude(position.over(box)).low == 0) {
            return {};
        }
    }
    const Imbalance found = BalanceSum(m_problem, m_forms[index], box, subject, accuracy, m_most_points).run();
    return std::isfinite(found.net + found.error + found.sensitivity) ? std::optional(found) : std::nullopt;
}

std::string Balances::describe(std::size_t index, const Box& box, const Imbalance& imbalance) const {
    std::string place;
    for (std::size_t c = 0; c < box.size(); ++c) {
        if (box[c] != m_domain.box()[c]) {
            place +=
                fmt::format("{} {} < {} < {}", place.empty() ? "where" : " and",
                            position_text(m_problem, static_cast<int>(c), box[c].low, 3), m_problem.coordinates[c].name,
                            position_text(m_problem, static_cast<int>(c), box[c].high, 3));
        }
    }
    const double share = imbalance.share();
    return fmt::format("{:.{}f}% of the flux in '{}' is unaccounted for {}", 100 * share, share < 0.01 ? 2 : 0,
                       equation(index).text, place.empty() ? "over the whole domain" : place);
}

std::optional<LostFlux> find_lost_flux(const Problem& problem, const Domain& domain, const Solution& answer,
                                       std::span<const double> parameters, double tolerance, Extent extent) {
    const Balances balances(problem, domain);
    if (balances.count() == 0 || !problem.observations.empty()) {
        return {};
    }
    // A flux is less accurate than the field that it comes from.
    const double share = std::max(0.05, 10 * tolerance);
    const std::vector<Box> detail = detail_of_data(problem, domain);
    const std::vector<double> variations = variations_of(problem, domain, answer);
    for (const Box& chosen : extent == Extent::Whole ? std::vector<Box>{domain.box()} : balances.boxes(detail)) {
        for (std::size_t index = 0; index < balances.count(); ++index) {
            // A residual right beside a wall that holds the field's value hardly affects the rest, however large it is.
            const Box box = balances.clear_of_held_sides(index, chosen, parameters);
            const std::optional<Imbalance> found =
                balances.imbalance(index, box, {domain, answer, parameters, detail, variations}, share / 10);
            if (found && found->exceeds(share, tolerance)) {
                return LostFlux{found->share(), balances.describe(index, box, *found)};
            }
        }
    }
    return {};
}

} // namespace pinnate
