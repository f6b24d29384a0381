#include "verify/fits/size_doubts.hpp"

#include "analysis/sizes.hpp"
#include "compute/vectors.hpp"
#include "problem/units/named_units.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

// Linearised least squares is too sure of a size in two ways. A size with no effect still gets a slope, from the
// change of mesh. And an effect often dies away, as a far wall's or a small hole's does, so that the data give a bound
// and no value: the profile of the sum of squares (Bates and Watts, Nonlinear Regression Analysis, 1988, chapter 6)
// then levels off where the linear model has it rise.
namespace pinnate {
namespace {

// The error of the slopes may be at most this share of what tells a number from the others.
constexpr double most_slope_error = 0.5;
// The profile is probed this many deviations away, or as few as the next, and must show three for each five.
constexpr double farthest_probe = 5;
constexpr double nearest_probe = 2;
constexpr double least_profile_share = 0.6;
constexpr double probe_retreat = 0.7;

double clamped_to_range(const Parameter& number, double value) {
    return number.range ? std::clamp(value, number.range->low, number.range->high) : value;
}

// The sum of squares after a Gauss-Newton step in these numbers.
double least_squares_left(std::span<const Evidence::Number> numbers, std::vector<double> misses) {
    const std::vector<double> steps = numbers.empty() ? std::vector<double>() : uncertainty_of(numbers, misses).steps;
    for (std::size_t index = 0; index < steps.size(); ++index) {
        add_scaled(misses, steps[index], numbers[index].effect);
    }
    return dot(misses, misses);
}

class SizeDoubter {
public:
    SizeDoubter(const Problem& problem, const Minimum& found, const SolveErrors& errors, const MissesAt& misses_at,
                Uncertainty linear)
        : m_problem(problem), m_found(found), m_errors(errors), m_misses_at(misses_at), m_linear(std::move(linear)),
          m_numbers(unknown_numbers(problem)), m_sizes(unknown_sizes(problem)) {}

    // By which an error of the solves, were all of it to look like a number's effect, widens that one's deviation.
    [[nodiscard]] double widening() const { return std::hypot(1, m_found.signal * m_errors.solution); }

    [[nodiscard]] bool is_determined(std::size_t index) const {
        if (rests_on_slope_errors(index)) {
            return false;
        }
        if (std::ranges::count(m_sizes, m_numbers[index]) == 0) {
            return true;
        }
        const double change_within_tolerance = *m_linear.deviations[index] * m_found.signal * m_errors.tolerance;
        return change_within_tolerance < m_found.numbers[index].size / 2 && profile_rises(index, -1) &&
               profile_rises(index, 1);
    }

private:
    // The change in the numbers, for one deviation of this one, that the data object to least.
    [[nodiscard]] double companion(std::size_t index, std::size_t other) const {
        return m_linear.correlations[index][other] * m_linear.deviations[other].value_or(0);
    }

    [[nodiscard]] bool rests_on_slope_errors(std::size_t index) const {
        double error = 0; // in the effect of that change, whose length is 1
        for (std::size_t other = 0; other < m_numbers.size(); ++other) {
            error = std::hypot(error, companion(index, other) * m_errors.slopes[other]);
        }
        return !(error < most_slope_error);
    }

    [[nodiscard]] std::vector<double> values_along_profile(std::size_t index, double deviations) const {
        constexpr double longest_move = 0.8; // of another number's size, which so keeps its sign
        std::vector<double> values = m_found.values;
        for (std::size_t other = 0; other < m_numbers.size(); ++other) {
            const double longest = other == index ? INFINITY : longest_move * m_found.numbers[other].size;
            const double move = m_linear.steps[other] + deviations * companion(index, other);
            double& value = values[m_numbers[other]];
            value =
                clamped_to_range(m_problem.parameters[m_numbers[other]], value + std::clamp(move, -longest, longest));
        }
        return values;
    }

