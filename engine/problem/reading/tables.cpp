#include "problem/reading/draft.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

namespace pinnate {
namespace {

using Column = std::vector<double>;

// The column named for the table, or else the only one left.
const Column& find_values(ColumnFinder& columns, const std::string& name) {
    if (const Column* named = columns.find(name)) {
        return *named;
    }
    const std::vector<std::string> left = columns.unused();
    return columns.require(left.size() == 1 ? left.front() : name);
}

// Rows may come in any order; one without a value is a gap.
Table make_table(const CsvTable& csv, const std::vector<const Column*>& arguments, const Column& values,
                 Table::Kind kind) {
    std::map<std::array<double, 2>, double> grid;
    std::vector<std::set<double>> axes(arguments.size());
    for (std::size_t row = 0; row < values.size(); ++row) {
        if (std::isnan(values[row])) {
            continue;
        }
        std::array<double, 2> point{};
        for (std::size_t i = 0; i < arguments.size(); ++i) {
            point.at(i) = (*arguments[i])[row];
            if (std::isnan(point.at(i))) {
                throw InputError("This row has a value, but lacks an argument.", {csv.file, csv.lines[row]});
            }
            axes[i].insert(point.at(i));
        }
        if (grid.emplace(point, values[row]).first->second != values[row]) {
            throw InputError("An earlier row gives another value at the same argument. For jumps, write "
                             "interpolate = \"step\" and give each argument once.",
                             {csv.file, csv.lines[row]});
        }
    }
    std::vector<Column> knots;
    knots.reserve(axes.size());
    for (const std::set<double>& axis : axes) {
        knots.emplace_back(axis.begin(), axis.end());
    }
    Column ordered;
    ordered.reserve(grid.size());
    for (const auto& [point, value] : grid) {
        ordered.push_back(value);
    }
    return {std::move(knots), std::move(ordered), kind};
}

Table::Kind read_kind(const Entry& table) {
    const Entry* entry = table.find("interpolate");
    const std::string name = entry != nullptr ? entry->one_of({"linear", "smooth", "step"}) : "linear";
    return name == "linear" ? Table::Kind::Linear : name == "smooth" ? Table::Kind::Smooth : Table::Kind::Step;
}

void declare_table(Draft& draft, const Entry& entry) {
    entry.allow_keys({"file", "of", "interpolate", "columns"});
    const std::span<const Entry> of = entry.require("of").list();
    if (of.empty() || of.size() > 2) {
        entry.require("of").fail("A table takes one or two arguments.");
    }
    std::vector<std::string> names{entry.key};
    std::ranges::transform(of, std::back_inserter(names), [](const Entry& argument) { return argument.text().text; });
    if (const Entry* renamed = entry.find("columns")) {
        renamed->allow_keys(names);
    }
    ColumnFinder columns(draft, entry, names);
    std::vector<const Column*> arguments;
    for (const Entry& argument : of) {
        arguments.push_back(&columns.require(argument.passage.text));
    }
    const Column& values = find_values(columns, entry.key);
    Symbol& symbol = draft.vocabulary.declare({Symbol::Kind::Table, entry.key, entry.key_location});
    symbol.texts.assign(of.begin(), of.end());
    symbol.table = located(entry.location, [&] {
        return std::make_shared<const Table>(make_table(columns.table(), arguments, values, read_kind(entry)));
    });
}

} // namespace

void declare_tables(Draft& draft) {
    constexpr std::size_t most_tables = 64;
    const std::span<const Entry> tables = draft.file.section("tables");
    if (tables.size() > most_tables) {
        tables[most_tables].fail_at_key(fmt::format("A problem is limited to {} tables.", most_tables));
    }
    for (const Entry& entry : tables) {
        declare_table(draft, entry);
    }
}

} // namespace pinnate
