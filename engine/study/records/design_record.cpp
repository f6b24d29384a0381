#include "study/records/design_record.hpp"

#include "archive/safetensors.hpp"
#include "model/source_file.hpp"
#include "study/records/run_record.hpp"

#include <pinnate/files.hpp>

#include <nlohmann/json.hpp>

namespace pinnate {
namespace {

constexpr const char* design_entry = "/design.json";
constexpr const char* design_tables_entry = "/designs.safetensors";

constexpr auto design_kinds = std::to_array<StoredName<DesignKind>>(
    {{DesignKind::Optimum, "optimum"}, {DesignKind::Front, "front"}, {DesignKind::Sensitivity, "sensitivity"}});

std::vector<std::string> read_design_texts(const JsonView& view) {
    return read_each(view, std::mem_fn(&JsonView::text));
}

Json write_design_request(const DesignRequest& request) {
    const auto write_objective = [](const DesignObjective& objective) {
        return Json{{"formula", objective.formula}, {"maximise", objective.maximise}};
    };
    return {{"objectives", write_each(request.objectives, write_objective)},
            {"limits", request.limits},
            {"over", request.over},
            {"scatter", request.scatter},
            {"samples", request.samples ? Json(*request.samples) : Json()}};
}

DesignRequest read_design_request(const JsonView& view) {
    const auto read_objective = [](const JsonView& each) {
        return DesignObjective{each["formula"].text(), each["maximise"].flag()};
    };
    const std::optional<JsonView> samples = view.find("samples");
    return {.objectives = read_each(view["objectives"], read_objective),
            .limits = read_design_texts(view["limits"]),
            .over = read_design_texts(view["over"]),
            .scatter = read_design_texts(view["scatter"]),
            .samples = samples ? std::optional<std::size_t>(samples->count()) : std::nullopt};
}

Json write_design_limit(const DesignLimit& limit) {
    return {{"column", limit.column},
            {"is_upper", limit.is_upper},
            {"bound", json_number(limit.bound)},
            {"nearest_alone", json_number(limit.nearest_alone)}};
}

Json write_influence(const Influence& each) {
    return {{"derivative", json_number(each.derivative)},
            {"first_order", json_number(each.first_order.value)},
            {"first_order_error", json_number(each.first_order.uncertainty)},
            {"total", json_number(each.total.value)},
            {"total_error", json_number(each.total.uncertainty)}};
}

Influence read_influence(const JsonView& view) {
    return {view["derivative"].number(),
            {view["first_order"].number(), view["first_order_error"].number()},
            {view["total"].number(), view["total_error"].number()}};
}

Json write_quantity_spread(const QuantitySpread& spread) {
    return {{"value", json_number(spread.value)},
            {"mean", json_number(spread.mean)},
            {"std", json_number(spread.deviation)},
            {"quantiles", json_numbers(spread.quantiles)},
            {"influences", write_each(spread.influences, write_influence)}};
}

QuantitySpread read_quantity_spread(const JsonView& view, std::size_t parameters) {
    QuantitySpread spread{view["value"].number(), view["mean"].number(), view["std"].number(),
                          view["quantiles"].numbers(), read_each(view["influences"], read_influence)};
    if (spread.quantiles.size() != quantile_shares().size() || spread.influences.size() != parameters) {
        view.refuse("each quantile, and an influence for each parameter");
    }
    return spread;
}

Json write_design_effort(const DesignEffort& effort) {
    return {{"evaluations", effort.evaluations},
            {"solves", effort.solves},
            {"unconverged", effort.unconverged},
            {"failures", effort.failures},
            {"checks", effort.checks},
            {"largest_estimate", json_number(effort.largest_estimate)},
            {"library_seconds", json_number(effort.library_seconds)},
            {"seconds", json_number(effort.seconds)}};
}

DesignEffort read_design_effort(const JsonView& view) {
    const std::size_t evaluations = view["evaluations"].count();
    const std::size_t solves = view["solves"].count(evaluations);
    return {.evaluations = evaluations,
            .solves = solves,
            .unconverged = view["unconverged"].count(solves),
            .failures = view["failures"].count(evaluations - solves),
            .checks = view["checks"].count(),
            .largest_estimate = view["largest_estimate"].number(),
            .library_seconds = view["library_seconds"].number(),
            .seconds = view["seconds"].number()};
}

Tensor design_tensor(const Columns& table) {
    Tensor tensor{{table.size(), row_count(table)}};
    for (const std::vector<double>& column : table) {
        tensor.values.insert(tensor.values.end(), column.begin(), column.end());
    }
    return tensor;
}

Columns design_table(const Tensors& tensors, const std::string& name, std::size_t columns) {
    const auto found = tensors.find(name);
    if (found == tensors.end() || found->second.shape.size() != 2 || found->second.shape[0] != columns) {
        throw InputError("A design study's table does not have a column for each of its names.");
    }
    const auto rows = static_cast<std::ptrdiff_t>(found->second.shape[1]);
    Columns table;
    for (auto start = found->second.values.begin(); table.size() < columns; start += rows) {
        table.emplace_back(start, start + rows);
    }
    return table;
}

void require_parts_for_kind(const DesignStudy& study, const JsonView& record) {
    const bool scatters = study.kind == DesignKind::Sensitivity;
    const std::size_t objectives = scatters ? 0 : study.kind == DesignKind::Front ? 2 : 1;
    if (study.objectives.size() != objectives || study.request.objectives.size() != objectives ||
        study.parameter_count == 0 || study.spreads.size() != (scatters ? study.quantity_count : 0) ||
        study.parameter_deviations.size() != (scatters ? study.parameter_count : 0) ||
        (scatters && study.spreads.empty()) || (!scatters && !study.stopped && row_count(study.best) == 0)) {
        record["kind"].refuse("the kind of design study that its parts make");
    }
}

} // namespace

void write_design_study(ArchiveWriter& archive, const std::string& folder, const DesignStudy& study) {
    const Json record{{"kind", stored_name(design_kinds, study.kind)},
                      {"problem", write_source(archive, study.problem)},
                      {"options", write_options(study.options)},
                      {"request", write_design_request(study.request)},
                      {"names", study.names},
                      {"units", write_unit_names(study.units)},
                      {"parameter_count", study.parameter_count},
                      {"quantity_count", study.quantity_count},
                      {"objectives", study.objectives},
                      {"limits", write_each(study.limits, write_design_limit)},
                      {"check", study.check ? write_assessment(*study.check) : Json()},
                      {"spreads", write_each(study.spreads, write_quantity_spread)},
                      {"parameter_deviations", json_numbers(study.parameter_deviations)},
                      {"library", study.library},
                      {"effort", write_design_effort(study.effort)},
                      {"stopped", study.stopped},
                      {"notes", study.notes}};
    archive.add(folder + design_entry, json_text(record));
    archive.add(folder + design_tables_entry,
                encode_safetensors({{"samples", design_tensor(study.samples)}, {"best", design_tensor(study.best)}}));
}

DesignStudy read_design_study(ArchiveReader& archive, const std::string& folder) {
    const JsonView record(archive.read(folder + design_entry));
    const Tensors tables = decode_safetensors(archive.read(folder + design_tables_entry));
    const std::vector<std::string> names = read_design_texts(record["names"]);
    const std::size_t parameters = record["parameter_count"].count(names.size());
    const auto read_column = [&](const JsonView& view) { return view.index_below(names.size()); };
    const auto read_limit = [&](const JsonView& view) {
        return DesignLimit{read_column(view["column"]), view["is_upper"].flag(), view["bound"].number(),
                           view.optional_number("nearest_alone")};
    };
    const std::optional<JsonView> check = record.find("check");
    DesignStudy study{
        .kind = named_entry(design_kinds, record["kind"]).value,
        .problem = read_source(archive, record["problem"]),
        .options = read_options(record["options"]),
        .request = read_design_request(record["request"]),
        .names = names,
        .units = read_unit_names(record),
        .parameter_count = parameters,
        .quantity_count = record["quantity_count"].count(names.size() - parameters),
        .objectives = read_each(record["objectives"], read_column),
        .limits = read_each(record["limits"], read_limit),
        .samples = design_table(tables, "samples", names.size()),
        .best = design_table(tables, "best", names.size()),
        .check = check ? std::optional(read_assessment(*check)) : std::nullopt,
        .spreads =
            read_each(record["spreads"], [&](const JsonView& view) { return read_quantity_spread(view, parameters); }),
        .parameter_deviations = record["parameter_deviations"].numbers(),
        .library = record["library"].text(),
        .effort = read_design_effort(record["effort"]),
        .stopped = record["stopped"].flag(),
        .notes = read_design_texts(record["notes"])};
    require_parts_for_kind(study, record);
    return study;
}

} // namespace pinnate
