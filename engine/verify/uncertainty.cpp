#include "verify/uncertainty.hpp"

#include "compute/dense.hpp"

#include <Eigen/Cholesky>

#include <algorithm>
#include <cmath>

namespace pinnate {
namespace {

// By how much the other numbers may widen one's deviation. Beyond that, what tells them apart may be the solver's
// error.
constexpr double most_inflation = 1000;
// Above this, a number's doubt comes mostly from the others.
constexpr double shared_inflation = 3;

std::vector<std::vector<std::size_t>> group(std::vector<std::size_t> loose, const Columns& correlations,
                                            const Eigen::VectorXd& inflations) {
    const auto joined = [&](std::size_t a, std::size_t b) {
        return std::min(inflations[a], inflations[b]) > shared_inflation && std::abs(correlations[a][b]) > 0.3;
    };
    std::vector<std::vector<std::size_t>> groups;
    while (!loose.empty()) {
        std::vector<std::size_t>& members = groups.emplace_back(1, loose.front());
        loose.erase(loose.begin());
        for (std::size_t next = 0; next < members.size(); ++next) {
            const auto found =
                std::ranges::stable_partition(loose, [&](std::size_t other) { return !joined(members[next], other); });
            members.insert(members.end(), found.begin(), found.end());
            loose.erase(found.begin(), found.end());
        }
    }
    return groups;
}

} // namespace

Uncertainty uncertainty_of(std::span<const Evidence::Number> numbers, std::span<const double> misses) {
    const std::size_t count = numbers.size();
    std::vector<double> norms;
    for (const Evidence::Number& number : numbers) {
        const double norm = std::sqrt(dot(number.effect, number.effect));
        norms.push_back(std::isnormal(norm) ? norm : 0);
    }
    // Of the effects scaled to length 1, with just enough on the diagonal to invert it by.
    Eigen::MatrixXd information = (1 + 1e-12) * Eigen::MatrixXd::Identity(count, count);
    Eigen::VectorXd downhill = Eigen::VectorXd::Zero(count);
    for (std::size_t i = 0; i < count; ++i) {
        for (std::size_t j = 0; j < i && norms[i] > 0; ++j) {
            information(i, j) = norms[j] > 0 ? dot(numbers[i].effect, numbers[j].effect) / norms[i] / norms[j] : 0;
        }
        downhill[i] = misses.empty() || norms[i] == 0 ? 0 : -dot(numbers[i].effect, misses) / norms[i];
    }
    const Eigen::MatrixXd covariance = information.llt().solve(Eigen::MatrixXd::Identity(count, count));
    const Eigen::VectorXd inflations = covariance.diagonal().cwiseSqrt();

    Uncertainty found;
    std::vector<std::size_t> loose;
    for (std::size_t i = 0; i < count; ++i) {
        const double deviation = inflations[i] / norms[i];
        const bool determined = inflations[i] < most_inflation && deviation < numbers[i].size / 2;
        found.deviations.push_back(determined ? std::optional(deviation) : std::nullopt);
        found.steps.push_back(determined ? covariance.row(i).dot(downhill) / norms[i] : 0);
        std::vector<double>& row = found.correlations.emplace_back();
        for (std::size_t j = 0; j < count; ++j) {
            row.push_back(i == j ? 1 : covariance(i, j) / inflations[i] / inflations[j]);
        }
        if (!determined) {
            loose.push_back(i);
        }
    }
    found.undetermined = group(std::move(loose), found.correlations, inflations);
    return found;
}

} // namespace pinnate
