#include "archive/text.hpp"
#include "language/editing/spans.hpp"
#include "problem/units/named_units.hpp"

#include <pinnate/editing.hpp>

#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <cmath>
#include <ranges>

namespace pinnate {
namespace {

// A new hole's radius is the box's shortest side over this.
constexpr double side_per_hole_radius = 5;

// A number is written bare, and anything else as a formula.
std::string number_or_formula(const std::string& typed) {
    std::string number(trimmed(typed));
    double value = 0;
    const auto [end, error] = std::from_chars(number.data(), number.data() + number.size(), value);
    if (error != std::errc() || end != number.data() + number.size() || !std::isfinite(value)) {
        return toml_string(typed);
    }
    try {
        find_spans("key = " + number);
        return number;
    } catch (const InputError&) {
        return toml_number(value); // such as .5
    }
}

std::vector<std::string> quoted_names(std::string typed) {
    // A region has spaces in it, and may have commas within brackets.
    const bool has_region = typed.find(" where ") != std::string::npos;
    for (int depth = 0; char& character : typed) {
        depth += static_cast<int>(character == '(') - static_cast<int>(character == ')');
        character = (character == ',' && depth == 0) || (character == ' ' && !has_region) ? '\n' : character;
    }
    std::vector<std::string> names;
    for (const auto word : std::views::split(typed, '\n')) {
        if (const std::string name(trimmed({word.begin(), word.end()})); !name.empty()) {
            names.push_back(toml_string(name));
        }
    }
    return names;
}

// A comma within brackets belongs to its formula.
std::string point_spelling(std::string_view typed) {
    std::vector<std::string> values(1);
    for (int depth = 0; const char character : typed) {
        depth += static_cast<int>(character == '(') - static_cast<int>(character == ')');
        character == ',' && depth == 0 ? (void)values.emplace_back() : values.back().push_back(character);
    }
    for (std::string& value : values) {
        value = number_or_formula(std::string(trimmed(value)));
    }
    return toml_list(values);
}

std::string points_spelling(std::string_view typed) {
    std::vector<std::string> points;
    for (const auto point : std::views::split(typed, ';')) {
        points.push_back(point_spelling({point.begin(), point.end()}));
    }
    return points.size() == 1 ? points.front() : toml_list(points);
}

std::string points_as_typed(const ProblemText& text, const KeyPath& path) {
    const bool has_several = text.spelling(path / "0").starts_with('[');
    std::vector<std::string> items;
    for (const KeyPath& item : text.entries(path)) {
        items.push_back(has_several ? fmt::format("{}", fmt::join(names_in(text, item), ", ")) : text.value(item));
    }
    return fmt::format("{}", fmt::join(items, has_several ? "; " : ", "));
}

// The key that an entry may leave out when it has no others, as in `k = 2`; empty if there is none.
std::string implied_key(const KeyPath& entry) {
    return entry.size() != 2 ? "" : entry[0] == "parameters" ? "value" : entry[0] == "quantities" ? "formula" : "";
}

KeyPath range_of(const ProblemText& text, const KeyPath& entry) {
    return entry[0] == "domain" && !text.is_table(entry) ? entry : entry / "range";
}

void write_end(ProblemText& text, const KeyPath& range, const Cell& cell, const std::string& typed) {
    const bool is_low = cell.kind == Cell::Kind::Low;
    if (cell.optional && typed.empty() && text.value(range / (is_low ? "1" : "0")).empty()) {
        return text.remove(range);
    }
    if (!text.has(range / "1")) {
        text.set(range, toml_list({text.has(range / "0") ? text.spelling(range / "0") : "\"\"", "\"\""}));
    }
    text.set(range / (is_low ? "0" : "1"), number_or_formula(typed));
}

void move_entry(ProblemText& text, const KeyPath& from, const Cell& old_value, const KeyPath& to,
                const Cell& new_value) {
    if (text.has(to)) {
        throw InputError(fmt::format("The name '{}' is taken.", to.back()));
    }
    if (text.has(from / "random") || text.has(from / "of")) {
        throw InputError(
            fmt::format("'{}' is a function, and only a number can move to [{}].", from.back(), to.front()));
    }
    const ProblemText before = text;
    remove_entry(text, from);
    write_cell(text, to, new_value, read_cell(before, from, old_value));
    for (const Cell& cell :
         {Cell{Cell::Kind::Low, "", true}, Cell{Cell::Kind::High, "", true}, Cell{Cell::Kind::Text, "scale", true}}) {
        write_cell(text, to, cell, read_cell(before, from, cell));
    }
}

} // namespace

KeyPath path_of(const ProblemText& text, const KeyPath& entry, const Cell& cell) {
    if (cell.kind == Cell::Kind::Low || cell.kind == Cell::Kind::High) {
        return range_of(text, entry) / (cell.kind == Cell::Kind::Low ? "0" : "1");
    }
    return cell.key.empty() || (cell.key == implied_key(entry) && !text.is_table(entry)) ? entry : entry / cell.key;
}

std::string read_cell(const ProblemText& text, const KeyPath& entry, const Cell& cell) {
    const KeyPath path = path_of(text, entry, cell);
    if (cell.kind == Cell::Kind::Points) {
        return points_as_typed(text, path);
    }
    if (cell.kind == Cell::Kind::Names) {
        std::vector<std::string> items;
        std::ranges::transform(text.entries(path), std::back_inserter(items),
                               [&](const KeyPath& item) { return text.value(item); });
        return fmt::format("{}", fmt::join(items, ", "));
    }
    return cell.kind == Cell::Kind::Name ? entry.back() : text.value(path);
}

void write_cell(ProblemText& text, const KeyPath& entry, const Cell& cell, const std::string& typed) {
    if (cell.kind == Cell::Kind::Name) {
        return text.rename(entry, std::string(trimmed(typed)));
    }
    const std::string implied = implied_key(entry);
    if (!typed.empty() && !implied.empty() && cell.key != implied && text.has(entry) && !text.is_table(entry)) {
        text.set(entry, "{ " + implied + " = " + text.spelling(entry) + " }");
    }
    const KeyPath path = path_of(text, entry, cell);
    if (cell.kind == Cell::Kind::Low || cell.kind == Cell::Kind::High) {
        write_end(text, range_of(text, entry), cell, typed);
    } else if (cell.optional && typed.empty()) {
        text.remove(path);
    } else if (cell.kind == Cell::Kind::Points) {
        text.set(path, points_spelling(typed));
    } else if (cell.kind == Cell::Kind::Names) {
        text.set(path, toml_list(quoted_names(typed)));
    } else {
        text.set(path, cell.kind == Cell::Kind::Number ? number_or_formula(typed) : toml_string(typed));
    }
}

std::vector<std::string> names_in(const ProblemText& text, const KeyPath& path) {
    std::vector<std::string> names;
    const bool is_table = text.is_table(path);
    for (const KeyPath& entry : text.entries(path)) {
        const std::string name = is_table ? entry.back() : text.value(entry);
        names.push_back(name.substr(0, name.find(" where ")));
    }
    return names;
}

std::vector<KeyPath> coordinate_entries(const ProblemText& text) {
    std::vector<KeyPath> entries = text.entries({"domain"});
    std::erase_if(entries, [&](const KeyPath& entry) {
        return entry.size() < 2 || entry.back() == "coordinates" ||
               !(text.is_table(entry) || text.spelling(entry).starts_with('['));
    });
    return entries;
}

std::vector<std::string> declared_names(const ProblemText& text) {
    std::vector<std::string> names = names_in(text, {"domain", "coordinates"});
    for (const KeyPath& coordinate : coordinate_entries(text)) {
        names.push_back(coordinate.back());
    }
    for (const char* section : {"fields", "parameters", "unknowns", "define", "tables", "shapes", "boundaries"}) {
        std::ranges::move(names_in(text, {section}), std::back_inserter(names));
    }
    return names;
}

std::string unused_name(const ProblemText& text, const std::vector<std::string>& wishes) {
    std::vector<std::string> taken = declared_names(text);
    std::ranges::move(names_in(text, {"quantities"}), std::back_inserter(taken));
    for (std::size_t attempt = 0;; ++attempt) {
        std::string name =
            attempt < wishes.size() ? wishes[attempt] : wishes.front() + std::to_string(attempt - wishes.size() + 2);
        if (std::ranges::count(taken, name) == 0) {
            return name;
        }
    }
}

void remove_entry(ProblemText& text, const KeyPath& entry) {
    text.remove(entry);
    if (const KeyPath section{entry[0]}; text.is_table(section) && text.entries(section).empty()) {
        text.remove(section);
    }
}

void set_parameter_value(ProblemText& text, const std::string& name, double value, const std::string& unit) {
    if (!text.has({"parameters", name})) {
        throw InputError(fmt::format("The problem has no parameter '{}'.", name));
    }
    const bool is_random = text.has({"parameters", name, "random"});
    write_cell(text, {"parameters", name}, {Cell::Kind::Number, is_random ? "draw" : "value"},
               unit.empty() || is_random ? toml_number(value) : as_typed(value, {unit}));
}

void make_unknown(ProblemText& text, const std::string& parameter) {
    move_entry(text, {"parameters", parameter}, {Cell::Kind::Number, "value"}, {"unknowns", parameter},
               {Cell::Kind::Number, "guess"});
}

void make_parameter(ProblemText& text, const std::string& unknown) {
    move_entry(text, {"unknowns", unknown}, {Cell::Kind::Number, "guess"}, {"parameters", unknown},
               {Cell::Kind::Number, "value"});
}

KeyPath cut_hole(ProblemText& text, const Box& space, const Unit& unit) {
    if (space.size() != 2 && space.size() != 3) {
        throw InputError("A hole needs two or three coordinates in space.");
    }
    std::string sizes;
    for (const Interval& range : space) {
        sizes += as_typed(unit.from_si(range.middle()), unit, 6) + ", ";
    }
    const double radius = std::ranges::min(space, {}, &Interval::length).length() / side_per_hole_radius;
    const std::string name = unused_name(text, {"hole"});
    const std::string shape = text.value({"domain", "shape"});
    text.set({"domain", "shape"}, toml_string((shape.empty() ? "box" : shape) + " - " + name));
    text.set({"shapes", name}, toml_string(fmt::format("{}({}{})", space.size() == 2 ? "disk" : "ball", sizes,
                                                       as_typed(radius / unit.scale, unit, 3))));
    return {"shapes", name};
}

} // namespace pinnate
