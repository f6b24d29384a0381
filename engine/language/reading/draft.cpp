#include "language/reading/draft.hpp"

#include "archive/csv_records.hpp"
#include "archive/workbook.hpp"
#include "base/suggestion.hpp"
#include "expression/calculus.hpp"

#include <pinnate/files.hpp>

#include <fmt/core.h>

#include <algorithm>
#include <utility>

namespace pinnate {

Draft::Draft(std::shared_ptr<ProblemSource> own_source, std::optional<std::filesystem::path> own_folder)
    : source(std::move(own_source)), folder(std::move(own_folder)), file(parse_toml(source)) {
    problem.source = source;
}

Interval Draft::range_of(int coordinate) const {
    return {formulas.value(problem.coordinates[coordinate].low), formulas.value(problem.coordinates[coordinate].high)};
}

void Draft::note(std::string text) {
    if (std::ranges::count(problem.notes, text) == 0) {
        problem.notes.push_back(std::move(text));
    }
}

void Draft::doubt(const InputError& mistake) {
    if (!is_stored) {
        throw InputError(mistake);
    }
    note(mistake.reason());
}

const Symbol& Draft::field_named(const Entry& entry, const std::string& name) const {
    const Symbol* symbol = vocabulary.find(name);
    if (symbol == nullptr || symbol->kind != Symbol::Kind::Field) {
        const std::vector<std::string> known = vocabulary.names(Symbol::Kind::Field);
        entry.fail_at_key(
            fmt::format("Expected a field, {}, but found '{}'.{}", listed(known), name, did_you_mean(name, known)));
    }
    return *symbol;
}

std::shared_ptr<const CsvTable> Draft::load_csv(const Entry& name, const std::vector<std::string>& names,
                                                const std::string& sheet) {
    const std::string& path = name.text().text;
    const bool is_new = !source->files.contains(path);
    if (is_new) {
        if (!folder) {
            name.fail(
                fmt::format("The file '{}' is not among those kept with this problem. Add it to the project.", path));
        }
        try {
            source->files[path] = read_table_file(*folder / path, largest_table_file);
        } catch (const InputError& error) {
            name.fail(error.what());
        }
    }
    auto table = std::make_shared<const CsvTable>(parse_csv(source->files.at(path), path, names, sheet));
    if (is_new || from_folder.contains(path)) {
        const LoadedFile& first = from_folder[path].try_emplace(table->sheet, table).first->second;
        if (first.table->headers != table->headers) {
            name.fail(
                fmt::format("The problem takes names from two different lines of '{}'. Use its header alone.", path));
        }
    }
    return table;
}

void Draft::keep_column(const CsvTable& table, std::size_t column) {
    if (const auto loaded = from_folder.find(table.file); loaded != from_folder.end()) {
        loaded->second.at(table.sheet).kept.insert(column);
    }
}

void Draft::drop_unused_columns() {
    for (const auto& [path, sheets] : std::exchange(from_folder, {})) {
        const std::vector<Sheet> whole = sheets_in(source->files[path]);
        std::string kept;
        for (const auto& [sheet, loaded] : sheets) {
            kept += whole.empty() ? "" : sheet_heading(sheet);
            if (loaded.kept.size() < loaded.table->headers.size()) {
                kept += abridged(*loaded.table, std::vector(loaded.kept.begin(), loaded.kept.end()));
            } else {
                kept += whole.empty() ? source->files[path] : std::ranges::find(whole, sheet, &Sheet::name)->rows;
            }
        }
        source->files[path] = std::move(kept);
    }
}

void refuse_parts(const Expr& expr, std::initializer_list<Op> ops, std::string_view role) {
    const std::map<Op, std::string_view> reasons{
        {Op::Field, "A field cannot stand in {}."},
        {Op::Integral, "An integral cannot stand in {}. Report it under [quantities]."},
        {Op::Normal, "A normal, or a derivative such as u_n, cannot stand in {}: it belongs on a boundary."},
        {Op::Delta, "delta() cannot stand in {}. Put the load in an equation, or use a narrow Gaussian."}};
    for (const Op op : ops) {
        if (contains(expr, op)) {
            throw InputError(fmt::format(fmt::runtime(reasons.at(op)), role));
        }
    }
}

} // namespace pinnate
