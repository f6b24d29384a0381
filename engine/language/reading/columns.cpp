#include "language/reading/columns.hpp"

#include "archive/csv_doubts.hpp"
#include "archive/csv_layout.hpp"
#include "base/suggestion.hpp"

#include <pinnate/editing.hpp>

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

namespace pinnate {
namespace {

const Entry* scale_of(const Entry* column) {
    return column != nullptr && column->kind == Entry::Kind::Table ? column->find("scale") : nullptr;
}

bool names_header(const Entry* column) {
    return column != nullptr && (column->kind != Entry::Kind::Table || column->find("name") != nullptr);
}

const Entry* column_entry(const Entry& settings, const std::string& name) {
    const Entry* columns = settings.find("columns");
    return columns != nullptr ? columns->find(name) : nullptr;
}

} // namespace

const std::string& header_asked_for(const Entry& column) {
    if (column.kind != Entry::Kind::Table) {
        return column.text().text;
    }
    column.allow_keys({"name", "scale"});
    const Entry* name = column.find("name");
    return name != nullptr ? name->text().text : column.key;
}

bool has_scale(const Entry& settings, const std::string& name) {
    return scale_of(column_entry(settings, name)) != nullptr;
}

ColumnFinder::ColumnFinder(Draft& draft, const Entry& settings, std::vector<std::string> names)
    : m_draft(draft), m_settings(settings), m_names(std::move(names)) {
    std::ranges::transform(settings.section("columns"), std::back_inserter(m_names), header_asked_for);
    m_table = draft.load_csv(settings.require("file"), m_names);
}

std::string ColumnFinder::file() const {
    const std::filesystem::path path = table().file;
    return path.is_absolute() ? path.filename().string() : table().file;
}

const Entry* ColumnFinder::entry_for(const std::string& name) const {
    return column_entry(m_settings, name);
}

std::optional<std::size_t> ColumnFinder::locate(const std::string& name) const {
    if (const Entry* entry = entry_for(name)) {
        return find_header(table(), header_asked_for(*entry), m_names);
    }
    const auto takes_name = [&](const Entry& other) { return header_asked_for(other) == name; };
    return std::ranges::any_of(m_settings.section("columns"), takes_name) ? std::nullopt
                                                                          : find_header(table(), name, m_names);
}

std::string ColumnFinder::advice_on_copy() const {
    return table().is_abridged ? " The project keeps only the columns that were in use: add the file again for another."
                               : "";
}

void ColumnFinder::refuse_absent(const std::string& name) const {
    const std::string headers = listed(table().headers, "and");
    if (const Entry* entry = entry_for(name)) {
        const std::string& wanted = header_asked_for(*entry);
        entry->fail(fmt::format("'{}' has no column '{}', only {}.{}{}", file(), wanted, headers,
                                did_you_mean(wanted, table().headers), advice_on_copy()));
    }
    m_settings.require("file").fail(
        fmt::format("'{0}' has no column for '{1}', only {2}. Name it with columns = {{ {1} = \"...\" }}.{3}", file(),
                    name, headers, advice_on_copy()));
}

const ColumnFinder::Column* ColumnFinder::find(const std::string& name) {
    const std::optional<std::size_t> position = locate(name);
    if (!position && entry_for(name) != nullptr) {
        refuse_absent(name);
    }
    return position ? &take(*position, {.name = name, .is_named = true}) : nullptr;
}

const ColumnFinder::Column& ColumnFinder::require_argument(const std::string& name) {
    const std::optional<std::size_t> position = locate(name);
    if (!position) {
        refuse_absent(name);
    }
    return take(*position, {.name = name, .is_argument = true, .is_named = true});
}

const ColumnFinder::Column& ColumnFinder::require_values(const std::string& name) {
    if (const std::optional<std::size_t> position = locate(name)) {
        return take(*position, {.name = name, .is_named = true});
    }
    const std::vector<std::size_t> left = unused();
    if (left.size() != 1 || names_header(entry_for(name))) {
        refuse_absent(name);
    }
    return take(left.front(), {.name = name});
}

const ColumnFinder::Column& ColumnFinder::take(std::size_t position, Use use) {
    if (const CsvFault& fault = table().faults[position]; fault.line > 0) {
        const InputError mistake(fault.reason, {table().file, fault.line});
        if (!fault.is_doubt) {
            throw InputError(mistake);
        }
        m_draft.doubt(mistake);
    }
    const Column& written = table().columns[position];
    if (m_settings.find("missing") != nullptr) {
        use.adjusted = without_codes(position);
    }
    refuse_codes(position, use.adjusted ? *use.adjusted : written, use.is_argument);
    if (const Entry* entry = scale_of(entry_for(use.name))) {
        // Sensors may move with an unknown size.
        const bool may_move = use.is_argument && &m_settings == m_draft.file.find("data");
        FormulaReader& formulas = m_draft.formulas;
        const double scale = may_move ? formulas.value(formulas.size(*entry)) : formulas.number(*entry);
        if (scale == 0) {
            entry->fail("A column's scale cannot be zero.");
        }
        for (double& value : use.adjusted ? *use.adjusted : use.adjusted.emplace(written)) {
            value *= scale;
            if (std::isinf(value)) {
                entry->fail("This scale takes the column past the largest number.");
            }
        }
    }
    note_reading(position, use);
    const std::string name = use.name;
    const Use& kept = m_uses.emplace(position, std::move(use)).first->second;
    if (kept.name != name) {
        m_settings.fail(
            fmt::format("The column '{}' cannot be both '{}' and '{}'.", table().headers[position], kept.name, name));
    }
    m_draft.keep_column(table(), position);
    return kept.adjusted ? *kept.adjusted : written;
}

ColumnFinder::Column ColumnFinder::without_codes(std::size_t position) const {
    const Entry& codes = m_settings.require("missing");
    Column values = table().columns[position];
    for (const Entry& code : codes.kind == Entry::Kind::List ? std::span(codes.items) : std::span(&codes, 1)) {
        std::ranges::replace(values, m_draft.formulas.number(code), std::nan(""));
    }
    return values;
}

void ColumnFinder::refuse_codes(std::size_t position, const Column& values, bool is_argument) const {
    const Entry* codes = m_settings.find("missing");
    if (codes != nullptr && codes->kind == Entry::Kind::List && codes->items.empty()) {
        return;
    }
    if (const std::optional<std::size_t> row = find_missing_code(values, is_argument)) {
        m_draft.doubt(InputError(
            fmt::format("{0} in the column '{1}' looks like a logger's code for no reading. To take it as a gap, list "
                        "it beside 'file', as in missing = [{0}]. If it is a true value, write missing = [].",
                        values[*row], table().headers[position]),
            {table().file, table().lines[*row]}));
    }
}

void ColumnFinder::note_reading(std::size_t position, const Use& use) const {
    const std::string& header = table().headers[position];
    const Entry* entry = entry_for(use.name);
    if (const std::optional<std::string> note = note_on_unit(table(), position, use.name); note && !scale_of(entry)) {
        m_draft.note(*note + " A scale in 'columns' does that.");
    } else if (use.is_named && without_unit(header) != without_unit(entry ? header_asked_for(*entry) : use.name)) {
        m_draft.note(fmt::format("The column '{}' of '{}' is read as '{}'.", header, file(), use.name));
    }
}

void ColumnFinder::refuse_doubtful_headers() const {
    std::set<std::size_t> claimed;
    for (const auto& [position, use] : m_uses) {
        if (use.is_named) {
            claimed.insert(position);
        }
    }
    for (const auto& [position, use] : m_uses) {
        const std::string_view header = without_unit(table().headers[position]);
        const bool may_mislead = use.is_argument || use.name == "t" || use.name == "T";
        if (!may_mislead || !use.is_named || names_header(entry_for(use.name)) || header == use.name ||
            table().headers[position] == use.name) {
            continue;
        }
        std::optional<std::string> doubt = doubt_letter_case(table(), position, use.name, claimed);
        // Tables are read before the coordinates are declared.
        const Entry* domain = m_draft.file.find("domain");
        if (!doubt && (m_draft.vocabulary.find(header) != nullptr || (domain != nullptr && domain->find(header))) &&
            std::ranges::count(m_names, header) == 0) {
            doubt = fmt::format("No column is headed '{}', and '{}' names something else in the problem.", use.name,
                                header);
        }
        if (doubt) {
            m_draft.doubt(
                InputError(fmt::format("{} Say which column of '{}' it is, with columns = {{ {} = \"...\" }}.", *doubt,
                                       file(), use.name),
                           m_settings.require("file").location));
        }
    }
}

std::vector<std::size_t> ColumnFinder::unused() const {
    std::vector<std::size_t> positions;
    for (std::size_t position = 0; position < table().headers.size(); ++position) {
        if (!m_uses.contains(position) && !table().headers[position].empty()) {
            positions.push_back(position);
        }
    }
    return positions;
}

void ColumnFinder::note_unused() {
    std::vector<std::string> headers;
    for (const std::size_t position : unused()) {
        headers.push_back(table().headers[position]);
    }
    if (!headers.empty()) {
        m_draft.note(fmt::format("In '{}', {} not used: {}.", file(),
                                 headers.size() == 1 ? "one column is" : "these columns are", listed(headers, "and")));
    }
    // A field that was added to the problem since would otherwise go unobserved without a word.
    if (table().is_abridged && !m_draft.is_stored) {
        m_draft.note(fmt::format("'{}' has {}.{}", file(), listed(table().headers, "and"), advice_on_copy()));
    }
}

std::string ColumnFinder::spell_scale(const std::string& name, std::string_view scale) const {
    const auto use = std::ranges::find_if(m_uses, [&](const auto& each) { return each.second.name == name; });
    return fmt::format("columns = {{ {} = {{ name = {}, scale = {} }} }}", name,
                       toml_string(table().headers[use->first]), scale);
}

} // namespace pinnate
