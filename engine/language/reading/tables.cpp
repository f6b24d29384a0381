#include "language/reading/columns.hpp"
#include "problem/units/named_units.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

namespace pinnate {
namespace {

using TableColumn = std::vector<double>;

// Rows may come in any order; one without a value is a gap.
Table make_table(const CsvTable& csv, const std::vector<const TableColumn*>& arguments, const TableColumn& values,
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
    std::vector<TableColumn> knots;
    knots.reserve(axes.size());
    for (const std::set<double>& axis : axes) {
        knots.emplace_back(axis.begin(), axis.end());
    }
    TableColumn ordered;
    ordered.reserve(grid.size());
    for (const auto& [point, value] : grid) {
        ordered.push_back(value);
    }
    return {std::move(knots), std::move(ordered), kind};
}

// Of replicates, without their gaps.
TableColumn row_means(const std::vector<const TableColumn*>& readings) {
    TableColumn means(readings.front()->size());
    for (std::size_t row = 0; row < means.size(); ++row) {
        double count = 0;
        for (const TableColumn* column : readings) {
            if (!std::isnan((*column)[row])) {
                means[row] += (*column)[row];
                ++count;
            }
        }
        means[row] = count > 0 ? means[row] / count : std::nan("");
    }
    return means;
}

Table::Kind read_kind(const Entry& table) {
    const Entry* entry = table.find("interpolate");
    const std::string name = entry != nullptr ? entry->one_of({"linear", "smooth", "step"}) : "linear";
    return name == "linear" ? Table::Kind::Linear : name == "smooth" ? Table::Kind::Smooth : Table::Kind::Step;
}

Symbol::Beyond read_beyond(const Entry& table) {
    const Entry* entry = table.find("beyond");
    if (entry == nullptr) {
        return Symbol::Beyond::Unstated;
    }
    if (entry->one_of({"constant", "linear"}) == "constant") {
        return Symbol::Beyond::Constant;
    }
    if (read_kind(table) == Table::Kind::Step) {
        entry->fail("A table of steps has no slope to go on with. Write beyond = \"constant\".");
    }
    return Symbol::Beyond::Linear;
}

// Interpolating across rows without a value makes up what the file says is not known.
void refuse_gaps(Draft& draft, const Symbol& symbol, const CsvTable& csv,
                 const std::vector<const TableColumn*>& arguments, const TableColumn& values) {
    for (std::size_t row = 0; row < values.size(); ++row) {
        for (std::size_t i = 0; std::isnan(values[row]) && i < arguments.size(); ++i) {
            const TableColumn& knots = symbol.table->knots()[i];
            const double at = (*arguments[i])[row];
            const auto next = std::ranges::lower_bound(knots, at);
            if (at > knots.front() && at < knots.back() && *next != at) {
                return draft.doubt(
                    InputError(fmt::format("The table '{}' has a gap: no value between {} = {} and {}. Fill it in, or "
                                           "write gaps = \"bridge\" beside 'file' to interpolate across.",
                                           symbol.name, symbol.texts[i].passage.text,
                                           argument_text(draft.vocabulary, symbol.name, i, *(next - 1)),
                                           argument_text(draft.vocabulary, symbol.name, i, *next)),
                               {csv.file, csv.lines[row]}));
            }
        }
    }
}

// A logger that was off leaves no empty rows, but a hole among even steps.
void note_hole(Draft& draft, const Symbol& symbol) {
    constexpr double fewest_steps_missed = 3.5;
    const TableColumn& knots = symbol.table->knots().front();
    if (knots.size() < 4 || symbol.table->kind() == Table::Kind::Step) {
        return;
    }
    for (std::size_t i = 2; i + 1 < knots.size(); ++i) {
        const double before = knots[i - 1] - knots[i - 2];
        const double after = knots[i + 1] - knots[i];
        if (std::abs(after - before) < before / 10 && knots[i] - knots[i - 1] > fewest_steps_missed * before) {
            return draft.note(fmt::format("The table '{}' has no row between {} = {} and {}, and is "
                                          "interpolated across.",
                                          symbol.name, symbol.texts[0].passage.text,
                                          argument_text(draft.vocabulary, symbol.name, 0, knots[i - 1]),
                                          argument_text(draft.vocabulary, symbol.name, 0, knots[i])));
        }
    }
}

void declare_table(Draft& draft, const Entry& entry) {
    entry.allow_keys(file_keys({"of", "interpolate", "beyond", "gaps"}));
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
    std::vector<const TableColumn*> arguments;
    for (const Entry& argument : of) {
        arguments.push_back(&columns.require_argument(argument.passage.text));
    }
    std::vector<const TableColumn*> readings{&columns.require_values(entry.key)};
    std::ranges::copy(columns.replicates(entry.key), std::back_inserter(readings));
    const TableColumn values = row_means(readings);
    columns.refuse_doubtful_headers();
    Symbol& symbol = draft.vocabulary.declare({Symbol::Kind::Table, entry.key, entry.key_location});
    symbol.texts.assign(of.begin(), of.end());
    symbol.table = located(entry.location, [&] {
        return std::make_shared<const Table>(make_table(columns.table(), arguments, values, read_kind(entry)));
    });
    symbol.beyond = read_beyond(entry);
    if (const Entry* gaps = entry.find("gaps"); gaps == nullptr || gaps->one_of({"refuse", "bridge"}) == "refuse") {
        refuse_gaps(draft, symbol, columns.table(), arguments, values);
        note_hole(draft, symbol);
    }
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
