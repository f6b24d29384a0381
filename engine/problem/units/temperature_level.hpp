#pragma once

#include <pinnate/error.hpp>

#include <optional>
#include <string>
#include <vector>

namespace pinnate {

// How a formula would change if the zero of temperature moved by one: by 1 for an absolute temperature, by 0 for a
// difference, and by h for h*T. A value in kelvin may be of either kind, so there is a weight for each reading.
struct TemperatureLevel {
    // A value that is written on a scale such as Celsius's, and from which no other is subtracted.
    struct Reading {
        std::string text;
        Location location;
    };

    std::vector<double> weights{0}; // none if they cannot be told
    std::optional<Reading> celsius;
    int temperatures = 0; // how many it is made of, up to a few

    static TemperatureLevel absolute(std::optional<Reading> celsius = {});
    static TemperatureLevel either();

    // True also if the weights cannot be told.
    [[nodiscard]] bool may_be(double weight) const;
    [[nodiscard]] bool is_difference() const { return weights == std::vector{0.0}; }
    [[nodiscard]] bool is_absolute() const { return !may_be(0) && may_be(1); }

    [[nodiscard]] TemperatureLevel plus(const TemperatureLevel& other, double factor) const;
    // The readings that both allow. Nothing if there is none.
    [[nodiscard]] std::optional<TemperatureLevel> shared_with(const TemperatureLevel& other) const;
    // In a product, a field may also count from absolute zero, as in a gas law. A value in Celsius does not do so
    // unasked: it may well be a difference.
    [[nodiscard]] TemperatureLevel as_factor() const;
};

} // namespace pinnate
