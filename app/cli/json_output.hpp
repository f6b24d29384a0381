#pragma once

#include <pinnate/solve.hpp>
#include <pinnate/units.hpp>

#include <fmt/core.h>
#include <nlohmann/json.hpp>

#include <algorithm>
#include <optional>

namespace pinnate::cli {

// Keeps keys in the order given. Numbers that are not finite print as null.
using Report = nlohmann::ordered_json;

inline Report or_null(std::optional<double> number) {
    return number ? Report(*number) : Report();
}

inline Report or_null(const std::string& text) {
    return text.empty() ? Report() : Report(text);
}

inline Report verified_until(const Assessment& assessment) {
    return assessment.verified_part ? Report(assessment.verified_part->until) : Report();
}

inline Report report_quantities(const Assessment& assessment) {
    Report quantities = Report::object();
    for (const QuantityResult& quantity : assessment.quantities) {
        quantities[quantity.name] = {{"value", quantity.value},
                                     {"error", or_null(quantity.error)},
                                     {"verified", quantity.verified},
                                     {"diverges", quantity.diverges},
                                     {"std", or_null(quantity.deviation)}};
        if (!quantity.unit.empty()) {
            quantities[quantity.name]["unit"] = quantity.unit;
        }
    }
    return quantities;
}

// Of the coordinates, fields, parameters and quantities that have one.
inline Report report_units(const Problem& problem) {
    Report units = Report::object();
    const auto add = [&](const std::string& name) {
        if (const Unit unit = unit_of(problem, name); !unit.text.empty()) {
            units[name] = unit.text;
        }
    };
    std::ranges::for_each(problem.coordinates, add, &Coordinate::name);
    std::ranges::for_each(problem.fields, add, &Field::name);
    for (const auto& [name, unit] : unit_names(problem)) {
        units.emplace(name, unit);
    }
    return units;
}

// Null unless a reduced basis gave the answer.
inline Report report_estimate(const std::optional<ExpectedErrors>& estimate, const Assessment& assessment) {
    Report quantities = Report::object();
    for (std::size_t index = 0; estimate && index < std::min(estimate->quantities.size(), assessment.quantities.size());
         ++index) {
        quantities[assessment.quantities[index].name] = estimate->quantities[index];
    }
    return estimate ? Report{{"error", estimate->fields}, {"quantities", std::move(quantities)}} : Report();
}

inline void print_json(const Report& report) {
    fmt::print("{}\n", report.dump(-1, ' ', false, Report::error_handler_t::replace));
}

} // namespace pinnate::cli
