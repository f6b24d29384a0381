#include "analysis/laws.hpp"
#include "analysis/posedness/examination.hpp"
#include "analysis/sizes.hpp"
#include "expression/work_limit.hpp"
#include "language/limits/limits.hpp"
#include "language/reading/axis_limits.hpp"
#include "language/reading/coverage.hpp"
#include "language/reading/energy.hpp"
#include "language/reading/vector_fields.hpp"
#include "language/tensor_formula.hpp"
#include "language/units/file_check.hpp"
#include "language/units/shown_units.hpp"
#include "problem/continuity.hpp"
#include "problem/random_function.hpp"

#include <pinnate/files.hpp>
#include <pinnate/parts.hpp>
#include <pinnate/problem.hpp>

#include <fmt/core.h>

#include <algorithm>

namespace pinnate {
namespace {

constexpr std::size_t largest_file = 1 << 20;

// TOML gives a key that follows a table's heading to that table.
void refuse_misplaced_keys(const Entry& file) {
    for (const Entry& table : file.items) {
        for (const Entry& entry : table.items) {
            const bool is_top_key = entry.key == "fields" || entry.key == "equations" || entry.key == "conditions" ||
                                    entry.key == "complex" || entry.key == "title";
            // Beside equations, 'energy' is an ordinary name.
            const bool is_energy = entry.key == "energy" && file.find("equations") == nullptr;
            if (table.kind == Entry::Kind::Table && (is_top_key || is_energy) && file.find(entry.key) == nullptr) {
                entry.fail_at_key(fmt::format("'{}' must stand before the first table; here it is part of [{}].",
                                              entry.key, table.key));
            }
        }
    }
}

void refuse_unsupported_unknowns(const Draft& draft) {
    for (const auto why_not : {why_no_sizes, why_no_laws}) {
        if (const std::optional<std::string> reason = why_not(draft.problem)) {
            draft.file.require("unknowns").fail_at_key(*reason);
        }
    }
}

using Examiner = void (*)(Problem&, const Location&);

enum class Origin { New, Stored };

Problem parse_problem(ProblemSource source, const std::optional<std::filesystem::path>& folder, Examiner examiner,
                      Origin origin = Origin::Stored) {
    if (source.text.size() > largest_file) {
        throw InputError("A problem file is limited to 1 MB.", {source.name});
    }
    const WorkLimit limit;
    Draft draft(std::make_shared<ProblemSource>(std::move(source)), folder);
    draft.is_stored = origin == Origin::Stored;
    draft.file.allow_keys({"title",  "fields",     "vectors", "complex",    "equations", "conditions",
                           "domain", "parameters", "define",  "tables",     "shapes",    "unknowns",
                           "data",   "guess",      "exact",   "quantities", "training",  "energy",
                           "steps",  "history",    "units",   "boundaries"});
    refuse_misplaced_keys(draft.file);
    const Entry* title = draft.file.find("title");
    draft.problem.title =
        title != nullptr ? title->text().text : std::filesystem::path(draft.source->name).stem().string();
    for (const auto step : {declare_units,        declare_names,
                            declare_tables,       declare_shapes,
                            read_coordinates,     declare_components,
                            declare_steps,        check_dimensions,
                            read_declared_values, read_shape,
                            read_field_regions,   read_constraints,
                            read_energy,          read_quantities,
                            convert_quantities,   read_field_formulas,
                            share_guesses,        read_observations,
                            settle_reach,         examine_regions,
                            report_unused_shapes, refuse_tables_in_other_units,
                            read_training}) {
        step(draft);
    }
    draft.drop_unused_columns();
    draft.problem.vocabulary = std::make_shared<const Vocabulary>(std::move(draft.vocabulary));
    refuse_unsupported_unknowns(draft); // the examiner would take one with no data for an eigenvalue
    const Entry* conditions = draft.file.find("conditions");
    const Entry& statement = draft.file.require(draft.problem.energy ? "energy" : "equations");
    const Location& location = (conditions != nullptr ? *conditions : statement).key_location;
    located(draft.file.require("domain").location, [&] { examiner(draft.problem, location); });
    refuse_unsupported_unknowns(draft); // it has now found any conditions that are missing
    return std::move(draft.problem);
}

TensorFormula read_for_points(const Problem& problem, std::string_view text, bool is_scalar) {
    const Passage passage = typed_formula(text);
    if (text.size() > largest_file) {
        passage.fail(0, "A formula is limited to 1 MB.");
    }
    const WorkLimit limit;
    Vocabulary vocabulary = *problem.vocabulary;
    vocabulary.parameter_values = problem.parameter_values();
    FormulaReader formulas(problem, vocabulary);
    const Syntax syntax = parse_syntax(passage);
    const TypedValue value = is_scalar ? scalar_meaning(formulas.scalar(syntax)) : formulas.read(syntax);
    shown_unit(problem, vocabulary, text); // checks its dimensions
    TensorFormula result{value.rank};
    for (const Complex& written : value.components) {
        if (!written.is_real()) {
            syntax.fail("Expected a real value, but this is complex. Take re(), im() or abs() of it.");
        }
        refuse_parts(written.re, {Op::Integral, Op::Normal, Op::Delta}, "a formula for points");
        result.components.push_back(with_axis_limits(problem, formulas.expanded(written.re)));
    }
    return result;
}

} // namespace

Problem read_problem(ProblemSource source, const std::optional<std::filesystem::path>& folder) {
    return parse_problem(std::move(source), folder, examine, Origin::New);
}

Problem read_stored_problem(ProblemSource source) {
    return parse_problem(std::move(source), {}, examine_stored);
}

Problem reread_problem(ProblemSource source) {
    return parse_problem(std::move(source), {}, examine_values);
}

Problem read_problem_file(const std::filesystem::path& path, const std::map<std::string, double>& settings) {
    if (is_part_file(path)) {
        throw InputError(advice_on_part(path));
    }
    return read_problem(
        {.name = path.string(), .text = decode_text(read_file(path, largest_file)), .settings = settings},
        path.parent_path());
}

Problem with_parameters(const Problem& problem, const std::map<std::string, double>& settings) {
    const Vocabulary& vocabulary = *problem.vocabulary;
    ProblemSource source = *problem.source;
    Problem result = problem;
    bool changes_form = false;
    for (const auto& [name, value] : settings) {
        if (const std::optional<std::string> function = random_function_named(problem, name)) {
            require_draw(*function, value);
            // A new draw replaces the coefficients that were set before it.
            for (const Parameter& each : problem.parameters) {
                if (each.function == function && !settings.contains(each.name)) {
                    source.settings.erase(each.name);
                }
            }
            source.settings[*function] = value;
            changes_form = true;
            continue;
        }
        const int index = vocabulary.setting_index(name, value);
        result.parameters[index].value = value;
        source.settings[problem.parameters[index].name] = value;
        changes_form = changes_form || vocabulary.built_in.contains(index) || vocabulary.linked.contains(index) ||
                       joins_depend_on(problem, index);
    }
    if (changes_form) {
        result = parse_problem(std::move(source), {}, examine_values);
        result.notes = problem.notes;
    } else {
        result.source = std::make_shared<const ProblemSource>(std::move(source));
    }
    return result;
}

Expr parse_formula(const Problem& problem, std::string_view text) {
    return read_for_points(problem, text, true).components[0];
}

TensorFormula parse_tensor(const Problem& problem, std::string_view text) {
    return read_for_points(problem, text, false);
}

} // namespace pinnate
