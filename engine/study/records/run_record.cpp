#include "study/records/run_record.hpp"

#include <pinnate/files.hpp>
#include <pinnate/reports.hpp>

#include <nlohmann/json.hpp>

#include <algorithm>

namespace pinnate {
namespace {

constexpr auto endings = std::to_array<StoredName<Ending>>({{Ending::Converged, "converged"},
                                                            {Ending::OutOfTime, "out-of-time"},
                                                            {Ending::OutOfIterations, "out-of-iterations"},
                                                            {Ending::Stalled, "stalled"},
                                                            {Ending::Diverged, "diverged"},
                                                            {Ending::Stopped, "stopped"}});

constexpr auto verdicts = std::to_array<StoredName<Verdict>>(
    {{Verdict::Verified, "verified"}, {Verdict::Inaccurate, "inaccurate"}, {Verdict::Unchecked, "unchecked"}});

std::string read_unit(const JsonView& view) {
    return view.find("unit") ? view["unit"].text() : "";
}

Json write_quantity(const QuantityResult& quantity) {
    return {{"name", quantity.name},
            {"value", json_number(quantity.value)},
            {"error", json_number(quantity.error)},
            {"verified", quantity.verified},
            {"diverges", quantity.diverges},
            {"std", json_number(quantity.deviation)},
            {"unit", quantity.unit}};
}

QuantityResult read_quantity(const JsonView& view) {
    const auto flag = [&](const char* key) { return view.find(key) && view[key].flag(); };
    return {.name = view["name"].text(),
            .value = view["value"].number(),
            .error = view.optional_number("error"),
            .verified = flag("verified"),
            .diverges = flag("diverges"),
            .deviation = view.optional_number("std"),
            .unit = read_unit(view)};
}

Json write_unknown(const UnknownResult& unknown) {
    return {{"name", unknown.name},
            {"value", json_number(unknown.value)},
            {"std", json_number(unknown.deviation)},
            {"unit", unknown.unit}};
}

UnknownResult read_unknown(const JsonView& view) {
    return {.name = view["name"].text(),
            .value = view["value"].number(),
            .deviation = view.optional_number("std"),
            .unit = read_unit(view)};
}

Json write_function(const FunctionResult& function) {
    return {{"name", function.name}, {"relative_std", json_number(function.deviation)}};
}

FunctionResult read_function(const JsonView& view) {
    return {.name = view["name"].text(), .deviation = view["relative_std"].number()};
}

Json write_law(const LawResult& law) {
    return {{"name", law.name},
            {"of", law.argument},
            {"at", json_numbers(law.arguments)},
            {"values", json_numbers(law.values)},
            {"std", json_numbers(law.deviations)},
            {"unit", law.unit},
            {"of_unit", law.argument_unit}};
}

LawResult read_law(const JsonView& view) {
    LawResult law{view["name"].text(),   view["of"].text(),   view["at"].numbers(),  view["values"].numbers(),
                  view["std"].numbers(), view["unit"].text(), view["of_unit"].text()};
    if (law.arguments.empty() || law.values.size() != law.arguments.size() ||
        (!law.deviations.empty() && law.deviations.size() != law.arguments.size())) {
        view.refuse("a value for each argument");
    }
    return law;
}

Json write_sensor(const SensorMisfit& sensor) {
    return {{"name", sensor.name},
            {"position", sensor.position},
            {"count", sensor.count},
            {"misfit", json_number(sensor.misfit)},
            {"bias", json_number(sensor.bias)},
            {"unit", sensor.unit}};
}

SensorMisfit read_sensor(const JsonView& view) {
    return {.name = view["name"].text(),
            .position = view["position"].text(),
            .count = view["count"].count(),
            .misfit = view["misfit"].number(),
            .bias = view["bias"].number(),
            .unit = read_unit(view)};
}

Json write_fit(const FitResult& fit) {
    return {{"correlations", write_each(fit.correlations, json_numbers)},
            {"undetermined", fit.undetermined},
            {"functions", write_each(fit.functions, write_function)},
            {"sensors", write_each(fit.sensors, write_sensor)},
            {"laws", write_each(fit.laws, write_law)}};
}

FitResult read_fit(const JsonView& view, std::size_t unknowns) {
    const auto read_names = [](const JsonView& group) {
        if (group.items().empty()) {
            group.refuse("at least one name");
        }
        return read_each(group, std::mem_fn(&JsonView::text));
    };
    FitResult fit{.correlations = read_each(view["correlations"], std::mem_fn(&JsonView::numbers)),
                  .undetermined = read_each(view["undetermined"], read_names),
                  .functions = read_each(view["functions"], read_function),
                  .sensors = read_each(view["sensors"], read_sensor)};
    if (view.find("laws")) {
        fit.laws = read_each(view["laws"], read_law);
    }
    if (std::ranges::any_of(fit.correlations, [&](const std::vector<double>& row) {
            return row.size() != unknowns || fit.correlations.size() != unknowns;
        })) {
        view["correlations"].refuse("a row and a column for each unknown");
    }
    return fit;
}

Json write_choice(const Choice& choice) {
    return {{"name", choice.name}, {"value", choice.value}};
}

Choice read_choice(const JsonView& view) {
    return {.name = view["name"].text(), .value = view["value"].text()};
}

Json write_term(const TermLoss& term) {
    return {{"name", term.name}, {"loss", json_number(term.loss)}};
}

TermLoss read_term(const JsonView& view) {
    return {.name = view["name"].text(), .loss = view["loss"].number()};
}

Json write_history_entry(const HistoryEntry& entry) {
    return {{"iteration", entry.iteration},      {"seconds", json_number(entry.seconds)},
            {"loss", json_number(entry.loss)},   {"terms", write_each(entry.terms, write_term)},
            {"error", json_number(entry.error)}, {"unknowns", json_numbers(entry.unknowns)}};
}

HistoryEntry read_history_entry(const JsonView& view) {
    return {.iteration = view["iteration"].small_count(),
            .seconds = view["seconds"].number(),
            .loss = view["loss"].number(),
            .terms = read_each(view["terms"], read_term),
            .error = view.optional_number("error"),
            .unknowns = view["unknowns"].numbers()};
}

Json write_estimate(const std::optional<ExpectedErrors>& estimate) {
    return estimate
               ? Json{{"fields", json_number(estimate->fields)}, {"quantities", json_numbers(estimate->quantities)}}
               : Json();
}

std::optional<ExpectedErrors> read_estimate(const JsonView& owner) {
    const std::optional<JsonView> view = owner.find("estimate");
    return view ? std::optional(ExpectedErrors{(*view)["fields"].number(), (*view)["quantities"].numbers()})
                : std::nullopt;
}

Json write_sweep_row(const SweepRow& row) {
    return {{"case", row.index},
            {"assessment", write_assessment(row.assessment)},
            {"strategy", row.strategy},
            {"train_seconds", json_number(row.train_seconds)},
            {"check_seconds", json_number(row.check_seconds)},
            {"estimate", write_estimate(row.estimate)}};
}

SweepRow read_sweep_row(const JsonView& view, std::size_t cases) {
    return {.index = view["case"].index_below(cases),
            .assessment = read_assessment(view["assessment"]),
            .strategy = view["strategy"].text(),
            .train_seconds = view["train_seconds"].number(),
            .check_seconds = view["check_seconds"].number(),
            .estimate = read_estimate(view)};
}

} // namespace

Json write_assessment(const Assessment& assessment) {
    const std::optional<VerifiedPart>& part = assessment.verified_part;
    return {{"verdict", stored_name(verdicts, assessment.verdict)},
            {"error", json_number(assessment.error)},
            {"plain_error", json_number(assessment.plain_error)},
            {"has_shocks", assessment.has_shocks},
            {"verified_until", json_number(part ? std::optional(part->until) : std::nullopt)},
            {"verified_span", part ? part->span : ""},
            {"checked_by", assessment.checked_by},
            {"reason", assessment.reason},
            {"quantities", write_each(assessment.quantities, write_quantity)}};
}

Assessment read_assessment(const JsonView& view) {
    const std::optional<double> until = view.optional_number("verified_until");
    return {.verdict = named_entry(verdicts, view["verdict"]).value,
            .error = view.optional_number("error"),
            .plain_error = view.optional_number("plain_error"),
            .checked_by = view["checked_by"].text(),
            .reason = view["reason"].text(),
            .quantities = read_each(view["quantities"], read_quantity),
            .has_shocks = view.find("has_shocks") && view["has_shocks"].flag(),
            .verified_part = until ? std::optional(VerifiedPart{*until, view["verified_span"].text()}) : std::nullopt};
}

Json write_options(const SolveOptions& options) {
    // A library's name, and not where its file was, since projects are passed on.
    const std::filesystem::path library = options.library;
    return {{"library", library.has_parent_path() ? library.stem().string() : options.library},
            {"strategy", options.strategy},
            {"tolerance", json_number(options.tolerance)},
            {"seconds", json_number(options.seconds)},
            {"iterations", options.iterations ? Json(*options.iterations) : Json()},
            {"check", options.check},
            {"seed", options.seed},
            {"threads", options.threads}};
}

SolveOptions read_options(const JsonView& view) {
    const std::optional<JsonView> iterations = view.find("iterations");
    return {.library = view["library"].text(),
            .strategy = view["strategy"].text(),
            .tolerance = view["tolerance"].number(),
            .seconds = view.optional_number("seconds"),
            .iterations = iterations ? std::optional(iterations->small_count()) : std::nullopt,
            .check = view["check"].flag(),
            .seed = view["seed"].count(),
            .threads = view["threads"].small_count()};
}

Json write_run_record(const Run& run) {
    return {{"name", run.name},
            {"membership", run.membership},
            {"covers_family", run.covers_family},
            {"estimate", write_estimate(run.estimate)},
            {"options", write_options(run.options)},
            {"strategy", run.strategy},
            {"library", run.library},
            {"ending", ending_name(run.ending)},
            {"assessment", write_assessment(run.assessment)},
            {"unknowns", write_each(run.unknowns, write_unknown)},
            {"fit", run.fit == FitResult{} ? Json() : write_fit(run.fit)},
            {"choices", write_each(run.choices, write_choice)},
            {"history", write_each(run.history, write_history_entry)},
            {"iterations", run.iterations},
            {"loss", json_number(run.loss)},
            {"trained_weights", run.trained_weights},
            {"points", run.points},
            {"multiply_accumulates", json_number(run.multiply_accumulates)},
            {"train_seconds", json_number(run.train_seconds)},
            {"check_seconds", json_number(run.check_seconds)}};
}

Run read_run_record(const JsonView& record) {
    const std::optional<JsonView> fit = record.find("fit");
    return {.options = read_options(record["options"]),
            .strategy = record["strategy"].text(),
            .library = record["library"].text(),
            .ending = read_ending(record["ending"]),
            .assessment = read_assessment(record["assessment"]),
            .unknowns = read_each(record["unknowns"], read_unknown),
            .fit = fit ? read_fit(*fit, record["unknowns"].items().size()) : FitResult{},
            .choices = read_each(record["choices"], read_choice),
            .history = read_each(record["history"], read_history_entry),
            .iterations = record["iterations"].small_count(),
            .loss = record["loss"].number(),
            .trained_weights = record["trained_weights"].count(),
            .points = record["points"].count(),
            .multiply_accumulates = record["multiply_accumulates"].number(),
            .train_seconds = record["train_seconds"].number(),
            .check_seconds = record["check_seconds"].number(),
            .name = record["name"].text(),
            .membership = record["membership"].text(),
            .covers_family = record["covers_family"].flag(),
            .estimate = read_estimate(record)};
}

Json write_sweep_record(const Sweep& sweep) {
    return {{"options", write_options(sweep.options)},
            {"parameters", sweep.cases.parameters},
            {"cases", write_each(sweep.cases.rows, json_numbers)},
            {"quantities", sweep.quantities},
            {"units", write_unit_names(sweep.units)},
            {"rows", write_each(sweep.rows, write_sweep_row)}};
}

Sweep read_sweep_record(const JsonView& record) {
    Sweep sweep{.options = read_options(record["options"]),
                .cases = {.parameters = read_each(record["parameters"], std::mem_fn(&JsonView::text)),
                          .rows = read_each(record["cases"], std::mem_fn(&JsonView::numbers))},
                .quantities = read_each(record["quantities"], std::mem_fn(&JsonView::text)),
                .units = read_unit_names(record)};
    for (const std::vector<double>& values : sweep.cases.rows) {
        if (values.size() != sweep.cases.parameters.size()) {
            record["cases"].refuse("a value for each parameter");
        }
    }
    sweep.rows =
        read_each(record["rows"], [&](const JsonView& row) { return read_sweep_row(row, sweep.cases.rows.size()); });
    return sweep;
}

Json write_unit_names(const UnitNames& units) {
    Json all = Json::array();
    for (const auto& [name, unit] : units) {
        all.push_back({{"name", name}, {"unit", unit}});
    }
    return all;
}

UnitNames read_unit_names(const JsonView& record) {
    UnitNames units;
    for (const JsonView& each : record.find("units") ? record["units"].items() : std::vector<JsonView>()) {
        units[each["name"].text()] = read_unit(each);
    }
    return units;
}

Ending read_ending(const JsonView& view) {
    return named_entry(endings, view).value;
}

const char* ending_name(Ending ending) {
    return stored_name(endings, ending);
}

} // namespace pinnate
