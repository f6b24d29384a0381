#include "analysis/evaluation/integration.hpp"
#include "expression/calculus.hpp"
#include "language/limits/limits.hpp"
#include "language/reading/draft.hpp"
#include "language/reading/queries.hpp"
#include "problem/coordinate_system.hpp"
#include "problem/evaluator.hpp"
#include "problem/switches.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <numeric>

namespace pinnate {
namespace {

// An integral that varies needs a quadrature at every point, so the coordinates are limited.
constexpr std::size_t most_varying_integral_coordinates = 4;
// Quadrature points for the measure of an integral's place.
constexpr std::size_t extent_nodes = 4096;

bool runs_over(const Problem& problem, const OpenIntegral& integral, int index) {
    return integral.over.contains(index) || (integral.over_space && index != problem.time);
}

// Where an integral runs, given the place of the formula that holds it.
Integral placed(const Draft& draft, const OpenIntegral& integral, Place place, bool among_pointwise) {
    const Problem& problem = draft.problem;
    const bool names_space = std::ranges::any_of(integral.over, [&](int index) { return index != problem.time; });
    if (among_pointwise && names_space) { // the place is the formula's, and the integral crosses the domain
        place.surface = Place::Surface::None;
        place.where.reset();
    } else if (names_space && place.surface != Place::Surface::None) {
        throw InputError("To integrate over a boundary, leave the coordinates out: integral(e) on boundary.");
    }
    std::erase_if(place.fixed, [&](const Place::Fixed& fixed) {
        return among_pointwise && integral.over.contains(fixed.coordinate);
    });
    std::vector<int> kept;
    for (int index = 0; index < std::ssize(problem.coordinates); ++index) {
        const bool is_fixed = is_fixed_by(place, index);
        if (is_fixed && integral.over.contains(index)) {
            throw InputError(
                fmt::format("'{}' is both integrated over and fixed by 'at'.", problem.coordinates[index].name));
        }
        if (!is_fixed && !runs_over(problem, integral, index)) {
            kept.push_back(index);
        }
    }
    const bool is_point = place.fixed.size() + kept.size() == problem.coordinates.size();
    const bool on_ends = place.surface != Place::Surface::None && problem.space().size() == 1;
    if (among_pointwise && integral.over_space && (is_point || on_ends)) {
        throw InputError("Is this integral over the place that follows, or across the domain? For the latter, name "
                         "its coordinate, as in integral(u, x).");
    }
    return {integral.integrand, std::move(place), std::move(kept)};
}

// The extent of an integral must be the same wherever it is read. A `where` of kept coordinates alone is the formula's.
void settle_extent(const Problem& problem, Integral& integral) {
    const std::vector<int> over = coordinates_run_over(problem, integral);
    const auto names = [](const Expr& formula, const std::vector<int>& some) {
        const std::vector<int> named = coordinates_in(formula);
        return std::ranges::find_first_of(named, some) != named.end();
    };
    const auto moves = [&](const Expr& limit) { return names(limit, over) && names(limit, integral.kept); };
    const auto is_moving_step = [&](const Switch& each) { return each.smoothness == 0 && moves(each.level); };
    if (moves(integral.place.where.value_or(0)) ||
        std::ranges::any_of(find_switches({&integral.integrand, 1}), is_moving_step)) {
        throw InputError("The limits of an integral cannot move. For a running total of e, add a field q with "
                         "'q_x = e' and 'q = 0' where it starts.");
    }
    if (integral.place.where && !names(*integral.place.where, over)) {
        integral.place.where.reset();
    }
}

void require_supported(const Draft& draft, const Integral& integral, bool is_mean) {
    const Problem& problem = draft.problem;
    const std::string& name = problem.coordinates[integral.kept.front()].name;
    if (problem.coordinates.size() > most_varying_integral_coordinates || draft.file.find("data") != nullptr) {
        throw InputError(fmt::format("This integral varies with '{}', which is not supported with [data] or with more "
                                     "than four coordinates.",
                                     name));
    }
    const auto in_space = [&](int index) { return index != problem.time; };
    if (std::ranges::none_of(integral.kept, in_space) ||
        std::ranges::none_of(coordinates_run_over(problem, integral), in_space)) {
        return;
    }
    if (problem.shape) {
        throw InputError("In a shape, an integral runs over all of space or over time, since the length of a cut "
                         "through it varies.");
    }
    const auto has_measure = [&](int index) { return !is_constant(VectorCalculus(problem).measure_along(index), 1); };
    if (!is_mean && std::ranges::any_of(integral.kept, has_measure)) {
        throw InputError("Does this integral include the system's measure along the coordinates that it varies with? "
                         "Write mean(...) times the length or the area that you intend.");
    }
}

Expr add_integral(Draft& draft, Integral integral) {
    constexpr int most_integrals = 256;
    std::vector<Integral>& integrals = draft.problem.integrals;
    const auto same = [&](const Integral& other) {
        return other.integrand == integral.integrand && other.place == integral.place && other.kept == integral.kept;
    };
    const int index = static_cast<int>(std::ranges::find_if(integrals, same) - integrals.begin());
    if (index == most_integrals) {
        throw InputError(fmt::format("A problem is limited to {} integrals.", most_integrals));
    }
    if (index == std::ssize(integrals)) {
        integrals.push_back(std::move(integral));
    }
    return Expr(Node{.op = Op::Integral, .index = index});
}

// Integrals carry the system's measure, which one over time alone must not.
Expr surplus_measure(const Draft& draft, const OpenIntegral& integral, const Place& place) {
    const VectorCalculus calculus(draft.problem);
    if (integral.over_space || integral.over.size() > 1 || *integral.over.begin() != draft.problem.time) {
        return 1;
    }
    Expr measure = 1;
    for (const Place::Fixed& fixed : place.fixed) {
        measure = measure * substitute(calculus.measure_along(fixed.coordinate), [&](const Expr& part) {
                      return part->op == Op::Coordinate ? std::optional(fixed.value) : std::nullopt;
                  });
    }
    if (draft.formulas.value(measure) == 0) {
        throw InputError("An integral over time on the axis is not supported yet. Move it a little off the axis.");
    }
    return measure;
}

// The system's measure is that of a volume. A surface across an angle lacks the length of a unit step in that angle.
Expr share_of_measure(const Problem& problem, const Place& place) {
    const VectorCalculus calculus(problem);
    if (!calculus.has_angle()) {
        return 1;
    }
    Expr on_cut = 1;
    Expr normal_square = 0;
    bool is_cut = false;
    bool may_face_angle = problem.shape != nullptr;
    for (const int index : problem.space()) {
        const Expr per_length = expand(sum(calculus.gradient(coordinate(index))));
        if (is_fixed_by(place, index)) {
            is_cut = true;
            on_cut = on_cut * per_length;
        }
        normal_square = normal_square + (normal(index) * per_length) * (normal(index) * per_length);
        may_face_angle = may_face_angle || (!is_constant(per_length, 1) && !problem.coordinates[index].periodic);
    }
    const bool follows_boundary = place.surface != Place::Surface::None && !is_cut;
    return follows_boundary && may_face_angle ? call(Op::Sqrt, {normal_square}) : on_cut;
}

bool narrows_space(const Problem& problem, const Place& place) {
    const auto in_space = [&](int index) { return index != problem.time; };
    return place.surface != Place::Surface::None ||
           std::ranges::any_of(place.fixed, in_space, &Place::Fixed::coordinate) ||
           std::ranges::any_of(coordinates_in(place.where.value_or(0)), in_space);
}

// A name must not stand for a total over the domain in one formula, and for one over a side in the next.
void refuse_moved_definition(const Draft& draft, const Expr& integral) {
    const auto holds_it = [&](const Complex& value) {
        return std::ranges::count(find_all(std::array{value.re, value.im}, Op::Integral), integral) > 0;
    };
    for (const auto& [spelling, symbol] : draft.vocabulary.symbols) {
        if (symbol.typed_value && std::ranges::any_of(symbol.typed_value->components, holds_it)) {
            throw InputError(fmt::format("Does the integral in '{}' run over the domain, or over the place given here? "
                                         "For the domain, name its coordinates, as in integral(u, x, y). For the "
                                         "place, write the integral out here.",
                                         symbol.name));
        }
    }
}

} // namespace

bool is_pointwise(const Draft& draft, const Expr& expr) {
    const std::vector<Expr> integrals = find_all({&expr, 1}, Op::Integral);
    const auto varies_alone = [&](int index) {
        return integrals.empty() || std::ranges::any_of(integrals, [&](const Expr& leaf) {
                   return runs_over(draft.problem, draft.vocabulary.integrals[leaf->index], index);
               });
    };
    return contains(expr, Op::Field) || contains(expr, Op::Normal) ||
           std::ranges::any_of(coordinates_in(expr), varies_alone);
}

Expr place_integrals(Draft& draft, const Expr& expr, const Place& place) {
    return substitute(expr, [&](const Expr& part) -> std::optional<Expr> {
        if (part->op != Op::Integral) {
            return contains(part, Op::Integral) ? std::nullopt : std::optional(part);
        }
        if (const std::optional<std::string> radius = doubtful_radius(draft.problem, draft.vocabulary)) {
            draft.note(
                fmt::format("Integrals take '{}' as a plain length. For a radius, give [domain] a system.", *radius));
        }
        const OpenIntegral& open = draft.vocabulary.integrals[part->index];
        if (open.over_space && narrows_space(draft.problem, place)) {
            refuse_moved_definition(draft, part);
        }
        const bool among_pointwise = is_pointwise(draft, expr);
        Integral integral = placed(draft, open, place, among_pointwise);
        integral.place = within_regions(draft, integral.integrand, integral.place);
        if (!integral.kept.empty()) {
            settle_extent(draft.problem, integral);
            require_supported(draft, integral, open.is_mean);
        }
        const bool runs_over_time = draft.problem.time && open.over.contains(*draft.problem.time);
        if (runs_over_time && (among_pointwise || !integral.kept.empty())) {
            draft.note("An integral over time runs over all of it, and not up to the present. For a running "
                       "total of e, add a field q with 'q_t = e'.");
        }
        const Expr share = open.over_space ? share_of_measure(draft.problem, integral.place) : 1;
        integral.integrand = share * integral.integrand;
        const Expr surplus = surplus_measure(draft, open, integral.place);
        const Expr total = add_integral(draft, integral);
        integral.integrand = share;
        return total / (open.is_mean ? add_integral(draft, integral) : surplus);
    });
}

void measure_extents(Problem& problem) {
    const auto measured = [&](const Expr& part) -> std::optional<Expr> {
        if (part->op != Op::Integral) {
            return contains(part, Op::Integral) ? std::nullopt : std::optional(part);
        }
        const Integral& integral = problem.integrals[part->index];
        if (integral.kept.empty() || !is_constant(integral.integrand, 1)) {
            return part;
        }
        const std::vector<double> weights = integration_nodes(problem, Domain(problem), integral, extent_nodes).weights;
        return std::reduce(weights.begin(), weights.end());
    };
    for (std::vector<Constraint>* constraints : {&problem.equations, &problem.conditions}) {
        for (Constraint& constraint : *constraints) {
            constraint.written = substitute(constraint.written, measured);
            constraint.residual = substitute(constraint.residual, measured);
        }
    }
}

} // namespace pinnate
