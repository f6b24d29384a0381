#include "plots/pattern.hpp"

#include <QTransform>

#include <cmath>
#include <numbers>

namespace pinnate::gui {
namespace {

// The first corner is at the top, and every other one is drawn in to `waist`.
QPolygonF ring_of(int corners, double radius, double waist = 1) {
    QPolygonF ring;
    for (int corner = 0; corner < corners; ++corner) {
        const double angle = 2 * std::numbers::pi * corner / corners;
        ring << QPointF(std::sin(angle), -std::cos(angle)) * radius * (corner % 2 == 0 ? 1 : waist);
    }
    return ring;
}

QPolygonF turned(const QPolygonF& outline, double degrees) {
    return QTransform().rotate(degrees).map(outline);
}

QPolygonF plus(double radius) {
    const double half = 0.36 * radius;
    QPolygonF arms;
    for (const double degrees : {0, 90, 180, 270}) {
        arms << turned({{-half, -radius}, {half, -radius}, {half, -half}}, degrees);
    }
    return arms;
}

} // namespace

QList<qreal> dashes_of(Pattern pattern) {
    switch (pattern) {
    case Pattern::Square:
        return {5, 2};
    case Pattern::Triangle:
        return {6, 1.5, 1, 1.5};
    case Pattern::Diamond:
        return {2.5, 1.5};
    case Pattern::Wedge:
        return {10, 2};
    case Pattern::Plus:
        return {5, 1.3, 1, 1.3, 1, 1.3};
    case Pattern::Star:
        return {7, 1.5, 2.5, 1.5};
    case Pattern::Hourglass:
        return {3, 3.5};
    case Pattern::Cross:
        return {1, 1.5};
    default:
        return {};
    }
}

QPolygonF outline_of(Pattern pattern, double radius) {
    switch (pattern) {
    case Pattern::Square:
        return turned(ring_of(4, 1.25 * radius), 45);
    case Pattern::Triangle:
        return ring_of(3, 1.4 * radius);
    case Pattern::Diamond:
        return ring_of(4, 1.3 * radius);
    case Pattern::Wedge:
        return turned(ring_of(3, 1.4 * radius), 180);
    case Pattern::Plus:
        return plus(1.25 * radius);
    case Pattern::Star:
        return ring_of(10, 1.5 * radius, 0.48);
    case Pattern::Hourglass:
        return {{-radius, -radius}, {radius, -radius}, {radius / 4, 0},
                {radius, radius},   {-radius, radius}, {-radius / 4, 0}};
    case Pattern::Cross:
        return turned(plus(1.25 * radius), 45);
    default:
        return ring_of(20, radius);
    }
}

} // namespace pinnate::gui
