#include "analysis/weak/transient_form.hpp"

#include "analysis/weak/lower_order.hpp"
#include "analysis/weak/storage.hpp"
#include "expression/calculus.hpp"
#include "problem/interval_evaluator.hpp"
#include "problem/switches.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

namespace pinnate {
namespace {

// Each stop starts the integrator afresh. More kinks than the first number count as smooth.
constexpr std::size_t most_kinks_in_time = 200;
constexpr std::size_t most_jumps_in_time = 2000;
// A field is taken to stay within this many times its spread of its centre.
constexpr double spreads_reached = 10;

int causal_time_axis(const ProblemAnalysis& whole) {
    require_weak(whole.is_causal(), "its past alone does not fix it");
    require_weak(!whole.has_time_alone(), "it has no coordinate in space");
    require_weak(whole.problem.coordinates.size() <= 4, "it has more than three coordinates in space");
    return whole.problem.time.value();
}

std::vector<int> orders_in_time(const Problem& problem) {
    std::vector<int> orders;
    for (int index = 0; index < std::ssize(problem.fields); ++index) {
        orders.push_back(derivative_order(problem, index, *problem.time));
        require_weak(orders.back() <= 2, "it is of higher order in time than the second");
    }
    require_weak(std::ranges::max(orders) > 0, "it has no derivative in time");
    return orders;
}

std::array<std::vector<Expr>, 2> initial_formulas(const ProblemAnalysis& whole, const TransientForm& form) {
    const std::size_t count = form.orders.size();
    std::array<std::vector<Expr>, 2> start{std::vector<Expr>(count), std::vector<Expr>(count)};
    std::array<std::vector<bool>, 2> is_given{std::vector<bool>(count), std::vector<bool>(count)};
    for (std::size_t index = 0; index < count; ++index) {
        start[0][index] = form.space.problem.fields[index].guess.value_or(form.space.scales[index].centre);
    }
    for (const auto& [written, whole_residual, place, text, location] : whole.problem.conditions) {
        if (!form.slice.is_at_one_time(place)) {
            continue;
        }
        const Expr residual = form.slice.sliced(whole_residual);
        const std::vector<Expr> leaves = find_all({&residual, 1}, Op::Field);
        require_weak(
            place.fixed.size() == 1 && place.surface == Place::Surface::None && leaves.size() == 1 &&
                leaves[0]->derivative.empty() && leaves[0]->site < std::max(1, form.orders[leaves[0]->index]) &&
                is_linear_in_fields(residual) && !contains(residual, Op::Integral) && !contains(written, Op::Delta),
            fmt::format("the condition '{}' does not simply give a field or its rate", text));
        const Expr value = solved_for(residual, leaves[0]);
        Expr& own = start.at(leaves[0]->site)[leaves[0]->index];
        const bool is_first = !is_given.at(leaves[0]->site)[leaves[0]->index];
        own = place.where && !is_first ? if_else(form.slice.sliced(*place.where), value, own) : value;
        is_given.at(leaves[0]->site)[leaves[0]->index] = true;
    }
    for (std::size_t order = 0; order < start.size(); ++order) {
        for (std::size_t index = 0; index < count; ++index) {
            require_weak(is_given.at(order)[index] || std::cmp_greater_equal(order, form.orders[index]),
                         "its initial conditions do not give each field's start");
            start.at(order)[index] = substitute(start.at(order)[index], [&](const Expr& part) {
                return part == parameter(form.slice.time_parameter()) ? std::optional<Expr>(form.stops.front())
                                                                      : std::nullopt;
            });
        }
    }
    return start;
}

std::vector<double> stops_of(const ProblemAnalysis& whole) {
    const Problem& problem = whole.problem;
    const Box& box = whole.domain.box();
    std::vector<double> stops = find_breakpoints(problem, *problem.time);
    if (stops.size() > most_kinks_in_time) {
        std::vector<Expr> jumps;
        for (const Switch& each : find_switches(residuals_of(problem))) {
            if (each.smoothness == 0) {
                jumps.push_back(call(Op::Sign, {each.level}));
            }
        }
        stops = find_cuts(jumps, box, problem.parameter_values())[*problem.time];
    }
    require_weak(stops.size() <= most_jumps_in_time,
                 fmt::format("its data jump at more than {} times", most_jumps_in_time));
    stops.insert(stops.begin(), box[*problem.time].low);
    stops.push_back(box[*problem.time].high);
    if (runs_backwards(problem)) {
        std::ranges::reverse(stops);
    }
    return stops;
}

// Beside a front into nothing, the field undershoots a little, and a diffusion that then turned negative would blow up.
void keep_diffusion_positive(WeakEquation& equation, int index, const ProblemAnalysis& space) {
    const Expr value = field({index});
    for (int c = 0; c < std::ssize(equation.flux); ++c) {
        const Expr slope = field({index, {c}});
        const Expr diffusion = partial(equation.flux[c], slope);
        if (find_all({&diffusion, 1}, Op::Field) != std::vector{value} || contains(diffusion, Op::Integral)) {
            continue;
        }
        const auto with = [](const Expr& formula, const Expr& leaf, const Expr& by) {
            return substitute(formula,
                              [&](const Expr& part) { return part == leaf ? std::optional(by) : std::nullopt; });
        };
        const auto [centre, spread] = space.scales[index];
        Box box = space.domain.box();
        box.push_back({centre - spreads_reached * spread, centre + spreads_reached * spread});
        const IntervalEvaluator range(with(diffusion, value, coordinate(static_cast<int>(box.size()) - 1)),
                                      space.problem.parameter_values());
        equation.vanishing_diffusion = if_else(call(Op::Less, {0, diffusion}), diffusion, 0);
        if (!(range.over(box).low > 0)) {
            equation.flux[c] = equation.vanishing_diffusion * slope + with(equation.flux[c], slope, 0);
        }
    }
}

// In a mixed form, the equation with a field's rate diffuses an algebraic partner, whose own equation diffuses the
// field. Short steps need the rates on the diagonal.
void pair_by_rates(WeakForm& form, std::span<const int> orders) {
    for (int partner = 0; partner < std::ssize(orders); ++partner) {
        const WeakEquation& equation = form.equations[partner];
        const Expr rates = equation.source + substitute(equation.storage, [](const Expr& part) {
                               return part->op == Op::Field ? std::optional(field({part->index, {}, 1})) : std::nullopt;
                           });
        for (const Expr& leaf : find_all({&rates, 1}, Op::Field)) {
            const WeakEquation& other = form.equations[leaf->index];
            if (leaf->site > 0 && orders[partner] == 0 && equation.has_flux() && other.has_flux() &&
                is_constant(other.storage, 0) &&
                std::ranges::all_of(find_all({&other.source, 1}, Op::Field),
                                    [](const Expr& each) { return each->site == 0; })) {
                std::swap(form.equations[partner], form.equations[leaf->index]);
                form.mixed_pairs.emplace_back(leaf->index, partner);
                break;
            }
        }
    }
}

// The mesh follows the jumps that stand still, and the steps end at those in time.
std::vector<Expr> searched_formulas(const ProblemAnalysis& whole, const TimeSlice& slice) {
    std::vector<Expr> formulas = without_steps(whole.problem);
    for (const Switch& each : find_switches(residuals_of(whole.problem))) {
        if (each.smoothness == 0 && slice.holds_time(each.level) &&
            contains(slice.sliced(each.level), Op::Coordinate)) {
            formulas.push_back(each.part);
        }
    }
    return formulas;
}

} // namespace

TransientForm::TransientForm(const ProblemAnalysis& whole)
    : time_axis(causal_time_axis(whole)), box(whole.domain.box()), slice(whole.problem),
      stated_fields(whole.problem.fields.size()), space(in_second_order(slice.sliced(whole))),
      form(derive_weak_form(space)), orders(orders_in_time(whole.problem)), stops(stops_of(whole)),
      features(searched_formulas(whole, slice), box, whole.problem.parameter_values()) {
    require_weak(features.complete(), "its formulas have too much fine detail to resolve");
    orders.resize(space.problem.fields.size());
    start = initial_formulas(whole, *this);
    form.time_parameter = slice.time_parameter();
    for (std::size_t index = 0; index < form.roles.size(); ++index) {
        const Constraint& condition = space.problem.conditions[index];
        for (const Expr& leaf : find_all({&condition.residual, 1}, Op::Field)) {
            require_weak(leaf->site == 0 || (form.roles[index] == ConditionRole::Flux && leaf->site <= 2),
                         fmt::format("the condition '{}' holds a rate, and no flux", condition.text));
        }
    }
    for (WeakEquation& equation : form.equations) {
        if (equation.equation < whole.problem.equations.size()) {
            separate_storage(equation, whole.problem.equations[equation.equation].written, *this);
        }
    }
    for (int index = 0; index < std::ssize(orders); ++index) {
        if (orders[index] == 1) {
            keep_diffusion_positive(form.equations[index], index, space);
        }
    }
    pair_by_rates(form, orders);
}

bool TransientForm::is_multiplier(std::size_t index) const {
    const WeakEquation& equation = form.equations[index];
    return orders[index] == 0 && !equation.has_flux() &&
           std::ranges::count(find_all({&equation.source, 1}, Op::Field), field({static_cast<int>(index)})) == 0;
}

double TransientForm::longest_step(double time, double length) const {
    const double direction = stops.back() > stops.front() ? 1 : -1;
    for (Box swept = box;; length /= 2) {
        const double end = time + direction * length;
        swept[time_axis] = {std::min(time, end), std::max(time, end)};
        // Steps see less of a feature than cells do, with their many points.
        constexpr double fineness = 2;
        if (!features.too_long(swept, time_axis, fineness)) {
            return length;
        }
    }
}

Mesh TransientForm::first_mesh(const Coarseness& coarseness, const std::stop_token& stop) const {
    return with_features(following_mesh(space, form, start_formulas(), coarseness, stop), stop);
}

std::vector<Expr> TransientForm::start_formulas() const {
    std::vector<Expr> formulas = start[0];
    formulas.insert(formulas.end(), start[1].begin(), start[1].end());
    return formulas;
}

Mesh TransientForm::with_features(Mesh mesh, const std::stop_token& stop) const {
    const auto is_too_long = [this](Box cell, int axis) {
        cell.insert(cell.begin() + time_axis, box[time_axis]);
        return features.too_long(cell, axis + (axis >= time_axis ? 1 : 0));
    };
    return features.boxes().empty() ? mesh : resolve_features(std::move(mesh), is_too_long, stop);
}

bool has_transient_form(const ProblemAnalysis& analysis) {
    try {
        return !TransientForm(analysis).orders.empty();
    } catch (const NoWeakForm&) {
        return false;
    }
}

} // namespace pinnate
