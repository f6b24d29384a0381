#include "archive/csv.hpp"

#include <pinnate/design.hpp>
#include <pinnate/files.hpp>

#include <fmt/core.h>
#include <nlohmann/json.hpp>

#include <cmath>
#include <set>

namespace pinnate {
namespace {

// Keeps keys in the order given. Numbers that are not finite print as null.
using Ordered = nlohmann::ordered_json;

Ordered named_values(const DesignStudy& study, std::size_t row, std::size_t first, std::size_t count) {
    Ordered values = Ordered::object();
    for (std::size_t column = first; column < first + count; ++column) {
        values[study.names[column]] = study.best[column][row];
    }
    return values;
}

Ordered report_limits(const DesignStudy& study) {
    Ordered limits = Ordered::array();
    for (const DesignLimit& limit : study.limits) {
        Ordered& entry = limits.emplace_back(Ordered{{"limit", describe(study, limit)}});
        if (study.kind == DesignKind::Sensitivity) {
            entry["share_met"] = share_meeting(study, limit);
        } else if (row_count(study.best) > 0 && (study.kind == DesignKind::Optimum || !is_feasible(study))) {
            entry["value"] = study.best[limit.column].front();
            entry["met"] = limit.is_met_by(study.best[limit.column].front());
            entry["nearest_alone"] = limit.nearest_alone ? Ordered(*limit.nearest_alone) : Ordered();
        }
    }
    return limits;
}

Ordered report_spread(const DesignStudy& study, const QuantitySpread& spread) {
    Ordered report{{"value", spread.value}, {"mean", spread.mean}, {"std", spread.deviation}};
    const std::vector<double> shares = quantile_shares();
    for (std::size_t index = 0; index < shares.size(); ++index) {
        report["quantiles"][fmt::format("{}", shares[index])] = spread.quantiles[index];
    }
    for (std::size_t index = 0; index < study.parameter_count; ++index) {
        const std::string& name = study.names[index];
        const auto& [derivative, first_order, total] = spread.influences[index];
        report["derivative"][name] = derivative;
        report["first_order"][name] = first_order.value;
        report["first_order_error"][name] = first_order.uncertainty;
        report["total"][name] = total.value;
        report["total_error"][name] = total.uncertainty;
    }
    return report;
}

Ordered report_findings(const DesignStudy& study) {
    const std::size_t count = row_count(study.best);
    if (study.kind == DesignKind::Sensitivity) {
        Ordered quantities = Ordered::object();
        for (std::size_t index = 0; index < study.spreads.size(); ++index) {
            quantities[study.names[study.parameter_count + index]] = report_spread(study, study.spreads[index]);
        }
        return {{"quantities", quantities}, {"scatter", study.request.scatter}};
    }
    if (study.kind == DesignKind::Optimum) {
        return {{"parameters", count > 0 ? named_values(study, 0, 0, study.parameter_count) : Ordered()},
                {"objective", count > 0 ? Ordered(study.best[study.objectives.front()].front()) : Ordered()},
                {"feasible", is_feasible(study)}};
    }
    Ordered front = Ordered::array();
    for (std::size_t row = 0; row < count && is_feasible(study); ++row) {
        front.push_back({{"parameters", named_values(study, row, 0, study.parameter_count)},
                         {"objectives", {study.best[study.objectives[0]][row], study.best[study.objectives[1]][row]}},
                         {"quantities", named_values(study, row, study.parameter_count, study.quantity_count)}});
    }
    return {{"objectives", {study.names[study.objectives[0]], study.names[study.objectives[1]]}},
            {"front", front},
            {"feasible", is_feasible(study)}};
}

} // namespace

std::string to_json(const DesignStudy& study) {
    const DesignEffort& effort = study.effort;
    Ordered report = report_findings(study);
    report.update({{"limits", report_limits(study)},
                   {"units", study.units},
                   {"verdict", describe(study.check ? study.check->verdict : Verdict::Unchecked)},
                   {"tolerance", study.options.tolerance},
                   {"library", study.library.empty() ? Ordered() : Ordered(study.library)},
                   {"samples", row_count(study.samples)},
                   {"evaluations", effort.evaluations},
                   {"solves", effort.solves},
                   {"unconverged", effort.unconverged},
                   {"failures", effort.failures},
                   {"checks", effort.checks},
                   {"largest_estimate", effort.largest_estimate > 0 ? Ordered(effort.largest_estimate) : Ordered()},
                   {"library_seconds", effort.library_seconds},
                   {"seconds", effort.seconds},
                   {"stopped", study.stopped},
                   {"remarks", remarks(study)}});
    return report.dump(-1, ' ', false, Ordered::error_handler_t::replace) + '\n';
}

std::string to_csv(const DesignStudy& study) {
    // Scripts find the fixed columns by name, so a user's name that is taken gains an underscore.
    std::set<std::string> taken{"design", "meets_limits", "verdict"};
    std::string text;
    for (std::string name : study.names) {
        while (!taken.insert(name).second) {
            name += '_';
        }
        text += csv_cell(name) + ',';
    }
    text += "design,meets_limits,verdict\n";
    const auto add = [&](const Columns& table, std::string_view kind, Verdict verdict) {
        for (std::size_t row = 0; row < row_count(table); ++row) {
            for (const std::vector<double>& column : table) {
                text += std::isfinite(column[row]) ? fmt::format("{},", column[row]) : ",";
            }
            text += fmt::format("{},{:d},{}\n", kind, study.meets_limits(table, row), describe(verdict));
        }
    };
    const char* found = study.kind == DesignKind::Front ? "front" : study.stopped ? "best" : "optimum";
    add(study.best, is_feasible(study) ? found : "nearest", study.check ? study.check->verdict : Verdict::Unchecked);
    add(study.samples, "sample", Verdict::Unchecked);
    return text;
}

void export_design_study(const DesignStudy& study, const std::filesystem::path& path) {
    const std::string ending = path.extension().string();
    if (!equal_but_for_case(ending, ".csv") && !equal_but_for_case(ending, ".json")) {
        throw InputError("A design study is written as .csv, for its designs, or as .json, for its findings.",
                         {path.string()});
    }
    write_file(path, equal_but_for_case(ending, ".csv") ? to_csv(study) : to_json(study));
}

} // namespace pinnate
