#include "train/start_kinks.hpp"

#include "expression/calculus.hpp"
#include "expression/tape.hpp"
#include "problem/singular/kinds.hpp"
#include "problem/stated_values.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>

namespace pinnate {
namespace {

constexpr std::size_t most_kinks = 12;

// u_t + speed*u_x + decay*u = diffusivity*u_xx, for a small change to the initial values.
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
    const auto coefficient = [&](Derivative by) {
        return partial(equation->residual, field({index, std::move(by)})) /
               partial(equation->residual, field({index, {time}}));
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

std::vector<Kink> kinks_along(const Setup& setup, int space) {
    const Coordinate& line = setup.problem.coordinates[space];
    const double hair = 1e-9 * setup.domain.box()[space].length();
    std::vector<Kink> kinks;
    std::ranges::transform(find_breakpoints(setup.problem, space), std::back_inserter(kinks),
                           [hair](double position) { return Kink{position, position - hair, position + hair}; });
    if (line.periodic) {
        kinks.push_back({line.low, line.high - hair, line.low + hair});
    }
    return kinks.size() <= most_kinks ? kinks : std::vector<Kink>{};
}

// exp(-decay*elapsed) at first. Growth levels off, since no real solution grows by that law for long.
Expr remaining_share(const Expr& decay, const Expr& elapsed) {
    return call(Op::Exp, {-call(Op::Max, {decay, 0}) * elapsed}) *
           (1 - call(Op::Tanh, {call(Op::Min, {decay, 0}) * elapsed}));
}

// |distance|/2, once diffusion has rounded it to this depth. Its slope is a rounded step.
Expr rounded_bend(const Expr& distance, const Expr& depth) {
    const Expr x = distance / (2 * depth);
    return depth * (x * call(Op::Erf, {x}) + std::numbers::inv_sqrtpi * call(Op::Exp, {-(x * x)}));
}

Expr layer_from(const Kink& kink, const Expr& values, const DiffusionEquation& equation, const Setup& setup,
                double negligible) {
    const Problem& problem = setup.problem;
    const int time = *problem.time;
    const int space = 1 - time;
    const Coordinate& line = problem.coordinates[space];
    const auto at = [&](const Expr& formula, const Expr& position) {
        return fixed_at(formula, std::vector<Place::Fixed>{{space, position}, {time, problem.coordinates[time].low}});
    };
    const auto size_of = [&](const Expr& amount) {
        return is_number(amount) ? std::abs(value_of(amount, problem.parameter_values())) : std::nan("");
    };
    const auto matters = [&](const Expr& amount) { return size_of(amount) > negligible; };
    const Expr radius = (line.high - line.low) / std::numbers::pi;
    const Expr slopes = differentiate(values, Derivative{space});
    const Expr step = at(values, kink.after) - at(values, kink.before);
    const Expr bend = at(slopes, kink.after) - at(slopes, kink.before);
    // The layer also fades as it fills the line, and leaves the rest to the networks.
    const Expr decay = (at(equation.decay, kink.after) + at(equation.decay, kink.before)) / 2 +
                       equation.diffusivity / (radius * radius);
    if (!std::isfinite(size_of(step) + size_of(bend) + size_of(decay))) {
        return 0;
    }

    // Round a periodic line the chord stands for the distance, and its slope turns a step back over.
    const Expr elapsed = time_since_start(problem);
    const Expr along = coordinate(space) - kink.position - equation.speed * elapsed;
    const Expr distance = line.periodic ? radius * call(Op::Sin, {along / radius}) : along;
    const Expr depth = call(Op::Sqrt, {equation.diffusivity * elapsed});
    const Expr unit_step = call(Op::Erf, {distance / (2 * depth)}) / 2 * partial(distance, coordinate(space));
    const Expr unit_bend = rounded_bend(distance, depth) - radius / std::numbers::pi; // less its mean, roughly
    return ((matters(step) ? step * unit_step : 0) + (matters(bend * radius) ? bend * unit_bend : 0)) *
           remaining_share(decay, elapsed);
}

} // namespace

Expr start_kinks(const Setup& setup, int field_index) {
    const Problem& problem = setup.problem;
    if (!setup.runs_along_plain_line()) {
        return 0;
    }
    const std::map<Jet, Expr> initial = find_initial_values(problem);
    const std::optional<DiffusionEquation> equation = diffusion_equation(problem, field_index, initial);
    if (!equation || !initial.contains({field_index})) {
        return 0;
    }
    const double negligible = 1e-5 * setup.scales[field_index].spread;
    std::vector<Expr> layers;
    for (const Kink& kink : kinks_along(setup, 1 - *problem.time)) {
        layers.push_back(layer_from(kink, initial.at({field_index}), *equation, setup, negligible));
    }
    return sum(layers);
}

} // namespace pinnate
