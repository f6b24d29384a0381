#include "problem/reading/draft.hpp"

#include "archive/csv_records.hpp"
#include "archive/files.hpp"
#include "base/suggestion.hpp"
#include "expression/calculus.hpp"

#include <fmt/core.h>

#include <algorithm>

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

const Symbol& Draft::field_named(const Entry& entry, const std::string& name) const {
    const Symbol* symbol = vocabulary.find(name);
    if (symbol == nullptr || symbol->kind != Symbol::Kind::Field) {
        const std::vector<std::string> known = vocabulary.names(Symbol::Kind::Field);
        entry.fail_at_key(
            fmt::format("Expected a field, {}, but found '{}'.{}", listed(known), name, did_you_mean(name, known)));
    }
    return *symbol;
}

CsvTable Draft::load_csv(const Entry& name) {
    const std::string& path = name.text().text;
    if (!source->files.contains(path)) {
        if (!folder) {
            name.fail(
                fmt::format("The file '{}' is not among those kept with this problem. Add it to the project.", path));
        }
        try {
            source->files[path] = decode_text(read_file(*folder / path, largest_table_file));
        } catch (const InputError& error) {
            name.fail(error.what());
        }
    }
    return parse_csv(source->files.at(path), path);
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

ColumnFinder::ColumnFinder(Draft& draft, const Entry& settings, std::vector<std::string> names)
    : m_draft(draft), m_settings(settings), m_table(draft.load_csv(settings.require("file"))),
      m_names(std::move(names)) {
    for (const Entry& renamed : settings.section("columns")) {
        m_names.push_back(renamed.text().text);
    }
}

const std::vector<double>* ColumnFinder::find(const std::string& name) {
    const Entry* columns = m_settings.find("columns");
    const Entry* renamed = columns != nullptr ? columns->find(name) : nullptr;
    const auto takes_name = [&](const Entry& other) { return other.passage.text == name; };
    if (renamed == nullptr && std::ranges::any_of(m_settings.section("columns"), takes_name)) {
        return nullptr;
    }
    const std::string& wanted = renamed != nullptr ? renamed->passage.text : name;
    const std::vector<double>* column = find_column(m_table, wanted, m_names);
    if (column == nullptr) {
        if (renamed != nullptr) {
            renamed->fail(fmt::format("'{}' has no column '{}', only {}.{}", m_table.file, wanted,
                                      listed(m_table.headers, "and"), did_you_mean(wanted, m_table.headers)));
        }
        return nullptr;
    }
    const auto position = static_cast<std::size_t>(column - m_table.columns.data());
    const std::string& header = m_table.headers[position];
    if (const std::string& taken = m_meanings.emplace(position, name).first->second; taken != name) {
        m_settings.fail(fmt::format("The column '{}' cannot be both '{}' and '{}'.", header, taken, name));
    }
    if (header != name && (header.ends_with(')') || header.ends_with(']'))) {
        m_draft.note(fmt::format("The column '{}' of '{}' is read as '{}' as it stands: units are not converted.",
                                 header, m_table.file, name));
    } else if (header != wanted) {
        m_draft.note(fmt::format("The column '{}' of '{}' is read as '{}'.", header, m_table.file, name));
    }
    return column;
}

const std::vector<double>& ColumnFinder::require(const std::string& name) {
    const std::vector<double>* column = find(name);
    if (column == nullptr) {
        m_settings.require("file").fail(
            fmt::format("'{0}' has no column for '{1}', only {2}. Name it with columns = {{ {1} = \"...\" }}.",
                        m_table.file, name, listed(m_table.headers, "and")));
    }
    return *column;
}

std::vector<std::string> ColumnFinder::unused() const {
    std::vector<std::string> headers;
    for (std::size_t position = 0; position < m_table.headers.size(); ++position) {
        if (!m_meanings.contains(position) && !m_table.headers[position].empty()) {
            headers.push_back(m_table.headers[position]);
        }
    }
    return headers;
}

void ColumnFinder::note_unused() {
    if (const std::vector<std::string> headers = unused(); !headers.empty()) {
        m_draft.note(fmt::format("In '{}', {} not used: {}.", m_table.file,
                                 headers.size() == 1 ? "one column is" : "these columns are", listed(headers, "and")));
    }
}

} // namespace pinnate
