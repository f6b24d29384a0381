#include "study/design/distribution.hpp"

#include "base/scatter.hpp"
#include "base/suggestion.hpp"
#include "problem/vocabulary.hpp"

#include <pinnate/design.hpp>
#include <pinnate/files.hpp>
#include <pinnate/sweep.hpp>
#include <pinnate/units.hpp>

#include <boost/math/distributions/normal.hpp>
#include <boost/random/sobol.hpp>
#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <numeric>

namespace pinnate::design {
namespace {

constexpr std::size_t most_dimensions = 3000; // that Boost has direction numbers for

// To the nearest multiple of the largest power of ten that is no more than `coarsest`.
double rounded(double value, double coarsest) {
    const double power = std::floor(std::log10(coarsest));
    const double factor = std::pow(10, std::abs(power));
    const double result = power < 0 ? std::round(value * factor) / factor : std::round(value / factor) * factor;
    return std::isfinite(result) ? result : value;
}

// Each bit is flipped or not by a hash of the bits above it (Owen, Randomly permuted (t,m,s)-nets and (t,s)-sequences,
// 1995). That keeps the points as even as they were, and makes each one uniformly distributed.
double scrambled(std::uint32_t bits, std::uint64_t key) {
    constexpr int width = 32;
    const std::uint64_t marked = (std::uint64_t{1} << width) | bits;
    for (int place = 0; place < width; ++place) {
        bits ^= static_cast<std::uint32_t>(mixed(key, marked >> (place + 1)) & 1) << place;
    }
    return std::ldexp(bits + 0.5, -width);
}

// The parts of `text` between its commas, but for those in brackets.
std::vector<std::string_view> split_arguments(std::string_view text) {
    std::vector<std::string_view> parts;
    int depth = 0;
    std::size_t start = 0;
    for (std::size_t at = 0; at < text.size(); ++at) {
        depth += text[at] == '(' ? 1 : text[at] == ')' ? -1 : 0;
        if (text[at] == ',' && depth == 0) {
            parts.push_back(trimmed(text.substr(start, at - start)));
            start = at + 1;
        }
    }
    parts.push_back(trimmed(text.substr(start)));
    return parts;
}

void require_spread(const Distribution& spread, const Parameter& parameter) {
    if (spread.kind == Distribution::Kind::Normal) {
        if (spread.second <= 0) {
            throw InputError("The standard deviation must be above zero.");
        }
    } else if (spread.first >= spread.second) {
        throw InputError("The low end must be below the high one.");
    } else if (spread.kind == Distribution::Kind::LogUniform && spread.first <= 0) {
        throw InputError("Both ends must be above zero.");
    }
    if (parameter.logarithmic && spread.first <= 0) {
        throw InputError(fmt::format("'{}' has a log scale, so it must be above zero.", parameter.name));
    }
}

Distribution read_distribution(const Problem& problem, std::string_view text) {
    static const std::map<std::string_view, Distribution::Kind> kinds{{"uniform", Distribution::Kind::Uniform},
                                                                      {"loguniform", Distribution::Kind::LogUniform},
                                                                      {"normal", Distribution::Kind::Normal}};
    const auto malformed = [] {
        return InputError("Write NAME=normal(MEAN, STD), NAME=uniform(LOW, HIGH) or NAME=loguniform(LOW, HIGH).");
    };
    const std::size_t equals = text.find('=');
    const std::size_t open = text.find('(', equals);
    if (open == std::string_view::npos || !text.ends_with(')')) {
        throw malformed();
    }
    const auto kind = kinds.find(trimmed(text.substr(equals + 1, open - equals - 1)));
    const std::vector<std::string_view> numbers = split_arguments(text.substr(open + 1, text.size() - open - 2));
    if (kind == kinds.end() || numbers.size() != 2) {
        throw malformed();
    }
    const int index = parameter_to_vary(problem, std::string(trimmed(text.substr(0, equals))));
    const Unit unit = unit_of(problem, problem.parameters[index].name);
    const bool is_normal = kind->second == Distribution::Kind::Normal;
    const Distribution spread{index, kind->second, number_in_unit(problem, numbers[0], unit),
                              number_in_unit(problem, numbers[1], is_normal ? unit.difference() : unit)};
    if (is_normal && unit_of(problem, numbers[1]).offset != 0) {
        throw InputError("A standard deviation is a difference of temperatures, so write it in K.");
    }
    require_spread(spread, problem.parameters[spread.parameter]);
    return spread;
}

} // namespace

double Distribution::at(double share) const {
    if (kind == Kind::Normal) {
        return rounded(boost::math::quantile(boost::math::normal(first, second), share), rounding_share * second);
    }
    if (share < rounding_share || share > 1 - rounding_share) {
        return share < rounding_share ? first : second;
    }
    const double value =
        kind == Kind::Uniform ? std::lerp(first, second, share) : first * std::pow(second / first, share);
    return std::clamp(rounded(value, rounding_share * stretch_at(value)), first, second);
}

double Distribution::share_of(double value) const {
    value = std::clamp(value, first, second);
    return kind == Kind::Uniform ? (value - first) / (second - first)
                                 : std::log(value / first) / std::log(second / first);
}

double Distribution::stretch_at(double value) const {
    return kind == Kind::Uniform ? second - first : value * std::log(second / first);
}

double Distribution::deviation() const {
    if (kind != Kind::LogUniform) {
        return kind == Kind::Normal ? second : (second - first) / std::sqrt(12.0);
    }
    const double mean = (second - first) / std::log(second / first);
    return std::sqrt(std::max(mean * (std::midpoint(first, second) - mean), 0.0));
}

Distribution spread_of_range(const Problem& problem, int parameter) {
    const Parameter& each = problem.parameters[parameter];
    if (!each.function.empty()) {
        return {parameter, Distribution::Kind::Normal, 0, 1};
    }
    return {parameter, each.logarithmic ? Distribution::Kind::LogUniform : Distribution::Kind::Uniform, each.range->low,
            each.range->high};
}

Distribution read_scatter(const Problem& problem, const std::string& text) {
    try {
        return read_distribution(problem, trimmed(text));
    } catch (const InputError& error) {
        throw InputError(fmt::format("In the scatter '{}': {}", text, error.reason()));
    }
}

int parameter_to_vary(const Problem& problem, const std::string& name) {
    const std::optional<int> index = problem.vocabulary->index_of(name, Symbol::Kind::Parameter);
    if (index && !problem.parameters[*index].unknown) {
        return *index;
    }
    std::vector<std::string> names;
    for (const Parameter& each : problem.parameters) {
        if (!each.unknown) {
            names.push_back(each.name);
        }
    }
    throw InputError(fmt::format("The problem has no parameter '{}' to vary{}.{}", name,
                                 names.empty() ? "" : ", only " + listed(names, "and"), did_you_mean(name, names)));
}

std::vector<std::vector<double>> even_points(std::size_t count, std::size_t dimensions, std::uint64_t seed) {
    if (dimensions > most_dimensions) {
        throw InputError("There are too many parameters to sample evenly.");
    }
    boost::random::sobol_engine<std::uint32_t, 32> sequence(dimensions);
    std::vector points(count, std::vector<double>(dimensions));
    for (std::size_t row = 0; row < count; ++row) {
        for (std::size_t axis = 0; axis < dimensions; ++axis) {
            // Boost leaves out the origin, without which the first 2^m points are not even.
            points[row][axis] = scrambled(row == 0 ? 0 : sequence(), mixed(seed, axis));
        }
    }
    return points;
}

std::vector<double> values_at(std::span<const Distribution> distributions, std::span<const double> shares) {
    std::vector<double> values(distributions.size());
    std::ranges::transform(distributions, shares, values.begin(), &Distribution::at);
    return values;
}

} // namespace pinnate::design

