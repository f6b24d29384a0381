#include "plots/legend.hpp"

#include "theme.hpp"

#include <QPainter>

namespace pinnate::gui {
namespace {

constexpr double swatch_width = 19;
constexpr double gap = 10;
constexpr int most_rows = 3;

} // namespace

Legend::Legend(const std::vector<LegendEntry>& entries, const QFontMetricsF& metrics, double width) {
    const double row_height = metrics.height() + 1;
    const double longest = (entries.size() > most_rows ? width / 2 - gap : width) - swatch_width - 1;
    QPointF corner;
    for (LegendEntry entry : entries) {
        entry.name = metrics.elidedText(entry.name.simplified(), Qt::ElideRight, longest);
        const double needed = swatch_width + metrics.horizontalAdvance(entry.name) + 1;
        if (corner.x() > 0 && corner.x() + needed > width) {
            corner = {0, corner.y() + row_height};
        }
        if (corner.y() > (most_rows - 0.5) * row_height) {
            m_keys.back().entry = {QString("+%1").arg(entries.size() - m_keys.size() + 1), Qt::transparent};
            break;
        }
        m_keys.push_back({entry, {corner, QSizeF(needed, row_height)}});
        corner.rx() += needed + gap;
    }
}

double Legend::height() const {
    return m_keys.empty() ? 0 : m_keys.back().place.bottom();
}

void Legend::draw(QPainter& painter) const {
    for (const auto& [entry, place] : m_keys) {
        const QLineF swatch(place.left() + 1, place.center().y(), place.left() + swatch_width - 5, place.center().y());
        if (entry.stroke == Stroke::Dots) {
            draw_observation(painter, swatch.center(), entry.colour, 3);
        } else {
            painter.setPen(pen_for(entry.stroke, entry.colour));
            painter.drawLine(swatch);
        }
        painter.setPen(theme::ink);
        painter.drawText(place.adjusted(swatch_width, 0, 0, 0), Qt::AlignVCenter | Qt::TextDontClip, entry.name);
    }
}

QPen pen_for(Stroke stroke, const QColor& colour) {
    return {colour, stroke == Stroke::Thin ? 1.0 : 2.0, stroke == Stroke::Dashed ? Qt::DotLine : Qt::SolidLine};
}

void draw_observation(QPainter& painter, QPointF centre, const QColor& fill, double radius) {
    painter.setPen(QPen(theme::ink, radius / 4));
    painter.setBrush(fill);
    painter.drawEllipse(centre, radius, radius);
}

QFont plot_font(QFont font) {
    font.setPointSizeF(font.pointSizeF() * 0.9);
    return font;
}

} // namespace pinnate::gui