    // True too where the range ends too soon to tell. Where the shapes that there are end first, as a hole's do at no
    // radius, it must have risen by then.
    [[nodiscard]] bool profile_rises(std::size_t index, double side) const {
        const int number = m_numbers[index];
        const double deviation = *m_linear.deviations[index];
        const double centre = m_found.values[number] + m_linear.steps[index];
        double distance = side * (values_along_profile(index, side * farthest_probe * widening())[number] - centre);
        std::vector<Evidence::Number> others = m_found.numbers;
        others.erase(others.begin() + static_cast<std::ptrdiff_t>(index));
        const double nearest = nearest_probe * widening() * deviation;
        if (distance <= std::max(nearest, m_found.numbers[index].nudge)) { // the slopes have looked as far as a nudge
            return true;
        }
        const double least_rise = std::pow(least_profile_share * distance / deviation, 2);
        while (distance > nearest) {
            if (const auto misses = m_misses_at(values_along_profile(index, side * distance / deviation))) {
                const double rise =
                    least_squares_left(others, *misses) - least_squares_left(m_found.numbers, m_found.misses);
                return rise > least_rise;
            }
            distance *= probe_retreat;
        }
        return false;
    }

    const Problem& m_problem;
    const Minimum& m_found;
    const SolveErrors& m_errors;
    const MissesAt& m_misses_at;
    Uncertainty m_linear;
    std::vector<int> m_numbers;
    std::vector<int> m_sizes;
};

// By series and row.
using StrayRows = std::vector<std::pair<std::size_t, std::size_t>>;

void keep_strays(const Problem& resized, double tolerance, StrayRows& rows) {
    const Domain domain(resized);
    const std::vector<int> space = resized.space();
    std::erase_if(rows, [&](const auto& row) {
        return share_outside(domain, space, resized.observations[row.first].points.at(row.second)) <= tolerance;
    });
}

} // namespace

void allow_for_sizes(const Problem& problem, const Minimum& found, const SolveErrors& errors, const MissesAt& misses_at,
                     Uncertainty& uncertainty) {
    constexpr double inseparable = 0.99; // a correlation
    const SizeDoubter doubter(problem, found, errors, misses_at, uncertainty);
    for (std::size_t index = 0; index < found.numbers.size(); ++index) {
        std::optional<double>& deviation = uncertainty.deviations[index];
        if (!deviation) {
            continue;
        }
        if (doubter.is_determined(index)) {
            *deviation *= doubter.widening();
            continue;
        }
        deviation.reset();
        uncertainty.steps[index] = 0;
        const auto group = std::ranges::find_if(uncertainty.undetermined, [&](const std::vector<std::size_t>& each) {
            return std::abs(uncertainty.correlations[index][each.front()]) > inseparable;
        });
        (group != uncertainty.undetermined.end() ? *group : uncertainty.undetermined.emplace_back()).push_back(index);
    }
}

std::optional<Objection> object_to_strays(const Problem& problem, const Resizing& resized, const Minimum& found,
                                          const Uncertainty& uncertainty, double tolerance) {
    constexpr double explained_deviations = 3;
    StrayRows rows;
    for (std::size_t series = 0; series < problem.observations.size(); ++series) {
        for (std::size_t row = 0; row < problem.observations[series].values.size(); ++row) {
            rows.emplace_back(series, row);
        }
    }
    const Problem own = resized(problem, found.values);
    keep_strays(own, tolerance, rows);
    const std::vector<int> numbers = unknown_numbers(problem);
    for (std::size_t index = 0; index < numbers.size() && !rows.empty(); ++index) {
        for (const double side : {-explained_deviations, explained_deviations}) {
            std::vector<double> values = found.values;
            double& value = values[numbers[index]];
            value = clamped_to_range(problem.parameters[numbers[index]],
                                     value + side * uncertainty.deviations[index].value_or(0));
            try {
                keep_strays(resized(problem, values), tolerance, rows);
            } catch (const InputError&) { // NOLINT(bugprone-empty-catch): what is no shape explains nothing
            }
        }
    }
    if (rows.empty()) {
        return {};
    }
    std::vector<std::string> position;
    for (const double value : own.observations[rows.front().first].points.at(rows.front().second)) {
        const int index = static_cast<int>(position.size());
        position.push_back(problem.coordinates[index].name + " = " + position_text(problem, index, value, 6));
    }
    return Objection{Verdict::Inaccurate,
                     fmt::format("Observations lie outside the shape that was found: {} in all, the first at {}. "
                                 "Remove any that are not of the part, or try other guesses.",
                                 rows.size(), fmt::join(position, ", "))};
}

} // namespace pinnate
