// The delta method: with d_i the change in a quantity when unknown i moves by its standard deviation, and R the
// unknowns' correlations, the quantity's variance is d' R d. An unknown function adds its relative deviation times the
// quantity, which is only a rough guide.
#include "study/fit/quantity_deviations.hpp"

#include "analysis/fitting.hpp"
#include "analysis/measuring/quantities.hpp"
#include "classical/reference.hpp"
#include "expression/calculus.hpp"

#include <algorithm>
#include <cmath>

namespace pinnate {
namespace {

bool reads_fields(const Quantity& quantity) {
    return contains(quantity.expr, Op::Field) || contains(quantity.expr, Op::Integral);
}

// NaN for one that needs a solution, if there is none.
std::vector<double> classical_values(const Problem& problem, const Solution* solution, const Solution& stand_in,
                                     std::span<const Box> detail, double tolerance) {
    const Domain domain(problem);
    const std::vector<double> parameters = problem.parameter_values();
    const Subject subject{domain, solution != nullptr ? *solution : stand_in, parameters, detail};
    std::vector<double> values;
    values.reserve(problem.quantities.size());
    for (const Quantity& quantity : problem.quantities) {
        values.push_back(solution == nullptr && reads_fields(quantity)
                             ? std::numeric_limits<double>::quiet_NaN()
                             : measure(quantity, problem, subject, tolerance).value);
    }
    return values;
}

// By unknown number, then by quantity.
Columns changes_by_deviation(const Problem& fitted, const Problem& forward, const Solution* reference, double seconds,
                             const std::stop_token& stop, const Run& run) {
    const std::vector<int> numbers = unknown_numbers(fitted);
    const bool solves = reference != nullptr && std::ranges::any_of(forward.quantities, reads_fields);
    const double tolerance = run.options.tolerance;
    Columns changes;
    for (std::size_t index = 0; index < numbers.size(); ++index) {
        // An undetermined number matters only to what depends on it.
        const std::optional<double> deviation = run.unknowns[index].deviation;
        Problem moved = forward;
        moved.parameters[numbers[index]].value += deviation.value_or(0);
        const Reference solved =
            solves && deviation
                ? solve_classically(moved, tolerance / 10, seconds / static_cast<double>(numbers.size()), stop)
                : Reference();
        std::vector<double>& change =
            changes.emplace_back(classical_values(moved, solved.solution.get(), *run.model, solved.boxes, tolerance));
        const std::vector<double> base = classical_values(forward, reference, *run.model, solved.boxes, tolerance);
        for (std::size_t k = 0; k < change.size(); ++k) {
            const bool named = !is_constant(partial(forward.quantities[k].expr, parameter(numbers[index])), 0);
            change[k] = !deviation && named ? std::numeric_limits<double>::quiet_NaN() : change[k] - base[k];
        }
    }
    return changes;
}

} // namespace

std::vector<double> quantity_deviations(const Problem& fitted, const Problem& forward, const Solution* reference,
                                        double seconds, const std::stop_token& stop, const Run& run) {
    const std::vector<QuantityResult>& results = run.assessment.quantities;
    std::vector<double> deviations;
    if (results.empty()) {
        return deviations;
    }
    const Columns changes = changes_by_deviation(fitted, forward, reference, seconds, stop, run);
    for (std::size_t k = 0; k < results.size(); ++k) {
        double variance = 0;
        for (std::size_t i = 0; i < changes.size(); ++i) {
            for (std::size_t j = 0; j < changes.size(); ++j) {
                const double product = changes[i][k] * changes[j][k];
                const double correlation = i < run.fit.correlations.size() ? run.fit.correlations[i][j] : 1;
                variance += product == 0 ? 0 : product * correlation;
            }
        }
        for (const FunctionResult& function : run.fit.functions) {
            variance += reads_fields(fitted.quantities[k]) ? std::pow(function.deviation * results[k].value, 2) : 0;
        }
        deviations.push_back(std::sqrt(std::max(variance, 0.0)));
    }
    return deviations;
}

void allow_for_noise(std::span<const double> deviations, std::vector<QuantityResult>& results) {
    constexpr double deviations_in_error = 3;
    for (std::size_t k = 0; k < results.size(); ++k) {
        QuantityResult& result = results[k];
        const bool is_known = k < deviations.size() && std::isfinite(deviations[k]);
        result.deviation = is_known ? std::optional(deviations[k]) : std::nullopt;
        result.error = result.error && result.deviation
                           ? std::optional(*result.error + deviations_in_error * *result.deviation)
                           : std::nullopt;
        result.verified = result.verified && result.error;
    }
}

} // namespace pinnate
