#include "analysis/laws.hpp"

#include "analysis/fitting.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace pinnate {
namespace {

bool is_law(const Field& each) {
    return each.argument.has_value();
}

} // namespace

bool has_laws(const Problem& problem) {
    return std::ranges::any_of(problem.fields, is_law);
}

std::optional<std::string> why_no_laws(const Problem& problem) {
    const auto law = std::ranges::find_if(problem.fields, is_law);
    if (law == problem.fields.end()) {
        return {};
    }
    const std::string lead =
        fmt::format("The law '{}' of '{}' can be found only", law->name, problem.fields[*law->argument].name);
    if (problem.observations.empty()) {
        return lead + " from [data].";
    }
    if (std::ranges::any_of(problem.fields, [](const Field& each) { return each.unknown && !is_law(each); })) {
        return lead + " beside unknown numbers and other laws, and not beside an unknown function of coordinates.";
    }
    if (std::ranges::any_of(problem.conditions,
                            [&](const Constraint& each) { return is_on_functions(problem, each); })) {
        return fmt::format("{} without a condition on it alone. Give what is known of it as a column '{}' of [data].",
                           lead, law->name);
    }
    if (problem.data_replace_conditions) {
        return lead +
               " in a problem that has all its conditions. State the missing ones, with unknown numbers if need be.";
    }
    return {};
}

} // namespace pinnate
