#pragma once

// Units of measurement. Coordinates, fields and formulas are held in SI, and converted as they are shown. Parameters,
// unknowns and quantities are held in their own units already.

#include <array>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace pinnate {

struct Problem;

// The powers of the kilogram, ampere, mole, candela, metre, second and kelvin. Angles have none.
struct Dimension {
    std::array<double, 7> powers{};

    bool operator==(const Dimension& other) const;
};

struct Unit {
    std::string text;  // such as "W/(m*K)"; empty for a plain number
    double scale = 1;  // its size in SI
    double offset = 0; // where its zero lies in SI: 273.15 for degC
    Dimension dimension;

    // Both keep a short decimal short, so that 2[cm] and 20[mm] are the same number.
    [[nodiscard]] double to_si(double value) const;
    [[nodiscard]] double from_si(double value) const;
    [[nodiscard]] std::vector<double> to_si(std::vector<double> values) const;
    [[nodiscard]] std::vector<double> from_si(std::vector<double> values) const;
    [[nodiscard]] bool is_si() const { return scale == 1 && offset == 0; }
    // The unit of an error, a spread or any other difference: for degC, K.
    [[nodiscard]] Unit difference() const;
};

// From text such as "mm", "°C", "W/(m*K)" or "W m-2". Throws InputError if it is unknown or ambiguous.
Unit parse_unit(std::string_view text);

// 1e-3 for "mm". Throws InputError for what is no length.
double metres_in(std::string_view unit);

// A number as a formula writes it, taken apart: "4" and "mm" for "4[mm]". The second is empty if it has no unit.
std::pair<std::string_view, std::string_view> split_unit(std::string_view number);

// For reading: "W/(m²·K)" for "W/(m^2*K)", and "°C" for "degC".
std::string typeset_unit(std::string_view text);
// "x [mm]", or the name alone if there is no unit.
std::string labelled(std::string_view name, std::string_view unit);
inline std::string labelled(std::string_view name, const Unit& unit) {
    return labelled(name, unit.text);
}
// "4 mm", or the number alone.
std::string with_unit(std::string_view number, std::string_view unit);
inline std::string with_unit(std::string_view number, const Unit& unit) {
    return with_unit(number, unit.text);
}

// The units' texts, for those names that have one.
using UnitNames = std::map<std::string, std::string>;

// Empty for a name that has none.
std::string unit_in(const UnitNames& units, const std::string& name);
// "Units: x in mm, T in degC.", of those among `names` that have one. Nothing if none has.
std::optional<std::string> note_on_units(const UnitNames& units, const std::vector<std::string>& names);

// Whether a unit stands anywhere in the problem's file. If none does, all units below are plain numbers.
bool has_units(const Problem& problem);

// The unit in which to show a coordinate, a field, a parameter, a definition, or a formula of those. Throws InputError
// if the formula's dimensions do not agree.
Unit unit_of(const Problem& problem, std::string_view formula);
Unit unit_of_quantity(const Problem& problem, std::string_view name);
// Of the parameters, the unknown numbers and the quantities.
UnitNames unit_names(const Problem& problem);

// The value of text such as "4[mm]" or "2*L" in `unit`. A plain number is taken to be in that unit already. `settings`
// change parameters first. Throws InputError for another dimension, and as number_in() does.
double number_in_unit(const Problem& problem, std::string_view text, const Unit& unit,
                      const std::map<std::string, double>& settings = {});

} // namespace pinnate
