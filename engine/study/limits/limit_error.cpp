#include "study/limits/limit_error.hpp"

#include "analysis/limits.hpp"
#include "analysis/measuring/quantities.hpp"
#include "analysis/scales/scaling.hpp"
#include "base/infinity.hpp"
#include "study/withdrawal.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <numeric>

namespace pinnate {
namespace {

constexpr std::size_t points_per_window = 2048;
constexpr double window_ratio = 4;
// A field that varies by less than this share of its automatic scale, or by the next of its level, counts as constant.
constexpr double least_variation_share = 1e-9;
constexpr double level_rounding = 1e-12;
// Of an unknown's standard deviation: a shift that does not matter.
constexpr double slight_deviation_share = 0.1;
// What a quantity that is zero is measured against, as a share of its sensitivity.
constexpr double zero_quantity_share = 1e-2;

// From the nearest to the whole box.
std::vector<Box> windows_of(const Problem& problem, const Box& box) {
    std::vector<Box> windows{box};
    const std::optional<int> index = limit_parameter(problem, Parameter::Limit::Infinite);
    if (!index) {
        return windows;
    }
    const double reach = problem.parameters[*index].value;
    const double start = finite_end(problem);
    const double landmark = farthest_landmark(problem);
    double width = landmark > 0 ? 2 * landmark - start : reach / window_ratio;
    while (start + 2 * width <= reach) {
        for (Interval& range : *windows.insert(windows.end() - 1, box)) {
            range = {range.low == -reach ? -start - width : range.low,
                     range.high == reach ? start + width : range.high};
        }
        width *= window_ratio;
    }
    return windows;
}

double root_mean_square(std::span<const double> values, std::span<const double> from) {
    const auto square_of_gap = [](double a, double b) { return (a - b) * (a - b); };
    return std::sqrt(std::inner_product(values.begin(), values.end(), from.begin(), 0.0, std::plus(), square_of_gap) /
                     static_cast<double>(values.size()));
}

double worse_of(double worst, double excess) {
    return std::isnan(excess) ? infinity : std::max(worst, excess);
}

struct QuantityValues {
    std::vector<double> values;
    std::vector<double> allowed;
};

QuantityValues quantities_of(const LimitAnswer& answer, double tolerance) {
    const Problem& problem = answer.problem;
    QuantityValues found;
    if (problem.quantities.empty()) {
        return found;
    }
    const Domain domain(problem);
    const std::vector<Box> detail = detail_of_data(problem, domain);
    const std::vector<double> variations = variations_of(problem, domain, *answer.solution);
    const Subject subject{domain, *answer.solution, answer.parameters, detail, variations};
    for (const Quantity& quantity : problem.quantities) {
        const Measurement own = measure(quantity, problem, subject, tolerance);
        const double size = size_of(quantity, own, subject, nullptr);
        const double if_zero = zero_quantity_share * own.sensitivity;
        found.values.push_back(own.value);
        found.allowed.push_back(tolerance_of(quantity, tolerance) * (size < tolerance * if_zero ? if_zero : size));
    }
    return found;
}

} // namespace

double distance_nearby(const Problem& problem, const Solution& own, const Solution& other) {
    const Domain domain(problem);
    std::vector<double> variations;
    for (const FieldScale& scale : estimate_field_scales(problem, domain)) {
        variations.push_back(least_variation_share * scale.spread);
    }
    Random random(1);
    double worst = 0;
    for (const Box& window : windows_of(problem, domain.box())) {
        const Points points = domain.sample(Place{}, points_per_window, random, window);
        Columns values = points.size() > 0 ? field_values(problem, own, points) : Columns();
        Columns others = points.size() > 0 ? field_values(problem, other, points) : Columns();
        for (int field = 0; field < std::ssize(values); ++field) {
            const std::vector<bool> inside = in_region(problem, field, points);
            level_outside(inside, points.weights, values[field]);
            level_outside(inside, points.weights, others[field]);
            const double mean =
                std::reduce(values[field].begin(), values[field].end()) / static_cast<double>(points.size());
            const double varies = root_mean_square(values[field], std::vector(points.size(), mean));
            variations[field] =
                std::max(variations[field], varies < level_rounding * std::abs(mean) ? std::abs(mean) : varies);
            worst = worse_of(worst, root_mean_square(values[field], others[field]) / variations[field]);
        }
    }
    return worst;
}

LimitShift shift_between(const LimitAnswer& own, const LimitAnswer& other, double tolerance) {
    if (!own.solution || !other.solution) {
        return {.excess = infinity};
    }
    const QuantityValues measured = quantities_of(own, tolerance);
    LimitShift shift{.fields = distance_nearby(own.problem, *own.solution, *other.solution),
                     .quantities = quantities_of(other, tolerance).values,
                     .allowed = measured.allowed};
    for (std::size_t index = 0; const UnknownResult& unknown : own.unknowns) {
        const double allowed =
            std::max(tolerance * std::abs(unknown.value), slight_deviation_share * unknown.deviation.value_or(0));
        shift.unknowns_excess =
            worse_of(shift.unknowns_excess, std::abs(unknown.value - other.unknowns[index++].value) / allowed);
    }
    shift.excess = worse_of(shift.unknowns_excess, shift.fields / tolerance);
    for (std::size_t index = 0; double& change : shift.quantities) {
        change = std::abs(change - measured.values[index]);
        shift.excess = worse_of(shift.excess, change == 0 ? 0 : change / shift.allowed[index]);
        ++index;
    }
    return shift;
}

void add_limit_error(Run& run, const LimitShift& shift, double factor, const std::string& cause) {
    Assessment& assessment = run.assessment;
    if (!(factor * shift.unknowns_excess <= 1)) {
        return leave_unchecked(run, cause + " may change the unknowns by more than the tolerance.");
    }
    const double added = factor * shift.fields;
    bool is_within = assessment.error.value_or(0) + added <= run.options.tolerance;
    for (std::optional<double>* error : {&assessment.error, &assessment.plain_error}) {
        *error = *error ? std::optional(**error + added) : std::nullopt;
    }
    for (std::size_t index = 0; QuantityResult & quantity : assessment.quantities) {
        const double allowed = shift.allowed[index];
        const double moved = factor * shift.quantities[index++];
        if (quantity.error) {
            *quantity.error += moved;
            // The check may have had a larger size in mind, for a quantity that is zero.
            quantity.verified =
                quantity.verified && (*quantity.error <= allowed || moved <= zero_quantity_share * allowed);
            is_within = is_within && quantity.verified;
        }
    }
    assessment.reason += fmt::format(" {} adds {:.2g} to the error.", cause, added);
    if (!is_within) {
        assessment.verdict = assessment.verdict == Verdict::Verified ? Verdict::Inaccurate : assessment.verdict;
        assessment.verified_part.reset();
    }
}

} // namespace pinnate
