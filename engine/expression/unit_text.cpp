#include "expression/unit_names.hpp"
#include "expression/units.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <charconv>
#include <cmath>

// Compound units. The library's own grammar reads "W/m K" as W*K/m, takes dates and offsets, and has no half powers.
namespace pinnate {
namespace {

constexpr std::size_t longest_unit = 100;

using Respelling = std::pair<std::string_view, std::string_view>;

// clang-format off
constexpr auto raised_characters = std::to_array<Respelling>({
    {"⁰", "0"}, {"¹", "1"}, {"²", "2"}, {"³", "3"}, {"⁴", "4"}, {"⁵", "5"}, {"⁶", "6"}, {"⁷", "7"}, {"⁸", "8"},
    {"⁹", "9"}, {"⁻", "-"}});

// In this order. Loggers write degrees in many ways.
constexpr auto plain_unit_spellings = std::to_array<Respelling>({
    {"\u00a0", " "}, {"\u2009", " "}, {"\u202f", " "}, {"**", "^"}, {"·", "*"}, {"⋅", "*"}, {"×", "*"}, {"−", "-"},
    {"º", "°"}, {"˚", "°"}, {"Deg", "deg"}, {"DEG", "deg"}, {"degrees C", "degC"}, {"degrees F", "degF"},
    {"degCelsius", "degC"}, {"degFahrenheit", "degF"}, {"deg C", "degC"}, {"deg F", "degF"}, {"deg K", "K"},
    {"° C", "degC"}, {"° F", "degF"}, {"°C", "degC"}, {"°F", "degF"}, {"℃", "degC"}, {"℉", "degF"},
    {"Δdeg", "delta_deg"}});

constexpr auto typeset_unit_names = std::to_array<Respelling>({
    {"degC", "°C"}, {"degF", "°F"}, {"delta_degC", "K"}, {"delta_degF", "Δ°F"}, {"deg", "°"}, {"um", "µm"}, {"us", "µs"},
    {"ohm", "Ω"}, {"percent", "%"}});
// clang-format on

template <std::size_t Size>
std::string respelt(std::string text, const std::array<Respelling, Size>& spellings) {
    for (const auto& [from, to] : spellings) {
        for (std::size_t at = text.find(from); at != std::string::npos; at = text.find(from, at + to.size())) {
            text.replace(at, from.size(), to);
        }
    }
    return text;
}

bool is_unit_letter(char c) {
    return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || c == '_' || c == '%' || (c & 0x80) != 0;
}

bool is_unit_digit(char c) {
    return c >= '0' && c <= '9';
}

class UnitParser {
public:
    explicit UnitParser(std::string_view written)
        : m_written(written), m_text(respelt(respelt(std::string(written), plain_unit_spellings), raised_characters)) {}

    Unit whole() {
        Unit unit = quotient();
        if (m_next < m_text.size()) {
            fail("Write it as in W/(m^2*K).");
        }
        // Inside a compound unit, a degree is a difference.
        unit.offset = m_names == 1 && !m_is_compound ? unit.offset : 0;
        if (!std::isnormal(unit.scale)) {
            fail("It is too large or too small to hold.");
        }
        return unit;
    }

private:
    Unit quotient() {
        Unit unit = factor();
        while (continues_product()) {
            multiply(unit, factor(), 1);
        }
        while (accept('/')) {
            m_is_below = true;
            multiply(unit, factor(), -1);
            if (continues_product()) {
                fail("What follows '/' is ambiguous: put it in brackets, as in W/(m*K).");
            }
        }
        return unit;
    }

    bool continues_product() {
        return accept('*') || accept('.') || (m_text[m_next] == '(' || is_unit_letter(m_text[m_next]));
    }

    Unit factor() {
        Unit base;
        if (accept('(')) {
            base = quotient();
            if (!accept(')')) {
                fail("It lacks a ')'.");
            }
        } else if (accept('1')) {
            return base;
        } else {
            base = name();
        }
        const char next = m_text[m_next];
        if (next != '-' && !is_unit_digit(next) && !accept('^')) {
            return base;
        }
        Unit result;
        multiply(result, base, exponent());
        return result;
    }

