#include "plots/axis.hpp"

#include "basics/text.hpp"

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

std::vector<double> multiples(double step, Interval within) {
    constexpr int most = 100; // at the limit of precision, adding one changes nothing
    std::vector<double> values;
    const double first = std::ceil(within.low / step - 1e-6);
    for (int index = 0; index < most && first + index <= within.high / step + 1e-6; ++index) {
        values.push_back((first + index) * step);
    }
    return values;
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

Axis Axis::part(Interval fractions) const {
    return {title, {value_at(fractions.low), value_at(fractions.high)}, logarithmic, names};
}

std::vector<Tick> Axis::ticks(int most) const {
    const int intervals = std::max(most, 4);
    std::vector<Tick> result;
    const auto add = [&](double value, const QString& label) {
        result.push_back({std::clamp(fraction_of(value), 0.0, 1.0), label});
    };
    if (!names.isEmpty()) {
        for (const double index : multiples(1, range)) {
            add(index, names.value(std::lround(index)));
        }
    } else if (logarithmic && range.high > 50 * range.low) {
        const Interval powers{std::log10(range.low), std::log10(range.high)};
        for (const double power : multiples(std::max(round_step(powers.length() / intervals), 1.0), powers)) {
            add(std::pow(10, power), power == 0 ? "1" : QString("1e%1").arg(power));
        }
    } else if (logarithmic && range.high > 6 * range.low) {
        double value = round_step(range.low);
        while (value < range.high * (1 + 1e-9)) {
            add(value, format_number(value));
            value = round_step(1.1 * value);
        }
    } else {
        const double step = round_step(range.length() / intervals);
        // Enough digits to tell neighbours apart, as on an axis from 300.001 to 300.002.
        const double largest = std::max(std::abs(range.low), std::abs(range.high));
        const int digits = std::max(5, static_cast<int>(std::log10(largest / step)) + 2);
        for (const double value : multiples(step, range)) {
            add(value, format_number(value, digits));
        }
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

void Axis::fit_closely(std::span<const double> values) {
    std::vector<double> straightened(values.begin(), values.end());
    if (logarithmic) {
        std::ranges::transform(values, straightened.begin(), [](double value) { return std::log(value); });
    }
    Axis straight;
    straight.fit(straightened);
    const auto [low, high] = straight.part({-0.03, 1.03}).range;
    range = logarithmic ? Interval{std::exp(low), std::exp(high)} : Interval{low, high};
}

bool suits_logarithm(const std::vector<double>& values) {
    if (values.empty()) {
        return false;
    }
    const auto [low, high] = std::ranges::minmax(values);
    return low > 0 && high > 5 * low && median_of(values) < (std::sqrt(low * high) + (low + high) / 2) / 2;
}

} // namespace pinnate::gui