namespace pinnate {

std::string default_scatter(const Parameter& parameter) {
    if (!parameter.function.empty()) {
        return "normal(0, 1)";
    }
    if (!parameter.range) {
        constexpr double usual_share = 0.05;
        return fmt::format("normal({}, {:.3g})", parameter.value,
                           parameter.value == 0 ? 1 : usual_share * std::abs(parameter.value));
    }
    return fmt::format("{}({}, {})", parameter.logarithmic ? "loguniform" : "uniform", parameter.range->low,
                       parameter.range->high);
}

SweepCases sampled_cases(const Problem& problem, std::size_t count, std::uint64_t seed) {
    if (count == 0 || count > design::most_samples) {
        throw InputError(fmt::format("A sweep takes from 1 to 100,000 samples, not {}.", count));
    }
    SweepCases cases;
    std::vector<design::Distribution> ranges;
    for (const int index : varied_parameters(problem)) {
        const Parameter& each = problem.parameters[index];
        if (!problem.source->settings.contains(each.name) && !problem.source->settings.contains(each.function)) {
            cases.parameters.push_back(each.name);
            ranges.push_back(design::spread_of_range(problem, index));
        }
    }
    if (ranges.empty()) {
        throw InputError("Samples fill the parameters' ranges, and none that is not set has one. Write, for example, "
                         "k = { value = 1, range = [0.5, 2] }.");
    }
    for (const std::vector<double>& point : design::even_points(count, ranges.size(), seed)) {
        cases.rows.push_back(design::values_at(ranges, point));
    }
    return cases;
}

} // namespace pinnate
