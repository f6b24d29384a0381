#include "expression/units.hpp"

#include "expression/expr.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cctype>
#include <charconv>
#include <cmath>
#include <limits>

namespace pinnate {
namespace {

// The decimal of 13 digits that a result misses only by the rounding of terms of the given size, if there is one.
double without_rounding(double value, double size) {
    std::array<char, 32> text{};
    const auto written =
        std::to_chars(text.data(), text.data() + text.size(), value, std::chars_format::scientific, 12);
    double decimal = value;
    std::from_chars(text.data(), written.ptr, decimal);
    const double rounding = 2 * std::numeric_limits<double>::epsilon() * std::max(size, std::abs(value));
    return std::abs(value) <= rounding && size > 0 ? 0 : std::abs(decimal - value) <= rounding ? decimal : value;
}

std::string product_of_symbols(const std::vector<std::pair<std::string_view, double>>& factors) {
    std::string above;
    std::string below;
    for (const auto& [symbol, power] : factors) {
        if (std::abs(power) > 1e-9) {
            std::string& side = power > 0 ? above : below;
            const std::string exponent = fmt::format("^{:.10g}", std::abs(power));
            side += fmt::format("{}{}{}", side.empty() ? "" : "*", symbol, exponent == "^1" ? "" : exponent);
        }
    }
    if (below.empty()) {
        return above;
    }
    return (above.empty() ? "1" : above) + (below.find('*') == std::string::npos ? "/" + below : "/(" + below + ")");
}

} // namespace

bool Dimension::operator==(const Dimension& other) const {
    return std::ranges::equal(powers, other.powers, [](double a, double b) { return std::abs(a - b) < 1e-9; });
}

double Unit::to_si(double value) const {
    return is_si() ? value : without_rounding(value * scale + offset, offset);
}

double Unit::from_si(double value) const {
    return is_si() ? value : without_rounding((value - offset) / scale, offset / scale);
}

std::vector<double> Unit::to_si(std::vector<double> values) const {
    std::ranges::for_each(values, [&](double& value) { value = to_si(value); });
    return values;
}

std::vector<double> Unit::from_si(std::vector<double> values) const {
    std::ranges::for_each(values, [&](double& value) { value = from_si(value); });
    return values;
}

Unit Unit::difference() const {
    return offset == 0 ? *this : Unit{scale == 1 ? "K" : "delta_degF", scale, 0, dimension};
}

Dimension combined(Dimension a, const Dimension& b, double power) {
    for (std::size_t base = 0; base < a.powers.size(); ++base) {
        a.powers.at(base) += power * b.powers.at(base);
    }
    return a;
}

// The spelling with the fewest symbols, of which one at most is derived. That is best if it leaves no seconds over, as
// in W/m^3 for Pa/s. Of two as good, the earlier in the table.
Unit si_unit(const Dimension& dimension) {
    struct Derived {
        std::string_view symbol;
        Dimension dimension;
    };
    // clang-format off
    static constexpr auto derived = std::to_array<Derived>({
        {"", {}}, {"W", {{1, 0, 0, 0, 2, -3, 0}}}, {"N", {{1, 0, 0, 0, 1, -2, 0}}}, {"Pa", {{1, 0, 0, 0, -1, -2, 0}}},
        {"J", {{1, 0, 0, 0, 2, -2, 0}}}, {"V", {{1, -1, 0, 0, 2, -3, 0}}}, {"C", {{0, 1, 0, 0, 0, 1, 0}}},
        {"T", {{1, -1, 0, 0, 0, -2, 0}}}, {"F", {{-1, 2, 0, 0, -2, 4, 0}}}, {"H", {{1, -2, 0, 0, 2, -2, 0}}},
        {"ohm", {{1, -2, 0, 0, 2, -3, 0}}}, {"S", {{-1, 2, 0, 0, -2, 3, 0}}}});
    // clang-format on
    constexpr std::array<std::string_view, 7> bases{"kg", "A", "mol", "cd", "m", "s", "K"};
    constexpr std::size_t seconds = 5;
    Unit unit{.dimension = dimension};
    double shortest = std::numeric_limits<double>::infinity();
    for (const auto& [symbol, own] : derived) {
        const Dimension rest = combined(dimension, own, -1);
        // An acceleration is not N/kg, but a specific heat is J/(kg*K).
        if (!symbol.empty() && rest.powers.front() != 0 && rest.powers.back() == 0) {
            continue;
        }
        std::vector<std::pair<std::string_view, double>> factors{{symbol, symbol.empty() ? 0 : 1}};
        double length = symbol.empty() ? 0.25 : rest.powers[seconds] == 0 ? 1 : 1.5;
        for (std::size_t base = 0; base < bases.size(); ++base) {
            length += factors.emplace_back(bases.at(base), rest.powers.at(base)).second != 0 ? 1 : 0;
        }
        if (length < shortest) {
            shortest = length;
            unit.text = product_of_symbols(factors);
        }
    }
    return unit;
}

// Dividing by 1000 is exact for more values than multiplying by 0.001, so that sizes meet where they should.
Expr to_si(const Expr& value, const Unit& unit) {
    const double per_si = without_rounding(1 / unit.scale, 0);
    return (per_si == std::round(per_si) ? value / per_si : unit.scale * value) + unit.offset;
}

Expr from_si(const Expr& value, const Unit& unit) {
    return without_rounding(1 / unit.scale, 0) * (value - unit.offset);
}

std::pair<std::string_view, std::string_view> split_unit(std::string_view number) {
    const std::size_t open = number.find('[');
    if (open == std::string_view::npos || !number.ends_with(']')) {
        return {number, {}};
    }
    return {number.substr(0, std::min(open, number.find(' '))), number.substr(open + 1, number.size() - open - 2)};
}

bool holds_unit(std::string_view text) {
    const auto is_in_word = [](unsigned char c) { return std::isalnum(c) != 0 || c == '_' || c == '.' || c >= 0x80; };
    for (std::size_t open = text.find('['); open != std::string_view::npos; open = text.find('[', open + 1)) {
        const std::size_t end = text.substr(0, open).find_last_not_of(' ') + 1;
        std::size_t first = end;
        while (first > 0 && is_in_word(text[first - 1])) {
            --first;
        }
        if (first < end && (std::isdigit(static_cast<unsigned char>(text[first])) != 0 || text[first] == '.')) {
            return true;
        }
    }
    return false;
}

void attach_unit(const Passage& passage, Token& number) {
    const std::string& text = passage.text;
    const std::size_t open = text.find_first_not_of(' ', number.offset + number.text.size());
    if (open == std::string::npos || text[open] != '[') {
        return;
    }
    const std::size_t close = text.find(']', open);
    if (close == std::string::npos) {
        passage.fail(open, "This unit lacks its ']'.");
    }
    number.text = text.substr(number.offset, close + 1 - number.offset);
    try {
        number.value = parse_unit(split_unit(number.text).second).to_si(number.value);
    } catch (const InputError& error) {
        passage.fail(open + 1, error.reason());
    }
    if (!std::isfinite(number.value)) {
        passage.fail(number.offset, "This number is too large to hold.");
    }
}

bool has_offset(const Token& number) {
    const std::string_view unit = split_unit(number.text).second;
    return number.kind == Token::Kind::Number && !unit.empty() && parse_unit(unit).offset != 0;
}

Token below_zero(const Passage& passage, const Token& minus, Token number) {
    double degrees = 0;
    std::from_chars(number.text.data(), number.text.data() + number.text.size(), degrees);
    number.value = parse_unit(split_unit(number.text).second).to_si(-degrees);
    number.text.insert(0, "-");
    number.offset = minus.offset;
    if (number.value < 0) {
        passage.fail(number.offset, fmt::format("{} is below absolute zero. For a difference, write K.", number.text));
    }
    return number;
}

double metres_in(std::string_view unit) {
    const Unit parsed = parse_unit(unit);
    if (parsed.dimension != length_dimension) {
        throw InputError(fmt::format("Expected a unit of length, such as \"mm\", but found '{}'.", unit));
    }
    return parsed.scale;
}

std::string labelled(std::string_view name, std::string_view unit) {
    return unit.empty() ? std::string(name) : fmt::format("{} [{}]", name, typeset_unit(unit));
}

std::string with_unit(std::string_view number, std::string_view unit) {
    return unit.empty() ? std::string(number) : fmt::format("{} {}", number, typeset_unit(unit));
}

std::string unit_in(const UnitNames& units, const std::string& name) {
    const auto found = units.find(name);
    return found != units.end() ? found->second : "";
}

std::optional<std::string> note_on_units(const UnitNames& units, const std::vector<std::string>& names) {
    std::string text;
    for (const std::string& name : names) {
        if (units.contains(name)) {
            text += fmt::format("{}{} in {}", text.empty() ? "Units: " : ", ", name, units.at(name));
        }
    }
    return text.empty() ? std::nullopt : std::optional(text + '.');
}

} // namespace pinnate
