#include "language/trial_sizes.hpp"

#include "analysis/limits.hpp"
#include "analysis/sizes.hpp"
#include "problem/entry.hpp"

#include <algorithm>

namespace pinnate {

bool finds_sizes(const Problem& problem) {
    return !unknown_sizes(problem).empty() || limit_parameter(problem, Parameter::Limit::Infinite);
}

Problem with_sizes(const Problem& problem, std::span<const double> values) {
    std::map<std::string, double> settings;
    for (const int index : unknown_sizes(problem)) {
        settings[problem.parameters[index].name] = values[index];
    }
    if (const std::optional<int> reach = limit_parameter(problem, Parameter::Limit::Infinite)) {
        settings[problem.parameters[*reach].name] = values[*reach];
    }
    if (settings.empty()) {
        return problem;
    }
    Problem resized = with_parameters(problem, settings);
    const auto rows = [](const Observations& series) { return series.values.size(); };
    if (!std::ranges::equal(resized.observations, problem.observations, {}, rows, rows)) {
        throw InputError("With these sizes, sensors that move with them cross a bound of the domain.");
    }
    resized.source = problem.source;
    return resized;
}

bool has_moving_sensors(const Problem& problem) {
    const Entry file = parse_toml(problem.source);
    const Entry* data = file.find("data");
    if (data != nullptr && data->find("sensors") != nullptr) {
        return true;
    }
    return data != nullptr && std::ranges::any_of(data->section("columns"), [&](const Entry& column) {
               const Entry* scale = column.kind == Entry::Kind::Table ? column.find("scale") : nullptr;
               return scale != nullptr && scale->kind == Entry::Kind::Text &&
                      holds_unknown(problem, std::array{parse_formula(problem, scale->text().text)});
           });
}

} // namespace pinnate
