#include "methods/inverse/numbers.hpp"

#include "analysis/fitting.hpp"
#include "analysis/singular/point_loads.hpp"
#include "analysis/weak/by_parts.hpp"
#include "expression/calculus.hpp"
#include "expression/tape.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>

namespace pinnate::inverse {
namespace {

constexpr int decades = 14; // either way
constexpr int steps_per_decade = 4;

double size_or_one(double value) {
    return value != 0 ? std::abs(value) : 1;
}

TrainableWeights trainable_of(const Model& model, std::span<const int> numbers) {
    std::vector<FreeNumber> free;
    for (const int index : numbers) {
        free.push_back({index, size_or_one(model.parameters[index])});
    }
    return TrainableWeights(model, 1, std::move(free));
}

// Nearest to the guess first. The guess's sign is believed.
std::vector<double> candidates_for(const Parameter& number) {
    std::vector<double> values{number.value};
    for (int step = 0; step <= decades * steps_per_decade; ++step) {
        for (const double power : {step, -step}) {
            const double factor = std::pow(10, power / steps_per_decade);
            if (number.value == 0) {
                values.insert(values.end(), {factor, -factor});
            } else {
                values.push_back(number.value * factor);
            }
        }
    }
    std::erase_if(values, [&](double value) {
        return number.range && (value < number.range->low || value > number.range->high);
    });
    return values;
}

std::vector<Expr> unknowns_in(const Problem& problem, const Expr& formula) {
    std::vector<Expr> leaves = find_all({&formula, 1}, Op::Parameter);
    std::erase_if(leaves, [&](const Expr& leaf) { return !problem.parameters[leaf->index].unknown; });
    return leaves;
}

// The residual with each comparison of coordinates that has one answer at the term's place, as within a material,
// replaced by that answer.
Expr as_at_its_place(const Problem& problem, const TermRecipe& term, const Expr& residual) {
    return substitute(residual, [&](const Expr& part) -> std::optional<Expr> {
        if ((part->op != Op::Less && part->op != Op::LessEqual) || term.dimensions < term.box.size() ||
            contains(part, Op::Field) || contains(part, Op::Integral) || contains(part, Op::Input) ||
            !unknowns_in(problem, part).empty()) {
            return {};
        }
        Random random(1);
        const auto [low, high] = std::ranges::minmax(
            evaluate({&part, 1}, term.sample(256, random, term.box).front(), term.parameters).front());
        return low == high ? std::optional<Expr>(low) : std::nullopt;
    });
}

} // namespace

std::vector<double> scan_magnitudes(const Problem& problem, const Model& model, const Terms& terms,
                                    std::span<const int> numbers) {
    const TrainableWeights trainable = trainable_of(model, numbers);
    Objective objective(model, trainable, terms);
    std::vector<double> free = trainable.read(model);
    std::vector<double> values = model.parameters;
    for (std::size_t sweep = 0; sweep < std::min<std::size_t>(numbers.size(), 3); ++sweep) {
        for (std::size_t index = 0; index < numbers.size(); ++index) {
            const FreeNumber& number = trainable.numbers()[index];
            double& entry = free[trainable.weight_count() + index];
            const std::vector<double> candidates = candidates_for(problem.parameters[number.parameter]);
            std::vector<double> losses;
            for (const double candidate : candidates) {
                entry = number.free_at(candidate);
                losses.push_back(std::fmin(objective.value(free), std::numeric_limits<double>::max()));
            }
            // A number that hardly matters stays near its guess.
            constexpr double as_low = 1.02;
            const double enough = as_low * std::ranges::min(losses);
            const auto chosen = std::ranges::find_if(losses, [&](double loss) { return loss <= enough; });
            values[number.parameter] = candidates[chosen - losses.begin()];
            entry = number.free_at(values[number.parameter]);
        }
    }
    return values;
}

std::vector<double> natural_sizes(const Model& model, const Terms& terms, std::span<const int> numbers) {
    const TrainableWeights trainable = trainable_of(model, numbers);
    Objective objective(model, trainable, terms);
    const std::vector<double> free = trainable.read(model);
    Matrix jacobian(objective.rows(), free.size());
    objective.jacobian(free, jacobian);
    std::vector<double> sizes;
    for (std::size_t column = trainable.weight_count(); const FreeNumber& number : trainable.numbers()) {
        const double size =
            number.slope_at(free[column]) / std::sqrt(dot(jacobian.column(column), jacobian.column(column)));
        sizes.push_back(std::isnormal(size) ? size : number.scale);
        ++column;
    }
    return sizes;
}

void prevent_collapse(Loss& loss, const Problem& problem, std::span<const int> numbers,
                      std::span<const double> natural) {
    for (TermRecipe& term : loss.terms) {
        for (Expr& residual : term.residuals) {
            std::vector<Expr> squares;
            const Expr local = as_at_its_place(problem, term, residual);
            const Expr rest = substitute(local, [&](const Expr& part) -> std::optional<Expr> {
                if (part->op != Op::Parameter || !problem.parameters[part->index].unknown) {
                    return {};
                }
                if (const auto found = std::ranges::find(numbers, part->index); found != numbers.end()) {
                    const Expr scaled = part / natural[found - numbers.begin()];
                    squares.push_back(scaled * scaled);
                }
                return Expr(0);
            });
            const Expr size = call(Op::Sqrt, {sum(squares)});
            if (const double present = value_of(size, term.parameters); is_constant(rest, 0) && present > 0) {
                residual = residual * (present / size);
            }
        }
    }
}

bool is_divisor(const Problem& problem, int number) {
    const auto zeroed = [leaf = parameter(number)](const Expr& part) {
        return part == leaf ? std::optional<Expr>(0) : std::nullopt;
    };
    // The closed form at a point load divides by the derivatives' coefficients.
    const std::vector<Expr> residuals = residuals_of(problem);
    for (const Expr& leaf : point_loads(problem).empty() ? std::vector<Expr>() : find_all(residuals, Op::Field)) {
        for (const Constraint& equation : problem.equations) {
            const Expr slope = partial(equation.residual, leaf);
            if (!leaf->derivative.empty() && !is_constant(slope, 0) && is_constant(substitute(slope, zeroed), 0)) {
                return true;
            }
        }
    }
    return std::ranges::any_of(find_all(residuals, Op::Divide), [&](const Expr& quotient) {
        return is_constant(substitute(quotient->operands[1], zeroed), 0);
    });
}

bool moves_by_factors(const Problem& problem, int number) {
    const auto order_in = [number](const Constraint& each) {
        return order_of(partial(each.residual, parameter(number)));
    };
    const auto multiplies_field = [&](const Constraint& each) { return order_in(each) >= 0; };
    return std::ranges::any_of(problem.conditions, multiplies_field) ||
           std::ranges::any_of(problem.equations, [&](const Constraint& each) {
               return order_in(each) == 2 || (multiplies_field(each) && is_divisor(problem, number));
           });
}

bool is_plain_coefficient(const Problem& problem, int number) {
    return std::ranges::all_of(problem.equations, [leaf = parameter(number)](const Constraint& each) {
        return is_constant(partial(partial(each.residual, leaf), leaf), 0);
    });
}

bool cannot_change_sign(const Problem& problem, int number) {
    return problem.time && moves_by_factors(problem, number) &&
           (is_plain_coefficient(problem, number) || is_divisor(problem, number));
}

// Multiples of the golden ratio's roots fill a box evenly, however soon they are cut short.
std::vector<double> start_across_ranges(const Problem& problem, std::vector<double> values, int start) {
    for (double root = 1; const int index : unknown_numbers(problem)) {
        if (const Parameter& number = problem.parameters[index]; number.range) {
            const auto [low, high] = *number.range;
            const double share = std::fmod(start * std::pow(std::numbers::phi, 1 / root++), 1);
            const bool by_decades = low > 0 && (number.logarithmic || high > 100 * low);
            values[index] = by_decades ? low * std::pow(high / low, share) : std::lerp(low, high, share);
        }
    }
    return values;
}

double distance_from_guesses(const Problem& problem, std::span<const double> values) {
    double total = 0;
    for (const int index : unknown_numbers(problem)) {
        const double value = values[index];
        const double guess = problem.parameters[index].value;
        total += value == guess ? 0 : std::abs(value - guess) / (std::abs(value) + std::abs(guess));
    }
    return total;
}

double number_after(const Parameter& number, double value, double change, bool by_factors) {
    constexpr double longest_factor = 10;
    const double moved =
        by_factors ? value * std::clamp(std::exp(change / value), 1 / longest_factor, longest_factor) : value + change;
    return number.range ? std::clamp(moved, number.range->low, number.range->high) : moved;
}

bool tells_of_unknowns(const Problem& problem, const TermRecipe& term, const Expr& residual) {
    const Expr local = as_at_its_place(problem, term, residual);
    const std::vector<Expr> unknowns = unknowns_in(problem, local);
    if (unknowns.size() != 1) {
        return !unknowns.empty();
    }
    const auto zeroed = [&](const Expr& part) {
        return part == unknowns.front() ? std::optional<Expr>(0) : std::nullopt;
    };
    return !is_constant(substitute(local, zeroed), 0);
}

} // namespace pinnate::inverse
