#include "plots/axis.hpp"

#include "text.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

namespace pinnate::gui {
namespace {

// The least of 1, 2 and 5 times a power of ten that is at least `least`.
double round_step(double least) {
    const double decade = std::pow(10, std::floor(std::log10(least)));
    for (const double factor : {1, 2, 5}) {
        if (factor * decade >= least * (1 - 1e-9)) {
            return factor * decade;
        }
    }
    return 10 * decade;
}

} // namespace

bool Axis::can_show(double value) const {
    return std::abs(value) < 1e300 && (!logarithmic || value > 1e-300);
}

double Axis::fraction_of(double value) const {
    if (logarithmic) {
        return (std::log(value) - std::log(range.low)) / (std::log(range.high) - std::log(range.low));
    }
    return (value - range.low) / range.length();
}

double Axis::value_at(double fraction) const {
    if (logarithmic) {
        return std::exp(std::lerp(std::log(range.low), std::log(range.high), fraction));
    }
    return std::lerp(range.low, range.high, fraction);
}

std::vector<Tick> Axis::ticks(int most) const {
    const Interval span = logarithmic ? Interval{std::log10(range.low), std::log10(range.high)} : range;
    const int intervals = std::max(most, 4);
    const double step = std::max(round_step(span.length() / intervals), logarithmic ? 1.0 : 0.0);
    // Enough digits to tell neighbours apart, as on an axis from 300.001 to 300.002.
    const double largest = std::max(std::abs(span.low), std::abs(span.high));
    const int digits = std::max(5, static_cast<int>(std::log10(largest / step)) + 2);

    std::vector<Tick> result;
    const double first = std::ceil(span.low / step - 1e-6);
    for (int i = 0; i <= intervals && first + i <= span.high / step + 1e-6; ++i) {
        const double value = (first + i) * step;
        const QString power = value == 0 ? "1" : QString("1e%1").arg(value);
        result.push_back({std::clamp((value - span.low) / span.length(), 0.0, 1.0),
                          logarithmic ? power : format_number(value, digits)});
    }
    return result;
}

void Axis::fit(std::span<const double> values) {
    range = {std::numeric_limits<double>::infinity(), -std::numeric_limits<double>::infinity()};
    for (const double value : values) {
        if (can_show(value)) {
            range = {std::min(range.low, value), std::max(range.high, value)};
        }
    }
    if (range.low > range.high) {
        range = {logarithmic ? 1e-4 : 0, 1};
    } else if (logarithmic) {
        const double low = std::floor(std::log10(range.low));
        range = {std::pow(10, low), std::pow(10, std::max(low + 1, std::ceil(std::log10(range.high))))};
    } else if (range.length() <= 1e-12 * std::abs(range.middle())) {
        const double margin = range.middle() == 0 ? 1 : 0.05 * std::abs(range.middle());
        range = {range.low - margin, range.high + margin};
    }
}

} // namespace pinnate::gui
