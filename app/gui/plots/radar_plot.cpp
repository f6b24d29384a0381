#include "plots/radar_plot.hpp"

#include "theme.hpp"

#include <QPainter>

#include <cmath>
#include <numbers>

namespace pinnate::gui {
namespace {

constexpr int most_rings = 8;
constexpr double reading_gap = 7;

// How many powers of ten a reading lies below the spoke's largest; none for zero and for no reading.
std::optional<double> decades_below_rim(const Radar::Spoke& spoke, const Radar::Reading& reading) {
    const auto usable = [](const Radar::Reading& r) { return r.value && std::isfinite(*r.value) && *r.value > 0; };
    if (!usable(reading)) {
        return std::nullopt;
    }
    double largest = 0;
    for (const Radar::Reading& other : spoke.readings) {
        largest = usable(other) ? std::max(largest, *other.value) : largest;
    }
    return std::log10(largest) - std::log10(*reading.value);
}

double readings_width(const Radar::Spoke& spoke, const QFontMetricsF& metrics) {
    double width = -reading_gap;
    for (const Radar::Reading& reading : spoke.readings) {
        width += metrics.horizontalAdvance(reading.text) + reading_gap;
    }
    return width;
}

} // namespace

int Radar::rings() const {
    double widest = 0;
    for (const Spoke& spoke : spokes) {
        for (const Reading& reading : spoke.readings) {
            widest = std::max(widest, decades_below_rim(spoke, reading).value_or(0));
        }
    }
    return std::clamp(static_cast<int>(std::ceil(widest + 0.3)), 3, most_rings);
}

std::optional<double> Radar::radius(std::size_t spoke, std::size_t contender) const {
    const Reading& reading = spokes[spoke].readings[contender];
    if (const auto decades = decades_below_rim(spokes[spoke], reading)) {
        return std::max(0.0, 1 - *decades / rings());
    }
    return reading.value == 0.0 ? reading.value : std::nullopt;
}

RadarPlot::RadarPlot() {
    setAttribute(Qt::WA_OpaquePaintEvent);
    setMinimumSize(270, 200);
}

void RadarPlot::set_radar(Radar radar) {
    m_radar = std::move(radar);
    update();
}

QPointF RadarPlot::direction(std::size_t spoke) const {
    const double angle = 2 * std::numbers::pi * spoke / m_radar.spokes.size();
    return {std::sin(angle), -std::cos(angle)};
}

// Relative to the centre, just beyond the spoke's end.
QRectF RadarPlot::label_place(std::size_t spoke, double rim) const {
    const QFontMetricsF metrics(plot_font(font()));
    const Radar::Spoke& labelled = m_radar.spokes[spoke];
    QRectF place(0, 0, std::max(metrics.horizontalAdvance(labelled.name), readings_width(labelled, metrics)),
                 2 * metrics.height());
    const QPointF outwards = direction(spoke);
    const double sideways = std::abs(outwards.x()) < 0.01 ? 0 : std::copysign(1, outwards.x());
    place.moveCenter(outwards * (rim + 6) + QPointF(sideways * place.width(), outwards.y() * place.height()) / 2);
    return place;
}

QRectF RadarPlot::extent(double rim) const {
    QRectF all;
    for (std::size_t spoke = 0; spoke < m_radar.spokes.size(); ++spoke) {
        all |= label_place(spoke, rim);
    }
    return all;
}

void RadarPlot::paintEvent(QPaintEvent* /*event*/) {
    QPainter painter(this);
    painter.fillRect(rect(), theme::paper);
    if (m_radar.spokes.empty()) {
        return;
    }
    painter.setRenderHint(QPainter::Antialiasing);
    painter.setFont(plot_font(font()));
    const QFontMetricsF metrics(painter.font());
    const Legend legend(m_radar.contenders, metrics, width());
    legend.draw(painter);
    painter.setPen(theme::muted);
    painter.drawText(rect(), Qt::AlignHCenter | Qt::AlignBottom, tr("Smaller is better. Each ring is a factor of 10."));

    const QRectF room = QRectF(rect()).adjusted(1, legend.height() + 4, -1, -metrics.height() - 4);
    double rim = room.height() / 2;
    while (rim > 20 && (extent(rim).width() > room.width() || extent(rim).height() > room.height())) {
        rim *= 0.96;
    }
    painter.translate(room.center() - extent(rim).center());
    draw_web(painter, rim);
    for (std::size_t contender = m_radar.contenders.size(); contender-- > 0;) {
        draw_contender(painter, contender, rim);
    }
    for (std::size_t spoke = 0; spoke < m_radar.spokes.size(); ++spoke) {
        draw_label(painter, spoke, rim);
    }
}

void RadarPlot::draw_web(QPainter& painter, double rim) const {
    painter.setPen(theme::rule);
    const int rings = m_radar.rings();
    for (std::size_t spoke = 0; spoke < m_radar.spokes.size(); ++spoke) {
        painter.drawLine({}, direction(spoke) * rim);
        for (int ring = 1; ring <= rings; ++ring) {
            painter.drawLine(direction(spoke) * rim * ring / rings, direction(spoke + 1) * rim * ring / rings);
        }
    }
}

void RadarPlot::draw_contender(QPainter& painter, std::size_t contender, double rim) const {
    QPolygonF outline;
    for (std::size_t spoke = 0; spoke < m_radar.spokes.size(); ++spoke) {
        if (const auto radius = m_radar.radius(spoke, contender)) {
            outline << direction(spoke) * rim * *radius;
        }
    }
    const QColor colour = m_radar.contenders[contender].colour;
    painter.setPen(QPen(colour, 1.6, Qt::SolidLine, Qt::RoundCap, Qt::RoundJoin));
    painter.setBrush(QColor(colour.red(), colour.green(), colour.blue(), contender == 0 ? 80 : 24));
    painter.drawPolygon(outline);
    painter.setBrush(colour);
    for (const QPointF& corner : outline) {
        painter.drawEllipse(corner, 2, 2);
    }
}

void RadarPlot::draw_label(QPainter& painter, std::size_t spoke, double rim) const {
    const QFontMetricsF metrics(painter.font());
    const Radar::Spoke& labelled = m_radar.spokes[spoke];
    const QRectF place = label_place(spoke, rim);
    painter.setPen(theme::ink);
    painter.drawText(place, Qt::AlignHCenter | Qt::AlignTop | Qt::TextDontClip, labelled.name);
    QPointF start(place.center().x() - readings_width(labelled, metrics) / 2, place.bottom() - metrics.descent());
    for (std::size_t contender = 0; contender < labelled.readings.size(); ++contender) {
        painter.setPen(m_radar.contenders[contender].colour);
        painter.drawText(start, labelled.readings[contender].text);
        start.rx() += metrics.horizontalAdvance(labelled.readings[contender].text) + reading_gap;
    }
}

} // namespace pinnate::gui
