#include "problem_argument.hpp"

#include "whole_number.hpp"

#include <pinnate/files.hpp>
#include <pinnate/problem.hpp>
#include <pinnate/sweep.hpp>

#include <fmt/core.h>

#include <algorithm>

namespace pinnate::cli {
namespace {

using Settings = std::map<std::string, double>;

double formula_value(const Problem& problem, const Settings& earlier, const std::string& name, std::string_view text) {
    try {
        return number_in_unit(problem, text, unit_of(problem, name), earlier);
    } catch (const InputError& error) {
        throw InputError(fmt::format("--set {}={}: {}", name, text, error.reason()));
    }
}

} // namespace

std::string contents_of(const Problem& problem) {
    std::string all = problem.source->text;
    for (const auto& [name, text] : problem.source->files) {
        all.append(1, '\0').append(text);
    }
    for (const auto& [name, value] : problem.source->settings) {
        all += fmt::format("\n{}={}", name, value);
    }
    return all;
}

Variation read_variation(const Problem& problem, std::string_view text) {
    const std::size_t equals = text.find('=');
    const std::size_t first = text.find(':');
    const std::size_t last = text.rfind(':');
    try {
        if (equals > first || std::ranges::count(text, ':') != 2) {
            throw InputError("Expected NAME=LOW:HIGH:COUNT, as in nu=0.01:0.1:20.");
        }
        const std::string name(trimmed(text.substr(0, equals)));
        const Unit unit = unit_of(problem, name);
        Variation variation{name, number_in_unit(problem, trimmed(text.substr(equals + 1, first - equals - 1)), unit),
                            number_in_unit(problem, trimmed(text.substr(first + 1, last - first - 1)), unit)};
        const std::optional<std::size_t> count = whole_number<std::size_t>(trimmed(text.substr(last + 1)));
        if (!count) {
            throw InputError("COUNT, which comes last, must be a whole number of values.");
        }
        variation.count = *count;
        return variation;
    } catch (const InputError& error) {
        throw InputError(fmt::format("--vary {}: {}", text, error.reason()));
    }
}

Problem open_problem(const ProblemArgument& argument) {
    const std::filesystem::path path = find_problem(argument.name_or_file);
    std::optional<Problem> as_written; // read only if a value needs its names
    Settings settings;
    for (const std::string_view setting : argument.settings) {
        const std::size_t equals = setting.find('=');
        const std::string name(trimmed(setting.substr(0, equals)));
        if (equals == std::string_view::npos || name.empty()) {
            throw InputError(fmt::format("--set {}: Expected NAME=VALUE, as in nu=0.01.", setting));
        }
        const std::string_view text = trimmed(setting.substr(equals + 1));
        std::optional<double> value = plain_number(text);
        if (!value) {
            if (!as_written) {
                as_written = read_problem_file(path);
            }
            value = formula_value(*as_written, settings, name, text);
        }
        if (!settings.emplace(name, *value).second) {
            throw InputError(fmt::format("--set {}: '{}' is set twice.", setting, name));
        }
    }
    if (!as_written) {
        return read_problem_file(path, settings);
    }
    // Examined afresh, since other values may make a problem ill-posed. The file may be a pipe, and is read only once.
    return read_problem({.name = as_written->source->name, .text = as_written->source->text, .settings = settings},
                        path.parent_path());
}

} // namespace pinnate::cli
