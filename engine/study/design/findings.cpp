// What a design study comes to, in flags and in words.

#include "problem/units/named_units.hpp"

#include <pinnate/design.hpp>

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

namespace pinnate {
namespace {

void explain_infeasibility(const DesignStudy& study, std::vector<std::string>& sentences) {
    std::vector<std::string> all;
    std::vector<std::string> missed;
    for (const DesignLimit& limit : study.limits) {
        const double value = study.best[limit.column].front();
        all.push_back(describe(study, limit));
        if (limit.nearest_alone) {
            sentences.push_back(fmt::format("No design was found to meet {}: the {} in the ranges is {:.5g}.",
                                            all.back(), limit.is_upper ? "least" : "greatest",
                                            study.limits.size() == 1 ? value : *limit.nearest_alone));
        } else if (!limit.is_met_by(value)) {
            missed.push_back(fmt::format("{} at {:.6g}", all.back(), value));
        }
    }
    if (sentences.empty()) {
        const std::string start =
            all.size() == 1 || study.stopped
                ? "The nearest design"
                : fmt::format("Each of {} can be met, but no design was found to meet them together. The nearest",
                              fmt::join(all, " and "));
        sentences.push_back(fmt::format("{} misses {}.", start, fmt::join(missed, ", and ")));
    }
}

std::string describe_effort(const DesignStudy& study) {
    const DesignEffort& effort = study.effort;
    std::vector<std::string> sources;
    if (const std::size_t answers = effort.evaluations - effort.solves - effort.failures; answers > 0) {
        sources.push_back(
            fmt::format("{} unchecked answers of the library '{}', whose largest estimated error is {:.1e}", answers,
                        study.library, effort.largest_estimate));
    }
    if (effort.solves > 0) {
        sources.push_back(fmt::format(
            "{} unchecked solve{} to a tolerance of {:g}{}", effort.solves, effort.solves == 1 ? "" : "s",
            study.options.tolerance,
            effort.unconverged > 0 ? fmt::format(", of which {} ended short of it", effort.unconverged) : ""));
    }
    return fmt::format("{} on {}.", study.check ? "The search rests" : "These results rest",
                       sources.size() == 1 ? sources.front() : sources.front() + ", and on " + sources.back());
}

} // namespace

bool DesignStudy::meets_limits(const Columns& table, std::size_t row) const {
    return std::ranges::all_of(limits,
                               [&](const DesignLimit& limit) { return limit.is_met_by(table[limit.column][row]); });
}

std::map<std::string, double> DesignStudy::settings(const Columns& table, std::size_t row) const {
    std::map<std::string, double> values;
    for (std::size_t column = 0; column < parameter_count; ++column) {
        values[names[column]] = table[column][row];
    }
    return values;
}

bool is_feasible(const DesignStudy& study) {
    return row_count(study.best) > 0 && study.meets_limits(study.best, 0);
}

bool is_verified(const DesignStudy& study) {
    return is_feasible(study) && study.check && study.check->verdict == Verdict::Verified;
}

bool is_complete(const DesignStudy& study) {
    if (study.stopped) {
        return false;
    }
    if (study.kind == DesignKind::Optimum && study.options.check) {
        return is_verified(study);
    }
    return study.effort.unconverged == 0 &&
           (study.kind == DesignKind::Sensitivity ? study.effort.failures == 0 : is_feasible(study));
}

double share_meeting(const DesignStudy& study, const DesignLimit& limit) {
    const std::vector<double>& values = study.samples[limit.column];
    const auto met = std::ranges::count_if(values, [&](double value) { return limit.is_met_by(value); });
    const auto known = std::ranges::count_if(values, [](double value) { return !std::isnan(value); });
    return static_cast<double>(met) / static_cast<double>(known);
}

std::string describe(const DesignStudy& study, const DesignLimit& limit) {
    const std::string& name = study.names[limit.column];
    return fmt::format("{} {} {}", name,
                       limit.is_upper ? "<=" : ">=", as_typed(limit.bound, {unit_in(study.units, name)}, 10));
}

std::string headline(const DesignStudy& study) {
    if (study.kind == DesignKind::Sensitivity) {
        return fmt::format("{}{} samples, unchecked", study.stopped ? "stopped after " : "", row_count(study.samples));
    }
    if (study.stopped) {
        return "stopped before the search had ended";
    }
    if (!is_feasible(study)) {
        return "no feasible design";
    }
    if (study.kind == DesignKind::Front) {
        const std::size_t count = row_count(study.best);
        return count == 1 ? "one design is best in both, unchecked"
                          : fmt::format("front of {} designs, unchecked", count);
    }
    return describe(study.check ? study.check->verdict : Verdict::Unchecked) + " optimum";
}

std::vector<std::string> remarks(const DesignStudy& study) {
    std::vector<std::string> sentences;
    if (row_count(study.best) > 0 && !is_feasible(study)) {
        explain_infeasibility(study, sentences);
    }
    if (study.effort.evaluations > study.effort.failures) {
        sentences.push_back(describe_effort(study));
    }
    std::ranges::copy(study.notes, std::back_inserter(sentences));
    return sentences;
}

} // namespace pinnate
