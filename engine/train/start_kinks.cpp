#include "train/start_kinks.hpp"

#include "expression/calculus.hpp"
#include "expression/tape.hpp"
#include "problem/singular/kinds.hpp"
#include "problem/solution.hpp"
#include "problem/stated_values.hpp"
#include "problem/switches.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>

namespace pinnate {
namespace {

constexpr std::size_t most_kinks = 12;

// u_t + speed*u_x + decay*u = diffusivity*u_xx for a small change to the initial values, with t counted from the start.
struct DiffusionEquation {
    Expr diffusivity;
    Expr speed;
    Expr decay; // varies along the line
};

// A place on the line, with one just before it and one just after.
struct Kink {
    Expr position;
    Expr before;
    Expr after;
    bool moves = false; // with the parameters, which those two then do not follow
};

// What one kink, or all of them, add to a field.
struct Layers {
    Expr steps = 0;
    Expr bends = 0;
};

std::optional<DiffusionEquation> diffusion_equation(const Problem& problem, int index,
                                                    const std::map<Jet, Expr>& initial) {
    const auto equation = std::ranges::find(problem.equations, index, governed_field);
    const int time = *problem.time;
    const int space = 1 - time;
    if (equation == problem.equations.end() || derivative_order(problem, index, time) != 1 ||
        derivative_order(problem, index, space) != 2) {
        return {};
    }
    const Expr capacity = (runs_backwards(problem) ? -1 : 1) * partial(equation->residual, field({index, {time}}));
    const auto coefficient = [&](Derivative by) {
        return partial(equation->residual, field({index, std::move(by)})) / capacity;
    };
    const auto initial_for = [&](const Expr& leaf) -> std::optional<Expr> {
        const auto given = leaf->op == Op::Field ? initial.find({leaf->index}) : initial.end();
        return given != initial.end() ? std::optional(differentiate(given->second, leaf->derivative)) : std::nullopt;
    };
    const DiffusionEquation found{-coefficient({space, space}), coefficient({space}),
                                  substitute(coefficient({}), initial_for)};
    if (!is_number(found.diffusivity) || !is_number(found.speed)) {
        return {};
    }
    const double diffusivity = value_of(found.diffusivity, problem.parameter_values());
    return std::isnormal(diffusivity) && diffusivity > 0 ? std::optional(found) : std::nullopt;
}

// exp(-decay*elapsed) at first. Growth levels off, since no real solution grows by that law for long.
Expr remaining_share(const Expr& decay, const Expr& elapsed) {
    return call(Op::Exp, {-call(Op::Max, {decay, 0}) * elapsed}) *
           (1 - call(Op::Tanh, {call(Op::Min, {decay, 0}) * elapsed}));
}

// |distance|/2, once diffusion has rounded it to this depth.
Expr rounded_bend(const Expr& distance, const Expr& depth) {
    const Expr x = distance / (2 * depth);
    return depth * (x * call(Op::Erf, {x}) + std::numbers::inv_sqrtpi * call(Op::Exp, {-(x * x)}));
}

class KinkLayers {
public:
    KinkLayers(const Setup& setup, DiffusionEquation equation, const Expr& initial, double spread)
        : m_setup(setup), m_problem(setup.problem), m_parameters(m_problem.parameter_values()),
          m_space(1 - *m_problem.time), m_line(m_problem.coordinates[m_space]), m_equation(std::move(equation)),
          m_spread(spread) {
        const Coordinate& time = m_problem.coordinates[*m_problem.time];
        m_start = {*m_problem.time, runs_backwards(m_problem) ? time.high : time.low};
        m_values = fixed_at(initial, {&m_start, 1});
    }

    // A cusp, or a bend that soon turns back, would leave the networks a huge formula to undo.
    [[nodiscard]] Expr run() const {
        Layers all;
        for (const Kink& kink : find_kinks()) {
            const Layers own = layers_from(kink);
            all = {all.steps + own.steps, all.bends + own.bends};
        }
        if (Expr both = all.steps + all.bends; is_moderate(both)) {
            return both;
        }
        return is_moderate(all.steps) ? all.steps : 0;
    }

private:
    [[nodiscard]] Expr at(const Expr& formula, const Expr& position) const {
        return fixed_at(formula, std::vector<Place::Fixed>{{m_space, position}, m_start});
    }

    [[nodiscard]] double size_of(const Expr& amount) const {
        return is_number(amount) ? std::abs(value_of(amount, m_parameters)) : std::nan("");
    }

