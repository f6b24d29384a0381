#pragma once

#include <pinnate/data.hpp>

#include <QStringList>

namespace pinnate::gui {

struct Tick {
    double fraction = 0; // of the way along the axis
    QString label;

    bool operator==(const Tick&) const = default;
};

struct Axis {
    QString title;
    Interval range{0, 1};
    bool logarithmic = false;
    QStringList names; // if there are any, they label 0, 1, 2 and so on in place of numbers

    // Whether the value has a position: it is finite, and on a logarithmic axis positive.
    [[nodiscard]] bool can_show(double value) const;
    [[nodiscard]] double fraction_of(double value) const;
    [[nodiscard]] double value_at(double fraction) const;
    // The stretch between two fractions of the way along.
    [[nodiscard]] Axis part(Interval fractions) const;
    // Round values, no more than about `most` of them.
    [[nodiscard]] std::vector<Tick> ticks(int most) const;

    // Sets the range to just hold those values that can be shown, or whole decades around them. It is never empty.
    void fit(std::span<const double> values);
    // The same with a slight margin, and no rounding to decades.
    void fit_closely(std::span<const double> values);
};

// Whether the values are spread more evenly by ratio than by difference.
bool suits_logarithm(const std::vector<double>& values);

} // namespace pinnate::gui
