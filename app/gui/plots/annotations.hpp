#pragma once

#include "plots/curves.hpp"

// What a plot of curves holds besides its lines. It is painted directly, and cut to the frame by hand.
namespace pinnate::gui {

// The shaded stretch, the bars and the curves' spreads, which lie behind the lines.
void draw_frozen_basis(QPainter& painter, const Curves& plot, const Frame& frame);

// The markers of patterned curves, their marks, the candles and the notes.
void draw_annotations(QPainter& painter, const Curves& plot, const Frame& frame);

// The values of whatever lies within `reach` of a position, in words; otherwise empty.
QString describe_nearest(const Curves& plot, const Frame& frame, QPointF position, double reach);

} // namespace pinnate::gui