    [[nodiscard]] bool is_moderate(const Expr& layers) const {
        if (is_constant(layers, 0)) {
            return true;
        }
        Random random(1);
        const auto is_small = [&](double value) { return std::abs(value) < 20 * m_spread; };
        return std::ranges::all_of(std::vector{Place{}, Place{.fixed = {m_start}}}, [&](const Place& place) {
            const Points points = m_setup.domain.sample(place, 128, random);
            return std::ranges::all_of(evaluate({&layers, 1}, points, m_parameters).front(), is_small);
        });
    }

    [[nodiscard]] std::vector<Kink> find_kinks() const {
        const Box& box = m_setup.domain.box();
        const double hair = 1e-9 * box[m_space].length();
        const std::vector<double> cuts = find_cuts({&m_values, 1}, box, m_parameters)[m_space];
        if (cuts.size() > most_kinks) {
            return {};
        }
        std::vector<Kink> kinks;
        for (const double cut : cuts) {
            const std::optional<Expr> moving = position_by_parameters(cut, hair);
            kinks.push_back({moving.value_or(cut), cut - hair, cut + hair, moving.has_value()});
        }
        if (m_line.periodic) {
            kinks.push_back({m_line.low, m_line.high - hair, m_line.low + hair});
        }
        return kinks;
    }

    // One step of Newton's method, so that a library's anchors carry their layers to where a new member has its kinks.
    [[nodiscard]] std::optional<Expr> position_by_parameters(double cut, double hair) const {
        for (const Switch& each : find_switches({&m_values, 1})) {
            const Expr shift = at(each.level / differentiate(each.level, Derivative{m_space}), cut);
            if (contains(shift, Op::Parameter) && size_of(shift) < hair) {
                return cut - shift;
            }
        }
        return {};
    }

    [[nodiscard]] Layers layers_from(const Kink& kink) const {
        const auto on_both_sides = [&](const Expr& formula, double sign) {
            const Expr total = at(formula, kink.after) + sign * at(formula, kink.before);
            return kink.moves && is_number(total) ? Expr(value_of(total, m_parameters)) : total;
        };
        const Expr radius = (m_line.high - m_line.low) / std::numbers::pi;
        const Expr step = on_both_sides(m_values, -1);
        const Expr bend = on_both_sides(differentiate(m_values, Derivative{m_space}), -1);
        // A layer also fades as it fills the line, and leaves the rest to the networks.
        const Expr decay = on_both_sides(m_equation.decay, 1) / 2 + m_equation.diffusivity / (radius * radius);
        if (!std::isfinite(size_of(step) + size_of(bend) + size_of(decay))) {
            return {};
        }

        // Round a periodic line the chord stands for the distance, and its slope turns a step back over.
        const Expr elapsed = time_since_start(m_problem);
        const Expr along = coordinate(m_space) - kink.position - m_equation.speed * elapsed;
        const Expr distance = m_line.periodic ? radius * call(Op::Sin, {along / radius}) : along;
        const Expr depth = call(Op::Sqrt, {m_equation.diffusivity * elapsed});
        const Expr unit_step = call(Op::Erf, {distance / (2 * depth)}) / 2 * partial(distance, coordinate(m_space));
        const Expr unit_bend = rounded_bend(distance, depth) - radius / std::numbers::pi; // less its mean, roughly
        const Expr share = remaining_share(decay, elapsed);
        const auto matters = [&](const Expr& amount) { return size_of(amount) > 1e-5 * m_spread; };
        return {matters(step) ? step * share * unit_step : 0, matters(bend * radius) ? bend * share * unit_bend : 0};
    }

    const Setup& m_setup;
    const Problem& m_problem;
    std::vector<double> m_parameters;
    int m_space;
    const Coordinate& m_line;
    DiffusionEquation m_equation;
    double m_spread;
    Place::Fixed m_start;
    Expr m_values;
};

} // namespace

Expr start_kinks(const Setup& setup, int field_index) {
    if (!setup.runs_along_plain_line()) {
        return 0;
    }
    const std::map<Jet, Expr> initial = find_initial_values(setup.problem);
    std::optional<DiffusionEquation> equation = diffusion_equation(setup.problem, field_index, initial);
    if (!equation || !initial.contains({field_index})) {
        return 0;
    }
    return KinkLayers(setup, std::move(*equation), initial.at({field_index}), setup.scales[field_index].spread).run();
}

} // namespace pinnate
