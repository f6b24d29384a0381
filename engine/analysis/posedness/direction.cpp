#include "analysis/posedness/examination.hpp"
#include "expression/calculus.hpp"
#include "problem/units/named_units.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <set>

// Hadamard's test. In a u_t + b d^(2m)u/dx^(2m) = 0, a wave exp(i k x) grows at the rate (-1)^(m + 1) (b/a) k^(2m), so
// the problem is ill-posed if that is positive; with u_tt, the rate is its square root (Renardy and Rogers, An
// Introduction to Partial Differential Equations, 2004).
namespace pinnate {
namespace {

// An equation that moves one field by its own derivatives in space.
struct Evolution {
    Expr rate;                 // the highest derivative in time
    std::vector<Expr> highest; // those in space, of the highest order
};

std::optional<Evolution> as_evolution(const Expr& equation, int time) {
    const std::vector<Expr> leaves = find_all({&equation, 1}, Op::Field);
    if (leaves.empty()) {
        return {};
    }
    Evolution evolution{std::ranges::max(leaves, {}, [&](const Expr& leaf) { return order_in(leaf, time); })};
    std::size_t order = 0;
    for (const Expr& leaf : leaves) {
        const bool in_time = order_in(leaf, time) > 0;
        const bool is_own = leaf->index == evolution.rate->index;
        if (in_time ? !is_own || order_in(leaf, time) < std::ssize(leaf->derivative)
                    : !is_own && leaf->derivative.size() > 1) {
            return {};
        }
        order = in_time || !is_own ? order : std::max(order, leaf->derivative.size());
    }
    std::ranges::copy_if(leaves, std::back_inserter(evolution.highest), [&](const Expr& leaf) {
        return order >= 2 && order % 2 == 0 && leaf->derivative.size() == order && leaf->derivative[0] != time &&
               leaf->derivative.front() == leaf->derivative.back();
    });
    const int time_order = order_in(evolution.rate, time);
    return time_order == 1 || time_order == 2 ? std::optional(evolution) : std::nullopt;
}

void check_evolution(Examination& examination, std::size_t index, const Evolution& evolution, double start) {
    const Problem& problem = examination.problem;
    const Expr& equation = examination.equations[index];
    const Constraint& written = problem.equations[index];
    const bool is_first_order = evolution.rate->derivative.size() == 1;
    const bool backwards = is_first_order && start > examination.domain.box()[*problem.time].low &&
                           (!examination.is_end(*problem.time, start) || runs_backwards(problem));
    const Points points = examination.sample({});
    for (const Expr& leaf : evolution.highest) {
        // Short waves grow where this is positive.
        const Expr growth = (backwards ? -1 : 1) * (leaf->derivative.size() == 2 ? 1 : -1) * partial(equation, leaf) /
                            partial(equation, evolution.rate);
        if (contains(growth, Op::Field) || contains(growth, Op::Integral)) {
            continue;
        }
        const std::vector<double> values = examination.values({growth}, points)[0];
        const auto unstable = std::ranges::count_if(values, [](double value) { return value > 0; });
        const std::string fault =
            fmt::format("With its conditions at {} = {}, '{}' runs {} in its unstable direction",
                        problem.coordinates[*problem.time].name, position_text(problem, *problem.time, start),
                        written.text, is_first_order ? "diffusion" : "a wave");
        if (unstable == std::ssize(values) && !examination.has_data() && !contains(growth, Op::Parameter)) {
            throw InputError(
                fmt::format("{}, where the smallest perturbation grows without bound. Check the sign of {}{}.", fault,
                            print(problem, leaf),
                            is_first_order ? ", or give the condition at the other end of time" : ""),
                written.location);
        }
        if (unstable > 0) {
            return examination.note(
                fault + ", at least in places. Training finds a smooth fit, which may be far from the truth.");
        }
    }
}

} // namespace

void check_direction_of_time(Examination& examination) {
    const Problem& problem = examination.problem;
    if (!problem.time || problem.coordinates[*problem.time].periodic) {
        return;
    }
    std::vector<Evolution> evolutions;
    for (const Expr& equation : examination.equations) {
        const std::optional<Evolution> evolution = as_evolution(equation, *problem.time);
        if (!evolution) { // the fields are coupled in their highest derivatives, so no one sign decides
            return;
        }
        evolutions.push_back(*evolution);
    }
    for (std::size_t index = 0; index < evolutions.size(); ++index) {
        std::set<double> times;
        for (const Constraint& condition : problem.conditions) {
            const std::optional<double> time = examination.fixed_value(condition.place, problem.time);
            const auto is_own = [&](const Expr& leaf) { return leaf->index == evolutions[index].rate->index; };
            if (time && std::ranges::any_of(examination.fields_in(condition.residual), is_own)) {
                times.insert(*time);
            }
        }
        if (times.size() == 1) {
            check_evolution(examination, index, evolutions[index], *times.begin());
        }
    }
}

} // namespace pinnate
