#pragma once

#include "plots/colour_scale.hpp"
#include "plots/frame.hpp"
#include "plots/legend.hpp"

#include <QImage>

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

struct HeatMap {
    struct Marker {
        QPointF place;
        double value = 0;
    };
    struct Lines {
        Hue hue = Hue::Ink;
        std::vector<QLineF> segments;
    };

    QString title; // of the colour bar
    Axis across;
    Axis up;
    bool to_scale = false; // both axes are lengths, so a disk should look round
    std::vector<LegendEntry> captions;
    Cells cells; // which need not cover the axes
    ColourScale colours;
    QImage image; // of the cells
    std::vector<QLineF> contours;
    std::vector<Lines> overlaid; // other runs' contours
    std::vector<QLineF> arrows;  // from a place, by the vector there; only their relative lengths count
    int arrows_across = 1;
    std::vector<Marker> observations;
    std::vector<Marker> measurements; // that were not trained on
    std::vector<QPointF> points;
    std::optional<QLineF> cut;
};

Frame draw_heat_map(QPainter& painter, QSizeF size, const HeatMap& map, const Zoom& zoom);

// Maps side by side, each under its captions. They all have the first one's axes and colour bar.
struct HeatMaps {
    std::vector<LegendEntry> captions;
    std::vector<HeatMap> maps;
};

void draw_heat_maps(QPainter& painter, QSizeF size, const HeatMaps& all);

} // namespace pinnate::gui
