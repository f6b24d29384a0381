#pragma once

#include <QList>
#include <QPolygonF>

namespace pinnate::gui {

// A marker's shape together with a line's dashes, which tell series apart without their colours.
enum class Pattern { None, Circle, Square, Triangle, Diamond, Wedge, Plus, Star, Hourglass, Cross };

// In pen widths. Empty for a solid line.
QList<qreal> dashes_of(Pattern pattern);

// About the origin. Each shape looks as large as a circle of that radius.
QPolygonF outline_of(Pattern pattern, double radius);

} // namespace pinnate::gui
