#include "plots/heat_map_plot.hpp"

#include "plots/legend.hpp"
#include "theme.hpp"

#include <QMouseEvent>
#include <QPainter>

namespace pinnate::gui {
namespace {

constexpr double tick_length = 4;
constexpr double bar_gap = 16;
constexpr double bar_width = 14;
constexpr int upright_ticks = 7;

double widest_label(const Axis& axis, const QFontMetricsF& metrics) {
    // A floor, so that the picture keeps still while the labels change during training.
    double widest = metrics.horizontalAdvance("-0.00");
    for (const Tick& tick : axis.ticks(upright_ticks)) {
        widest = std::max(widest, metrics.horizontalAdvance(tick.label));
    }
    return widest + 2 * tick_length;
}

void draw_text_at(QPainter& painter, QPointF anchor, Qt::Alignment alignment, const QString& text) {
    painter.drawText(QRectF(anchor, QSizeF(0, 0)), static_cast<int>(alignment) | Qt::TextDontClip, text);
}

// `side` is -1 for labels to the left of `x`, and 1 for labels to its right.
void draw_upright_axis(QPainter& painter, const Axis& axis, const QRectF& area, double x, int side) {
    painter.setPen(theme::muted);
    for (const Tick& tick : axis.ticks(area.height() < 130 ? 4 : upright_ticks)) {
        const double y = area.bottom() - tick.fraction * area.height();
        painter.drawLine(QLineF(x, y, x + side * tick_length, y));
        draw_text_at(painter, {x + side * 2 * tick_length, y},
                     Qt::AlignVCenter | (side < 0 ? Qt::AlignRight : Qt::AlignLeft), tick.label);
    }
    const QFontMetricsF metrics(painter.font());
    painter.save();
    painter.setPen(theme::ink);
    painter.translate(x + side * (widest_label(axis, metrics) + 0.7 * metrics.height()), area.center().y());
    painter.rotate(axis.title.size() > 2 ? -90 : 0);
    draw_text_at(painter, {}, Qt::AlignCenter, axis.title);
    painter.restore();
}

} // namespace

HeatMapPlot::HeatMapPlot() {
    setMouseTracking(true);
    setAttribute(Qt::WA_OpaquePaintEvent);
    setMinimumSize(260, 140);
}

void HeatMapPlot::set_map(HeatMap map) {
    m_map = std::move(map);
    m_colours = ColourScale(m_map.values);
    m_image = QImage(m_map.cells, QImage::Format_ARGB32_Premultiplied);
    auto value = m_map.values.begin();
    for (int row = m_image.height() - 1; row >= 0; --row) {
        auto* pixels = reinterpret_cast<QRgb*>(m_image.scanLine(row));
        for (int column = 0; column < m_image.width(); ++column) {
            pixels[column] = m_colours.colour(*value++);
        }
    }
    update();
}

QPointF HeatMapPlot::position_of(QPointF place) const {
    return {m_area.left() + m_map.across.fraction_of(place.x()) * m_area.width(),
            m_area.bottom() - m_map.up.fraction_of(place.y()) * m_area.height()};
}

void HeatMapPlot::lay_out() {
    const QFontMetricsF metrics(plot_font(font()));
    const double line = metrics.height();
    const QRectF room = QRectF(rect()).adjusted(
        widest_label(m_map.up, metrics) + 1.5 * line, 0.7 * line,
        -(bar_gap + bar_width + widest_label(m_colours.axis(), metrics) + 1.5 * line), -(2 * line + 3 * tick_length));
    m_area = room;
    // True proportions would leave a sliver of a very slender domain.
    const double aspect = m_map.across.range.length() / m_map.up.range.length();
    if (m_map.to_scale && aspect > 1.0 / 6 && aspect < 6) {
        m_area.setSize(QSizeF(aspect, 1).scaled(room.size(), Qt::KeepAspectRatio));
        m_area.moveCenter(room.center());
    }
    m_area = m_area.toRect();
}

void HeatMapPlot::paintEvent(QPaintEvent* /*event*/) {
    lay_out();
    QPainter painter(this);
    painter.setFont(plot_font(font()));
    painter.fillRect(rect(), theme::paper);
    // Hatching tells a hole from a value of zero.
    painter.fillRect(m_area, QBrush(theme::rule, Qt::BDiagPattern));
    painter.setRenderHint(QPainter::SmoothPixmapTransform);
    painter.drawImage(m_area, m_image);
    draw_axes(painter);
    draw_colour_bar(painter);
    draw_points(painter);
}

void HeatMapPlot::draw_axes(QPainter& painter) const {
    draw_upright_axis(painter, m_map.up, m_area, m_area.left(), -1);
    painter.drawRect(m_area);
    for (const Tick& tick : m_map.across.ticks(static_cast<int>(m_area.width() / 60))) {
        const QPointF foot(m_area.left() + tick.fraction * m_area.width(), m_area.bottom());
        painter.drawLine(foot, foot + QPointF(0, tick_length));
        draw_text_at(painter, foot + QPointF(0, 1.5 * tick_length), Qt::AlignHCenter | Qt::AlignTop, tick.label);
    }
    painter.setPen(theme::ink);
    const double below = m_area.bottom() + 2 * tick_length + painter.fontMetrics().height();
    draw_text_at(painter, {m_area.center().x(), below}, Qt::AlignHCenter | Qt::AlignTop, m_map.across.title);
}

void HeatMapPlot::draw_colour_bar(QPainter& painter) const {
    Axis axis = m_colours.axis();
    axis.title = m_map.title;
    QImage ramp(1, 128, QImage::Format_RGB32);
    for (int row = 0; row < ramp.height(); ++row) {
        ramp.setPixel(0, row, m_colours.colour(axis.value_at(1 - (row + 0.5) / ramp.height())));
    }
    const QRectF bar(m_area.right() + bar_gap, m_area.top(), bar_width, m_area.height());
    painter.drawImage(bar, ramp);
    draw_upright_axis(painter, axis, bar, bar.right(), 1);
    painter.drawRect(bar);
}

void HeatMapPlot::draw_points(QPainter& painter) const {
    // Dark on light, so that a point shows on both ends of the colour scale.
    for (const QPointF& point : m_map.points) {
        const QPoint pixel = position_of(point).toPoint();
        painter.fillRect(QRect(pixel, QSize(2, 2)), QColor(255, 255, 255, 170));
        painter.fillRect(QRect(pixel - QPoint(1, 1), QSize(2, 2)), QColor(0, 0, 0, 190));
    }
    painter.setRenderHint(QPainter::Antialiasing);
    const double radius = m_map.observations.size() > 400 ? 2.2 : 4;
    for (const auto& [place, value] : m_map.observations) {
        draw_observation(painter, position_of(place), m_colours.colour(value), radius);
    }
}

void HeatMapPlot::mouseMoveEvent(QMouseEvent* event) {
    const QPointF position = event->position();
    if (m_area.contains(position)) {
        emit hovered({m_map.across.value_at((position.x() - m_area.left()) / m_area.width()),
                      m_map.up.value_at((m_area.bottom() - position.y()) / m_area.height())});
    } else {
        emit left();
    }
}

void HeatMapPlot::leaveEvent(QEvent* /*event*/) {
    emit left();
}

} // namespace pinnate::gui
