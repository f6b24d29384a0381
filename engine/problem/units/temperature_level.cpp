#include "problem/units/temperature_level.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

namespace pinnate {
namespace {

// Past this many readings, a formula is not judged.
constexpr std::size_t most_readings = 64;
constexpr int most_temperatures = 8;

bool same_weight(double a, double b) {
    constexpr double rounding = 1e-9;
    return std::abs(a - b) <= rounding * (std::abs(a) + std::abs(b));
}

} // namespace

TemperatureLevel TemperatureLevel::absolute(std::optional<Reading> celsius) {
    return {{1}, std::move(celsius), 1};
}

TemperatureLevel TemperatureLevel::either() {
    return {{0, 1}, {}, 1};
}

bool TemperatureLevel::may_be(double weight) const {
    return weights.empty() || std::ranges::any_of(weights, [&](double own) { return same_weight(own, weight); });
}

TemperatureLevel TemperatureLevel::plus(const TemperatureLevel& other, double factor) const {
    if (other.is_difference()) {
        return *this;
    }
    TemperatureLevel sum{
        {}, other.celsius ? other.celsius : celsius, std::min(temperatures + other.temperatures, most_temperatures)};
    for (const double a : weights) {
        for (const double b : other.weights) {
            const double weight = same_weight(a, -factor * b) ? 0 : a + factor * b;
            if (sum.weights.empty() || !sum.may_be(weight)) {
                sum.weights.push_back(weight);
            }
            if (sum.weights.size() > most_readings || !std::isfinite(weight)) {
                return {{}, {}, sum.temperatures};
            }
        }
    }
    return sum;
}

std::optional<TemperatureLevel> TemperatureLevel::shared_with(const TemperatureLevel& other) const {
    if (weights.empty()) {
        return other;
    }
    TemperatureLevel shared{weights, celsius ? celsius : other.celsius, std::max(temperatures, other.temperatures)};
    std::erase_if(shared.weights, [&](double weight) { return !other.may_be(weight); });
    return shared.weights.empty() ? std::nullopt : std::optional(shared);
}

TemperatureLevel TemperatureLevel::as_factor() const {
    TemperatureLevel factor = *this;
    if (may_be(0)) {
        factor.celsius.reset();
    } else if (!celsius) {
        factor.weights.push_back(0);
    }
    return factor;
}

} // namespace pinnate
