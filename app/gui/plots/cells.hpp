#pragma once

#include "plots/colour_scale.hpp"

#include <QImage>
#include <QLineF>

namespace pinnate::gui {

// Values on a lattice.
struct Cells {
    Interval across; // from the first cell's edge to the last one's
    Interval up;
    QSize size;
    std::vector<double> values; // row after row from the bottom; NaN outside the domain

    [[nodiscard]] QPointF centre(std::size_t index) const;
    [[nodiscard]] std::vector<QPointF> centres() const;
    [[nodiscard]] QImage coloured(const ColourScale& colours) const;
    // By marching squares, in no order.
    [[nodiscard]] std::vector<QLineF> contours(std::span<const double> levels) const;
};

} // namespace pinnate::gui
