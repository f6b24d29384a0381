#include "base/suggestion.hpp"
#include "expression/calculus.hpp"
#include "language/limits/limits.hpp"
#include "language/reading/draft.hpp"
#include "language/reading/parts.hpp"
#include "language/reading/random_functions.hpp"
#include "language/units/shown_units.hpp"
#include "problem/coordinate_system.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <numbers>
#include <numeric>

namespace pinnate {
namespace {

// An angle may exceed a full turn by this factor, so that 6.284 counts as one.
constexpr double most_turns = 1.001;
// A polar angle may exceed pi by this.
constexpr double polar_angle_rounding = 1e-12;

constexpr int most_coordinates = 1000; // and time

bool is_function(const Entry& unknown) {
    return unknown.kind == Entry::Kind::Table && unknown.find("of") != nullptr;
}

void declare_field(Draft& draft, const std::string& name, const Location& location, bool unknown) {
    std::vector<Field>& fields = draft.problem.fields;
    if (fields.size() == most_fields) {
        throw InputError(fmt::format("A problem is limited to {} real fields.", most_fields), location);
    }
    draft.vocabulary.declare({Symbol::Kind::Field, name, location, static_cast<int>(fields.size())});
    fields.push_back({.name = name, .unknown = unknown});
}

void declare_fields(Draft& draft) {
    const Entry& fields = draft.file.require("fields");
    const Entry* complex = draft.file.find("complex");
    const std::span<const Entry> complex_names = complex != nullptr ? complex->list() : std::span<const Entry>();
    for (const Entry& entry : fields.list()) {
        const std::string name = field_name_in(entry);
        if (name.ends_with(')')) {
            entry.fail("Give the field's name alone. Every field depends on all the coordinates: fields on fewer "
                       "coordinates are not supported yet.");
        }
        if (std::ranges::any_of(complex_names, [&](const Entry& other) { return other.text().text == name; })) {
            const int index = static_cast<int>(draft.problem.fields.size());
            draft.vocabulary.declare({Symbol::Kind::Field, name, entry.location, index, 2});
            declare_field(draft, name + "_re", entry.location, false);
            declare_field(draft, name + "_im", entry.location, false);
        } else {
            declare_field(draft, name, entry.location, false);
        }
    }
    if (draft.problem.fields.empty()) {
        fields.fail("A problem needs at least one field, as in fields = [\"u\"].");
    }
    for (const Entry& entry : complex_names) {
        if (const Symbol* symbol = draft.vocabulary.find(entry.text().text); symbol == nullptr || symbol->count != 2) {
            entry.fail(fmt::format("'{}' must be listed in 'fields' too.", entry.passage.text));
        }
        draft.vocabulary.has_complex_fields = true;
    }
}

void declare_parameter(Draft& draft, const Entry& entry, bool unknown) {
    const std::string value_key = unknown ? "guess" : "value";
    const bool is_table = entry.kind == Entry::Kind::Table;
    if (is_table) {
        entry.allow_keys({value_key, "range", "scale"});
    } else if (unknown) {
        entry.fail(fmt::format("Write an unknown as {} = {{ guess = 1 }}.", entry.key));
    }
    std::vector<Parameter>& parameters = draft.problem.parameters;
    if (parameters.size() == most_parameters) {
        entry.fail_at_key(fmt::format("A problem is limited to {} parameters and unknowns.", most_parameters));
    }
    Symbol& symbol = draft.vocabulary.declare(
        {Symbol::Kind::Parameter, entry.key, entry.key_location, static_cast<int>(parameters.size())});
    symbol.texts = {is_table ? entry.require(value_key) : entry};
    symbol.texts[0].key = entry.key;
    // The range is read later, when every name that it may use is known.
    const bool has_range = is_table && entry.find("range") != nullptr;
    parameters.push_back(
        {.name = entry.key, .range = has_range ? std::optional(Interval{}) : std::nullopt, .unknown = unknown});
    draft.vocabulary.parameter_values.push_back(0);
}

// Settings are kept under the parameters' own spelling.
void check_settings(Draft& draft) {
    std::map<std::string, double> settings;
    for (const auto& [name, value] : draft.source->settings) {
        const Symbol* symbol = draft.vocabulary.find(name);
        const std::vector<Parameter>& parameters = draft.problem.parameters;
        const bool is_draw =
            symbol != nullptr && std::ranges::count(parameters, symbol->name, &Parameter::function) > 0;
        settings[is_draw ? symbol->name : parameters[draft.vocabulary.setting_index(name, value)].name] = value;
    }
    draft.source->settings = std::move(settings);
}

bool is_domain_option(const Entry& entry) {
    const bool is_range = entry.kind == Entry::Kind::List || entry.kind == Entry::Kind::Table;
    return entry.key == "shape" || entry.key == "system" || (entry.key == "time" && !is_range);
}

// Returns the entry that holds the range of each coordinate that it adds.
std::vector<const Entry*> declare_coordinate(Draft& draft, const Entry& entry) {
    std::vector<Coordinate>& coordinates = draft.problem.coordinates;
    const auto add = [&](const std::string& name) {
        const bool has_time = draft.vocabulary.index_of("t", Symbol::Kind::Coordinate) || name == "t";
        if (std::ssize(coordinates) >= most_coordinates + (has_time ? 1 : 0)) {
            entry.fail_at_key("A problem is limited to 1,000 coordinates besides t.");
        }
        draft.vocabulary.declare(
            {Symbol::Kind::Coordinate, name, entry.key_location, static_cast<int>(coordinates.size())});
        coordinates.push_back({.name = name});
    };
    if (entry.kind != Entry::Kind::Table) {
        add(entry.key);
        return {&entry};
    }
    entry.allow_keys({"range", "count"});
    const int count = draft.formulas.whole_number(entry.require("count"), 1, most_coordinates);
    draft.vocabulary.declare(
        {Symbol::Kind::Family, entry.key, entry.key_location, static_cast<int>(coordinates.size()), count});
    for (int k = 1; k <= count; ++k) {
        add(entry.key + std::to_string(k));
    }
    return std::vector<const Entry*>(count, &entry.require("range"));
}

void read_time(Draft& draft, const Entry& domain) {
    Vocabulary& vocabulary = draft.vocabulary;
    if (const Entry* time = domain.find("time"); time != nullptr && is_domain_option(*time)) {
        std::vector<std::string> choices = vocabulary.names(Symbol::Kind::Coordinate);
        choices.emplace_back("none");
        draft.problem.time = vocabulary.index_of(time->one_of(choices), Symbol::Kind::Coordinate);
        return;
    }
    draft.problem.time = vocabulary.index_of("t", Symbol::Kind::Coordinate);
    for (const char* name : {"time", "tau"}) {
        if (vocabulary.index_of(name, Symbol::Kind::Coordinate)) {
            vocabulary.doubtful_time = vocabulary.find(name)->name;
            draft.note(fmt::format("'{}' is treated as space. Time is 't', or the coordinate that time = \"...\" "
                                   "names in [domain].",
                                   vocabulary.doubtful_time));
        }
    }
}

void read_system(Draft& draft, const Entry& system) {
    const std::string& name = system.one_of({"cartesian", "cylindrical", "spherical"});
    draft.vocabulary.declares_system = true;
    if (name == "cartesian") {
        return;
    }
    const bool spherical = name == "spherical";
    draft.problem.system = spherical ? CoordinateSystem::Spherical : CoordinateSystem::Cylindrical;
    const VectorCalculus calculus(draft.problem);
    if (!calculus.radius()) {
        system.fail(fmt::format("A {} system needs its radius as a coordinate named 'r'.", name));
    }
    if (const std::optional<int> stray = calculus.stray_coordinate()) {
        system.fail(fmt::format("'{}' has no role in a {} system, whose coordinates are {}.",
                                draft.problem.coordinates[*stray].name, name,
                                spherical ? "r, the polar angle theta and, only with it, the azimuth phi"
                                          : "r, an angle theta and an axis z"));
    }
}

// Catches angles in degrees, and the convention in which theta and phi trade roles.
void require_range_fits_system(const Problem& problem, int index, Interval range, const Entry& entry) {
    constexpr double pi = std::numbers::pi;
    const VectorCalculus calculus(problem);
    if (index == calculus.radius()) {
        if (range.low < 0) {
            entry.fail("A radius cannot be negative.");
        }
    } else if (index == calculus.azimuth()) {
        if (range.length() > most_turns * 2 * pi) {
            entry.fail("Angles are in radians, and this one makes more than a full turn of \"2*pi\".");
        }
    } else if (const bool is_polar = !is_constant(calculus.measure_along(index), 1);
               is_polar && (range.low < 0 || range.high > pi + polar_angle_rounding)) {
        entry.fail("'theta' is the polar angle, in radians from the axis, so it lies between 0 and \"pi\". The angle "
                   "around the axis is 'phi'.");
    }
}

void refuse_ambiguous_names(Draft& draft) {
    const Vocabulary& vocabulary = draft.vocabulary;
    const bool has_space = !draft.problem.space().empty();
    for (const auto& [spelling, symbol] : vocabulary.symbols) {
        std::optional<DerivativeName> derivative = vocabulary.as_derivative(spelling);
        derivative = derivative ? derivative : vocabulary.as_derivative(spelling, Symbol::Kind::Vector);
        if (derivative && (has_space || std::ranges::count(derivative->by, DerivativeName::along_normal) == 0)) {
            throw InputError(fmt::format("'{}' also reads as a derivative of '{}'. Choose another name.", symbol.name,
                                         derivative->of->name),
                             symbol.location);
        }
    }
    if (vocabulary.index_of("n", Symbol::Kind::Coordinate)) {
        draft.note("The suffix _n differentiates by the coordinate 'n', not along the normal.");
    }
    if (const Symbol* unit = vocabulary.find("i"); unit != nullptr && vocabulary.has_complex_fields) {
        throw InputError("With a complex field, 'i' is the imaginary unit. Choose another name.", unit->location);
    }
}

void read_arguments(Draft& draft, const Entry& function) {
    std::set<int> arguments;
    for (const Entry& argument : function.require("of").list()) {
        const Syntax name = parse_syntax(argument.text());
        if (const Symbol* symbol = draft.vocabulary.find(name.name);
            symbol != nullptr && symbol->kind == Symbol::Kind::Field) {
            if (function.require("of").list().size() > 1 || name.kind != Syntax::Kind::Name || symbol->count > 1 ||
                draft.problem.fields[symbol->index].unknown) {
                name.fail("An unknown law is a function of one real field, and of nothing else.");
            }
            draft.problem.fields[draft.vocabulary.find(function.key)->index].argument = symbol->index;
            return;
        }
        if (draft.vocabulary.index_of(name.name, Symbol::Kind::Definition) ||
            draft.vocabulary.as_derivative(name.name)) {
            name.fail("An unknown function is of coordinates, or of one field. Give this a field and an equation of "
                      "its own.");
        }
        arguments.insert(draft.formulas.coordinate_index(name));
    }
    if (arguments.empty()) {
        function.fail("An unknown function needs a coordinate in 'of'. For a number, leave 'of' out.");
    }
    draft.problem.fields[draft.vocabulary.find(function.key)->index].of.assign(arguments.begin(), arguments.end());
}

void read_parameter(Draft& draft, const Entry& entry) {
    draft.formulas.meaning_of(entry.key);
    const int index = draft.vocabulary.find(entry.key)->index;
    Parameter& result = draft.problem.parameters[index];
    result.value = draft.vocabulary.parameter_values[index];
    if (entry.kind != Entry::Kind::Table) {
        return;
    }
    if (const Entry* scale = entry.find("scale")) {
        result.logarithmic = scale->one_of({"linear", "log"}) == "log";
    }
    if (result.range) {
        const auto [low, high] = draft.formulas.interval(entry.require("range"));
        const Unit unit = parameter_unit(draft.problem, draft.vocabulary, *draft.vocabulary.find(entry.key));
        result.range = {unit.from_si(low), unit.from_si(high)};
    }
    if (result.logarithmic && (result.range ? result.range->low : result.value) <= 0) {
        entry.fail(fmt::format("On a log scale, '{}' and its range must be above zero.", entry.key));
    }
    if (result.unknown && result.range && (result.value < result.range->low || result.value > result.range->high)) {
        entry.fail(fmt::format("The guess for '{}', {}, lies outside its range.", entry.key, result.value));
    }
}

} // namespace

void declare_names(Draft& draft) {
    declare_fields(draft);
    for (const Entry& entry : draft.file.section("parameters")) {
        if (!is_random_function(entry)) {
            declare_parameter(draft, entry, false);
        }
    }
    declare_random_functions(draft);
    declare_limits(draft);
    for (const Entry& entry : draft.file.section("unknowns")) {
        if (is_function(entry)) {
            entry.allow_keys({"guess", "of"});
            declare_field(draft, entry.key, entry.key_location, true);
        } else {
            declare_parameter(draft, entry, true);
        }
    }
    for (const Entry& entry : draft.file.section("define")) {
        draft.vocabulary.declare({Symbol::Kind::Definition, entry.key, entry.key_location}).texts = {entry};
    }
    check_settings(draft);
}

void read_coordinates(Draft& draft) {
    const Entry& domain = draft.file.require("domain");
    std::vector<const Entry*> ranges;
    const Entry* of_shape = coordinates_of_shape(domain);
    for (const Entry& entry : domain.table()) {
        if (&entry == of_shape) {
            for (const Entry& name : entry.items) {
                declare_coordinate(draft,
                                   {.kind = Entry::Kind::List, .key = name.text().text, .key_location = name.location});
                ranges.push_back(of_shape);
            }
            continue;
        }
        if (entry.kind == Entry::Kind::Text && !is_domain_option(entry)) {
            entry.fail_at_key(fmt::format("Expected [low, high] for '{}'.{}", entry.key,
                                          did_you_mean(entry.key, {"shape", "system", "time"})));
        }
        if (!is_domain_option(entry)) {
            std::ranges::copy(declare_coordinate(draft, entry), std::back_inserter(ranges));
        }
    }
    if (ranges.empty()) {
        domain.fail("The domain needs a coordinate, as in x = [0, 1].");
    }
    read_time(draft, domain);
    const Entry* system = domain.find("system");
    if (system != nullptr) {
        read_system(draft, *system);
    }
    for (Field& entry : draft.problem.fields) {
        entry.of.resize(ranges.size());
        std::iota(entry.of.begin(), entry.of.end(), 0);
    }
    for (const Entry& entry : draft.file.section("unknowns")) {
        if (is_function(entry)) {
            read_arguments(draft, entry);
        }
    }
    reach_beyond_ends(draft);
    if (of_shape != nullptr) {
        take_ranges_from_shape(draft, *of_shape);
    }
    for (int index = 0; index < std::ssize(ranges); ++index) {
        if (ranges[index] == of_shape) {
            require_range_fits_system(draft.problem, index, draft.range_of(index), *of_shape);
            continue;
        }
        require_range_fits_system(draft.problem, index, draft.formulas.bounds(*ranges[index]), *ranges[index]);
        draft.problem.coordinates[index].low = draft.formulas.size(ranges[index]->items[0]);
        draft.problem.coordinates[index].high = draft.formulas.size(ranges[index]->items[1]);
    }
}

void read_declared_values(Draft& draft) {
    refuse_ambiguous_names(draft);
    read_random_functions(draft);
    for (const char* section : {"parameters", "unknowns"}) {
        for (const Entry& entry : draft.file.section(section)) {
            if (!is_function(entry)) {
                read_parameter(draft, entry);
            }
        }
    }
    for (const char* section : {"tables", "define"}) {
        for (const Entry& entry : draft.file.section(section)) {
            draft.formulas.meaning_of(entry.key);
        }
    }
}

} // namespace pinnate
