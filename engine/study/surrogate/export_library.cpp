#include "archive/json.hpp"
#include "expression/calculus.hpp"
#include "library/reduced/reduced_members.hpp"
#include "study/exporting/export_format.hpp"
#include "study/surrogate/part_errors.hpp"
#include "study/surrogate/part_learning.hpp"
#include "study/surrogate/surrogate_units.hpp"

#include <pinnate/execution.hpp>
#include <pinnate/export.hpp>
#include <pinnate/files.hpp>
#include <pinnate/library.hpp>

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include <algorithm>

namespace pinnate {
namespace {

constexpr auto family_formats = std::to_array<ExportFormat>({{".onnx", "ONNX model", true},
                                                             {".c", "C source", true},
                                                             {".h", "C header", true},
                                                             {".safetensors", "Tensors", true}});

std::shared_ptr<const ReducedForm> form_for_export(const Problem& family, std::shared_ptr<const ReducedBasis> basis) {
    try {
        return open_reduced_form(family, std::move(basis));
    } catch (const NoWeakForm& failure) {
        throw InputError(fmt::format("This library cannot be exported: {}.", failure.what()));
    }
}

SurrogateReport report_of(std::span<const LearnedPart> parts,
                          const std::vector<std::pair<std::string, double>>& limits) {
    SurrogateReport report;
    Columns errors(limits.size());
    std::vector<double> at_corners(limits.size());
    for (const LearnedPart& learned : parts) {
        for (const std::vector<double>& member : learned.errors) {
            bool is_within = true;
            for (std::size_t index = 0; index < limits.size(); ++index) {
                errors[index].push_back(member[index]);
                is_within = is_within && member[index] <= limits[index].second;
            }
            report.within_tolerance += is_within ? 1 : 0;
        }
        for (const std::vector<double>& member : learned.corner_errors) {
            std::ranges::transform(at_corners, member, at_corners.begin(), std::ranges::max);
        }
        report.members += learned.errors.size();
        report.corners += learned.corner_errors.size();
        report.unanswered += learned.unanswered;
        report.library_estimate = std::max(report.library_estimate, learned.library_estimate);
        report.between_nodes = std::max(report.between_nodes, learned.between_nodes);
        report.nodes += learned.part.nodes();
        report.cells += learned.part.cells.size() / (learned.part.motion.shape[1] + 1);
        report.terms += learned.part.degrees.shape[0];
        report.samples += learned.samples;
    }
    const bool moves = std::ranges::any_of(parts, [](const LearnedPart& each) { return each.part.amplitudes() > 1; });
    for (std::size_t index = 0; index < limits.size() - (moves ? 0 : 1); ++index) {
        report.errors.push_back({limits[index].first, limits[index].second, median_of(errors[index]),
                                 std::ranges::max(errors[index]), at_corners[index]});
    }
    return report;
}

Json accuracy_of(const SurrogateReport& report) {
    Json errors = Json::array();
    for (const SurrogateError& error : report.errors) {
        errors.push_back({{"name", error.name},
                          {"tolerance", error.tolerance},
                          {"median", json_number(error.median)},
                          {"worst", json_number(error.worst)},
                          {"at_corners", report.corners > 0 ? json_number(error.at_corners) : Json()}});
    }
    return {{"errors", errors},
            {"members", report.members},
            {"within_tolerance", report.within_tolerance},
            {"corners", report.corners},
            {"unanswered", report.unanswered},
            {"library_estimate", json_number(report.library_estimate)},
            {"between_nodes", json_number(report.between_nodes)}};
}

// Those that neither have a range nor follow one that has.
Json fixed_parameters(const Problem& family, std::span<const double> values) {
    Json fixed = Json::object();
    const auto is_ranged = [&](const Expr& leaf) { return family.parameters[leaf->index].range.has_value(); };
    for (std::size_t index = 0; const Expr& formula : parameter_formulas(family)) {
        if (std::ranges::none_of(find_all({&formula, 1}, Op::Parameter), is_ranged)) {
            fixed[family.parameters[index].name] = json_number(values[index]);
        }
        ++index;
    }
    return fixed;
}

// With no metadata yet.
Surrogate surrogate_of(const Problem& family, std::vector<LearnedPart> parts) {
    Surrogate surrogate{.title = family.title};
    for (const int index : varied_parameters(family)) {
        surrogate.inputs.push_back(family.parameters[index].name);
    }
    surrogate.ranges = parts.front().part.ranges;
    std::vector<double> stops;
    for (LearnedPart& learned : parts) {
        std::ranges::transform(surrogate.ranges, learned.part.ranges, surrogate.ranges.begin(),
                               [](const Interval& all, const Interval& own) {
                                   return Interval{std::min(all.low, own.low), std::max(all.high, own.high)};
                               });
        std::ranges::copy(learned.stops, std::back_inserter(stops));
        surrogate.parts.push_back(std::move(learned.part));
    }
    if (!stops.empty()) {
        surrogate.inputs.push_back(family.coordinates[family.time.value()].name);
        surrogate.ranges.push_back({std::ranges::min(stops), std::ranges::max(stops)});
    }
    for (const int axis : family.space()) {
        surrogate.coordinates.push_back(family.coordinates[axis].name);
    }
    std::ranges::transform(family.fields, std::back_inserter(surrogate.fields), &Field::name);
    std::ranges::transform(family.quantities, std::back_inserter(surrogate.quantities), &Quantity::name);
    return surrogate;
}

Json outline_of(const Surrogate& surrogate) {
    Json ranges = Json::array();
    for (const Interval& range : surrogate.ranges) {
        ranges.push_back(Json::array({range.low, range.high}));
    }
    return {{"title", surrogate.title},   {"inputs", surrogate.inputs},           {"ranges", ranges},
            {"fields", surrogate.fields}, {"coordinates", surrogate.coordinates}, {"quantities", surrogate.quantities}};
}

// Such as "T (2.1e-03), rise (1.4e-03)"; empty if none is above its tolerance.
std::string names_above(const SurrogateReport& report, double SurrogateError::* measure) {
    std::vector<std::string> names;
    for (const SurrogateError& error : report.errors) {
        if (error.*measure > error.tolerance) {
            names.push_back(fmt::format("{} ({:.1e})", error.name, error.*measure));
        }
    }
    return fmt::to_string(fmt::join(names, ", "));
}

} // namespace

bool SurrogateReport::meets_tolerance() const {
    return std::ranges::all_of(
        errors, [](const SurrogateError& error) { return std::max(error.worst, error.at_corners) <= error.tolerance; });
}

std::span<const ExportFormat> library_export_formats() {
    return family_formats;
}

SurrogateReport export_library(const Library& library, const std::filesystem::path& path,
                               const LibraryExportOptions& options, const std::stop_token& stop) {
    if (library.reduced.empty()) {
        throw InputError("This library has no reduced basis, from which one model of its family is made. Use `pretrain "
                         "--strategies parametric`, solve with the strategy 'parametric', and then `export --family` "
                         "that run.");
    }
    const std::string_view ending = format_of(path, family_formats).ending;
    if (!(options.seconds > 0)) {
        throw InputError(fmt::format("seconds is {}, but must be positive.", options.seconds));
    }
    require_writable(path);
    const ThreadLimit threads(options.threads);
    const Stopwatch clock;
    const Problem family = read_stored_problem(library.family);
    std::vector<LearnedPart> parts;
    std::shared_ptr<const ReducedForm> reduced;
    for (const std::shared_ptr<const ReducedBasis>& basis : library.reduced) {
        reduced = form_for_export(family, basis);
        const auto left = static_cast<double>(library.reduced.size() - parts.size());
        parts.push_back(learn_part(reduced, (options.seconds - clock.seconds()) / left, stop));
    }
    SurrogateReport report = report_of(parts, error_limits(*reduced));
    Surrogate surrogate = surrogate_of(family, std::move(parts));
    convert_units(surrogate, family);
    surrogate.metadata.insert({{"problem", json_text(outline_of(surrogate))},
                               {"parameters", json_text(fixed_parameters(family, reduced->basis->home))},
                               {"verdict", report.meets_tolerance() ? "unchecked" : "inaccurate"},
                               {"tolerance", json_text(json_number(reduced->basis->tolerance))},
                               {"accuracy", json_text(accuracy_of(report))},
                               {"summary", describe(report)}});
    write_file(path, ending == ".onnx"          ? to_onnx(surrogate)
                     : ending == ".safetensors" ? to_safetensors(surrogate)
                                                : to_c(surrogate, path.stem().string(), ending == ".h"));
    return report;
}

std::string describe(const SurrogateReport& report) {
    const std::string inside = names_above(report, &SurrogateError::worst);
    const std::string at_corners = names_above(report, &SurrogateError::at_corners);
    std::string text = fmt::format("Of {} members that the model never saw, {} were within the tolerance of the "
                                   "library's own answers.",
                                   report.members, inside.empty() ? "all" : std::to_string(report.within_tolerance));
    if (!inside.empty()) {
        text += fmt::format(" Its worst errors are above the tolerance: {}.", inside);
    }
    if (!at_corners.empty()) {
        text += fmt::format(" At corners of the ranges it is above the tolerance: {}.", at_corners);
    } else if (report.corners > 0) {
        text += fmt::format(" It was within the tolerance at the {} corners of the ranges that were tried.",
                            report.corners);
    }
    if (report.unanswered > 0) {
        text += fmt::format(" The library could not solve {} more, and near those the model is not to be trusted.",
                            report.unanswered);
    }
    return text +
           fmt::format(
               " The library's errors add to these: it estimates up to {:.1e} in those members' fields and quantities. "
               "Linear interpolation between the nodes adds about {:.1e}.",
               report.library_estimate, report.between_nodes);
}

} // namespace pinnate