    Unit name() {
        const std::size_t first = m_next;
        // A digit is a power, except within a name such as cmH2O.
        while (is_unit_letter(m_text[m_next]) || (m_next > first && m_text.substr(m_next - 1, 3) == "H2O")) {
            ++m_next;
        }
        const std::string symbol = m_text.substr(first, m_next - first);
        if (symbol.empty()) {
            fail("Write it as in W/(m^2*K).");
        }
        if (symbol == "mK" && m_is_below) {
            fail("'mK' is the millikelvin. For a metre times a kelvin, write W/(m*K).");
        }
        ++m_names;
        return named_unit(symbol);
    }

    double exponent() {
        if (!accept('(')) {
            return number();
        }
        double power = number();
        power /= accept('/') ? number() : 1;
        if (!accept(')') || !std::isfinite(power)) {
            fail("Write a power as in m^2, m^-1 or m^(1/2).");
        }
        return power;
    }

    double number() {
        const std::size_t first = m_next;
        m_next += m_text[m_next] == '-' ? 1 : 0;
        while (is_unit_digit(m_text[m_next]) || (m_text[m_next] == '.' && is_unit_digit(m_text[m_next + 1]))) {
            ++m_next;
        }
        double value = 0;
        if (std::from_chars(m_text.data() + first, m_text.data() + m_next, value).ec != std::errc()) {
            fail("Write a power as in m^2, and a product as in N*m.");
        }
        return value;
    }

    void multiply(Unit& unit, const Unit& by, double power) {
        unit.scale *= std::pow(by.scale, power);
        unit.dimension = combined(unit.dimension, by.dimension, power);
        m_is_compound = true;
    }

    bool accept(char symbol) {
        m_next = std::min(m_text.find_first_not_of(' ', m_next), m_text.size());
        const bool found = m_text[m_next] == symbol;
        m_next += found ? 1 : 0;
        return found;
    }

    [[noreturn]] void fail(std::string_view advice) const {
        throw InputError(fmt::format("'{}' cannot be read as a unit. {}", m_written, advice));
    }

    std::string_view m_written;
    std::string m_text;
    std::size_t m_next = 0;
    int m_names = 0;
    bool m_is_compound = false;
    bool m_is_below = false; // after a '/'
};

} // namespace

Unit parse_unit(std::string_view text) {
    text.remove_prefix(std::min(text.find_first_not_of(' '), text.size()));
    text.remove_suffix(text.size() - (text.find_last_not_of(' ') + 1));
    if (text.size() > longest_unit) {
        throw InputError(fmt::format("A unit is limited to {} characters.", longest_unit));
    }
    Unit unit = UnitParser(text).whole();
    unit.text = text == "1" ? "" : text;
    return unit;
}

std::string typeset_unit(std::string_view text) {
    std::string result;
    while (!text.empty()) {
        std::size_t length = std::ranges::find_if_not(text, is_unit_letter) - text.begin();
        if (length > 0) {
            const auto* name = std::ranges::find(typeset_unit_names, text.substr(0, length), &Respelling::first);
            result += name != typeset_unit_names.end() ? name->second : text.substr(0, length);
        } else if (const std::string_view power = text.substr(1, text.find_first_not_of("-.0123456789", 1) - 1);
                   text[0] == '^' && !power.empty() && power.find('.') == std::string_view::npos) {
            for (const char& digit : power) {
                result += std::ranges::find(raised_characters, std::string_view(&digit, 1), &Respelling::second)->first;
            }
            length = 1 + power.size();
        } else if (text.starts_with("**")) {
            return result + typeset_unit("^" + std::string(text.substr(2)));
        } else {
            result += text[0] == '*' ? "·" : text.substr(0, 1);
            length = 1;
        }
        text.remove_prefix(length);
    }
    return result;
}

} // namespace pinnate
