#pragma once

#include "plots/axis.hpp"
#include "plots/legend.hpp"

#include <QPointF>

namespace pinnate::gui {

struct Curve {
    LegendEntry key; // left out of the legend if it has no name
    std::vector<QPointF> points;
};

struct Curves {
    Axis across;
    Axis up;
    std::vector<Curve> curves; // the first is in front
    std::vector<double> marks; // places along the bottom edge

    // Set the ranges to hold every curve; the first is for time or iterations, and starts at zero.
    void fit_across();
    void fit_up();
};

// The points that the axes can show, as fractions of them. Of a run of points in one of `columns` columns, only the
// lowest and the highest are kept.
std::vector<QPointF> thinned_fractions(const std::vector<QPointF>& points, const Axis& across, const Axis& up,
                                       int columns);

} // namespace pinnate::gui
