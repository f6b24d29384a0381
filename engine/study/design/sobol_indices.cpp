// With independent points A and B, and C as A but for coordinate i, which is B's, f has the variance V and the indices
//
//     first order  S_i = E[(f(B) - E f) (f(C) - f(A))] / V,      total  T_i = E[(f(C) - f(A))^2] / (2 V).
//
// See Saltelli and others, Variance based sensitivity analysis of model output, 2010. Their uncertainty is by the
// jackknife over consecutive blocks. Those are negatively correlated in a scrambled sequence, so it errs on the high
// side.

#include "study/design/sobol_indices.hpp"

#include "study/design/evaluator.hpp"

#include <boost/math/distributions/students_t.hpp>

#include <algorithm>
#include <cmath>
#include <numeric>

namespace pinnate::design {
namespace {

// The ratio of two sums, from their parts by block.
SobolIndex jackknifed_ratio(const std::vector<double>& above, const std::vector<double>& below) {
    constexpr double confidence = 0.95;
    const auto blocks = static_cast<double>(above.size());
    const double numerator = std::reduce(above.begin(), above.end());
    const double denominator = std::reduce(below.begin(), below.end());
    std::vector<double> without(above.size());
    std::ranges::transform(above, below, without.begin(),
                           [&](double part, double share) { return (numerator - part) / (denominator - share); });
    const double mean = std::reduce(without.begin(), without.end()) / blocks;
    double squares = 0;
    for (const double each : without) {
        squares += (each - mean) * (each - mean);
    }
    const double factor = boost::math::quantile(boost::math::students_t(blocks - 1), (1 + confidence) / 2);
    return {numerator / denominator, factor * std::sqrt(squares * (blocks - 1) / blocks)};
}

} // namespace

std::vector<std::vector<double>> paired_points(std::size_t count, std::size_t dimensions, std::uint64_t seed) {
    const std::size_t size = dimensions + 2;
    std::vector<std::vector<double>> points;
    for (const std::vector<double>& pair : even_points((count + size - 1) / size, 2 * dimensions, seed)) {
        const auto middle = pair.begin() + static_cast<std::ptrdiff_t>(dimensions);
        points.emplace_back(pair.begin(), middle);
        points.emplace_back(middle, pair.end());
        for (std::size_t axis = 0; axis < dimensions; ++axis) {
            points.emplace_back(pair.begin(), middle)[axis] = pair[dimensions + axis];
        }
    }
    points.resize(count);
    return points;
}

std::vector<Influence> sobol_indices(std::span<const double> values, std::size_t dimensions) {
    constexpr double rounding = 1e-12; // of the mean: a smaller deviation is no variation
    const std::size_t size = dimensions + 2;
    std::vector<std::span<const double>> groups;
    double sum = 0;
    for (std::size_t start = 0; start + size <= values.size(); start += size) {
        const std::span group = values.subspan(start, size);
        if (std::ranges::all_of(group, [](double value) { return std::isfinite(value); })) {
            groups.push_back(group);
            sum += (group[0] + group[1]) / 2;
        }
    }
    std::vector<Influence> found(dimensions, {no_value, {no_value, no_value}, {no_value, no_value}});
    if (groups.size() < fewest_groups) {
        return found;
    }
    const double mean = sum / static_cast<double>(groups.size());
    std::vector<double> variance(fewest_groups);
    Columns first(dimensions, variance);
    Columns total = first;
    for (std::size_t index = 0; index < groups.size(); ++index) {
        const std::size_t block = index * fewest_groups / groups.size();
        const double a = groups[index][0] - mean;
        const double b = groups[index][1] - mean;
        variance[block] += (a * a + b * b) / 2;
        for (std::size_t axis = 0; axis < dimensions; ++axis) {
            const double change = groups[index][2 + axis] - groups[index][0];
            first[axis][block] += b * change;
            total[axis][block] += change * change / 2;
        }
    }
    const double deviation =
        std::sqrt(std::reduce(variance.begin(), variance.end()) / static_cast<double>(groups.size()));
    for (std::size_t axis = 0; axis < dimensions && deviation > rounding * std::abs(mean); ++axis) {
        found[axis].first_order = jackknifed_ratio(first[axis], variance);
        found[axis].total = jackknifed_ratio(total[axis], variance);
    }
    return found;
}

} // namespace pinnate::design
