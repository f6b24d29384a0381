#pragma once

#include "plots/axis.hpp"

#include <QRgb>

namespace pinnate::gui {

// Colours for a set of values: diverging about zero if they have both signs, and sequential otherwise.
class ColourScale {
public:
    explicit ColourScale(std::span<const double> values = {});

    [[nodiscard]] const Axis& axis() const { return m_axis; }
    // Transparent for a value that is not a number.
    [[nodiscard]] QRgb colour(double value) const;

private:
    Axis m_axis;
    bool m_diverging = false;
};

} // namespace pinnate::gui
