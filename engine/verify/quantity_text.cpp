#include <pinnate/reports.hpp>
#include <pinnate/units.hpp>

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

namespace pinnate {
namespace {

// Keeps rounding from raising an error of a whole number of units by one.
constexpr double error_digit_rounding = 1e-9;
// Outside these powers of ten, a value is written with an exponent.
constexpr int lowest_plain_exponent = -3;
constexpr int highest_plain_exponent = 5;

} // namespace

std::string describe(const QuantityResult& quantity) {
    if (quantity.diverges) {
        return "does not converge";
    }
    if (!quantity.error || !std::isfinite(*quantity.error + quantity.value)) {
        return with_unit(fmt::format("{:.4g}", quantity.value), quantity.unit) + " (unchecked)";
    }
    constexpr int most_digits = 12;
    const double error = std::max(*quantity.error, std::abs(quantity.value) * std::pow(10, -most_digits));
    if (error == 0) {
        return with_unit("0", quantity.unit);
    }
    // The value ends at the error's first digit, and the error grows by what that rounds away.
    const int place = static_cast<int>(std::floor(std::log10(error)));
    const double unit = std::pow(10, place);
    const double units = std::round(quantity.value / unit) + 0.0;
    const double error_units =
        std::ceil((error + std::abs(units * unit - quantity.value)) / unit - error_digit_rounding);
    const int leading = place + static_cast<int>(std::floor(std::log10(std::max({std::abs(units), error_units, 1.0}))));
    const int exponent = leading < lowest_plain_exponent || leading > highest_plain_exponent ? leading : 0;
    const auto text = [&](double count) {
        return fmt::format("{:.{}f}", count * std::pow(10, place - exponent), std::max(exponent - place, 0));
    };
    return with_unit(exponent == 0 ? fmt::format("{} ± {}", text(units), text(error_units))
                                   : fmt::format("({} ± {})e{}", text(units), text(error_units), exponent),
                     quantity.unit);
}

} // namespace pinnate
