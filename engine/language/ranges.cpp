#include "language/ranges.hpp"

#include "expression/units.hpp"
#include "language/reading/random_functions.hpp"
#include "problem/units/named_units.hpp"

#include <fmt/core.h>

namespace pinnate {
namespace {

std::string in_quotes(std::string_view text) {
    std::string result = "\"";
    for (const unsigned char c : text) {
        const bool needs_escape = c < ' ' || c == '"' || c == '\\' || c == 0x7f;
        result += needs_escape ? fmt::format("\\u{:04x}", c) : std::string(1, static_cast<char>(c));
    }
    return result + '"';
}

// toml++ would sort the keys, and the order of coordinates and parameters matters.
std::string to_toml(const Entry& entry) {
    if (entry.kind == Entry::Kind::Text) {
        return in_quotes(entry.passage.text);
    }
    if (entry.kind == Entry::Kind::Boolean) {
        return entry.boolean() ? "true" : "false";
    }
    if (entry.kind == Entry::Kind::Number) {
        return fmt::format("{}", entry.number);
    }
    const bool is_table = entry.kind == Entry::Kind::Table;
    std::string text;
    for (const Entry& item : entry.items) {
        text += (text.empty() ? "" : ", ") + (is_table ? in_quotes(item.key) + " = " : "") + to_toml(item);
    }
    return is_table ? "{" + text + "}" : "[" + text + "]";
}

Entry number_entry(double value, const Unit& unit) {
    return unit.text.empty() ? Entry{.kind = Entry::Kind::Number, .number = value}
                             : Entry{.kind = Entry::Kind::Text, .passage = {as_typed(value, unit)}};
}

// Such as 2 or "2[mm]". A formula needs its range, or it would follow the parameters in it.
bool is_written_as_number(const Entry& value) {
    return value.kind == Entry::Kind::Number ||
           (holds_unit(value.passage.text) && parse_syntax(value.passage).kind == Syntax::Kind::Number);
}

void set_range(Entry& parameter, const Unit& unit, const std::map<std::string, Interval>& ranges) {
    if (parameter.kind != Entry::Kind::Table) {
        Entry value = parameter;
        value.key = "value";
        parameter = {.key = parameter.key, .items = {value}};
    }
    const auto range = ranges.find(parameter.key);
    if (range != ranges.end() || is_written_as_number(parameter.require("value"))) {
        std::erase_if(parameter.items, [](const Entry& item) { return item.key == "range"; });
    }
    if (range != ranges.end()) {
        const auto [low, high] = range->second;
        if (low <= 0) {
            std::erase_if(parameter.items, [](const Entry& item) { return item.key == "scale"; });
        }
        parameter.items.push_back(
            {.kind = Entry::Kind::List, .key = "range", .items = {number_entry(low, unit), number_entry(high, unit)}});
    }
}

} // namespace

ProblemSource with_ranges(const Problem& problem, const std::map<std::string, Interval>& ranges) {
    Entry file = parse_toml(problem.source);
    ProblemSource source = *problem.source;
    source.text.clear();
    for (Entry& entry : file.items) {
        for (Entry& item : entry.items) {
            if (entry.key == "parameters" && !is_random_function(item)) {
                set_range(item, unit_named(problem, item.key), ranges);
            }
        }
        source.text += fmt::format("{} = {}\n", in_quotes(entry.key), to_toml(entry));
    }
    return source;
}

} // namespace pinnate
