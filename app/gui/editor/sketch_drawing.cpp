#include "editor/sketch_drawing.hpp"

#include "basics/text.hpp"
#include "basics/theme.hpp"

#include <QObject>
#include <QPainter>
#include <QtMath>

#include <algorithm>
#include <cmath>

namespace pinnate::gui {
namespace {

using Side = Sketch::Side;

constexpr double tag_height = 16;
constexpr double margin_across = 52;
constexpr double margin_up = 26;

double length_of(QPointF offset) {
    return std::hypot(offset.x(), offset.y());
}

QString label_of(const Side& side) {
    QStringList parts;
    for (const int condition : side.conditions) {
        parts << QString::number(condition + 1);
    }
    if (parts.size() > 3) {
        parts = {parts.front(), "…", parts.back()};
    }
    if (side.open || parts.isEmpty()) {
        parts << (side.kind == Side::Kind::Axis ? QObject::tr("axis") : "+");
    }
    return (side.dots.empty() ? to_text(side.place).section(' ', 1) + ":  " : QString()) + parts.join(", ");
}

QColor colour_of(const Side& side) {
    return side.open ? theme::bad : side.conditions.empty() ? theme::muted : colour_of_condition(side.conditions[0]);
}

void draw_arrow(QPainter& painter, QPointF foot, QPointF direction) {
    const QPointF tip = foot + 12 * direction;
    const QPointF across(direction.y(), -direction.x());
    painter.drawLine(foot + 3 * direction, tip);
    painter.drawPolyline(QList{tip - 3.5 * direction + 2.2 * across, tip, tip - 3.5 * direction - 2.2 * across});
}

} // namespace

// Red is kept for what lacks a condition.
QColor colour_of_condition(int index) {
    return theme::series(index % 5);
}

void draw_tag(QPainter& painter, const QRectF& area, const QString& text, const QColor& colour) {
    painter.setPen(QPen(colour, 1.3));
    painter.setBrush(theme::tint(colour));
    painter.drawRoundedRect(area, area.height() / 2, area.height() / 2);
    painter.setPen(theme::ink);
    painter.drawText(area, Qt::AlignCenter, text);
}

SketchDrawing::SketchDrawing(std::shared_ptr<const Sketch> sketch, int width, const QFont& font)
    : m_sketch(std::move(sketch)), m_font(font) {
    m_font.setPointSizeF(0.9 * font.pointSizeF());
    fit_area(width);
    for (const Side& side : m_sketch->sides) {
        m_sides.push_back({.strokes = joined(side.dots), .label = label_of(side)});
    }
    place_tags(width);
}

void SketchDrawing::fit_area(int width) {
    const double room = std::max(40.0, width - 2 * margin_across);
    const Box& space = m_sketch->space;
    QSizeF size(room, m_sketch->axes.size() == 1 ? 0 : 0.3 * room);
    if (space.size() > 1) { // to scale, short of a sliver
        size = QSizeF(std::clamp(space[0].length() / space[1].length(), 0.25, 6.0), 1)
                   .scaled(room, 0.5 * room, Qt::KeepAspectRatio);
    }
    m_area = {QPointF((width - size.width()) / 2, size.height() > 0 ? margin_up : tag_height), size};
    m_height = qCeil(m_area.bottom() + margin_up + 2);
}

SketchDrawing::Stroke SketchDrawing::stroke_at(const Sketch::Dot& dot) const {
    const Box& box = m_sketch->box;
    const Interval up = box.size() > 1 ? box[1] : Interval{0, 1};
    const QPointF scale(m_area.width() / box[0].length(), -std::max(m_area.height(), 1.0) / up.length());
    const QPointF place = m_area.bottomLeft() +
                          QPointF((dot.position[0] - box[0].low) * scale.x(), (dot.position[1] - up.low) * scale.y());
    const QPointF normal(dot.normal[0] / scale.x(), dot.normal[1] / scale.y());
    return {{place, place}, length_of(normal) > 0 ? normal / length_of(normal) : normal, &dot};
}

// The dots come in no order, so each is joined to the nearest that lies ahead of it along the boundary.
std::vector<SketchDrawing::Stroke> SketchDrawing::joined(const std::vector<Sketch::Dot>& dots) const {
    std::vector<Stroke> strokes;
    strokes.reserve(dots.size());
    for (const Sketch::Dot& dot : dots) {
        strokes.push_back(stroke_at(dot));
    }
    for (Stroke& stroke : strokes) {
        double nearest = 14;
        for (const Stroke& other : strokes) {
            const QPointF step = other.line.p1() - stroke.line.p1();
            const double ahead = step.x() * stroke.normal.y() - step.y() * stroke.normal.x();
            if (ahead > 0 && ahead < nearest && length_of(step) < std::min(nearest, 1.2 * ahead) &&
                QPointF::dotProduct(stroke.normal, other.normal) > 0.5) {
                nearest = length_of(step);
                stroke.line.setP2(other.line.p1());
            }
        }
    }
    return strokes;
}

void SketchDrawing::place_tags(int width) {
    QPointF next(1, m_height);
    for (DrawnSide& side : m_sides) {
        const double text_width = QFontMetricsF(m_font).horizontalAdvance(side.label);
        side.tag.setSize({std::max(tag_height, text_width + 9), tag_height});
        if (side.strokes.empty()) {
            if (next.x() > 1 && next.x() + side.tag.width() > width) {
                next = {1, next.y() + tag_height + 4};
            }
            side.tag.moveTopLeft(next);
            next.rx() += side.tag.width() + 5;
            m_height = qCeil(side.tag.bottom() + 2);
            continue;
        }
        QPointF centre;
        for (const Stroke& stroke : side.strokes) {
            centre += stroke.line.p1() / static_cast<double>(side.strokes.size());
        }
        const Stroke middle =
            std::ranges::min(side.strokes, {}, [&](const Stroke& s) { return length_of(s.line.p1() - centre); });
        side.tag.moveCenter(middle.line.p1() +
                            QPointF((side.tag.width() / 2 + 6) * middle.normal.x(), 14 * middle.normal.y()));
    }
}

std::optional<std::size_t> SketchDrawing::side_at(QPointF position) const {
    std::optional<std::size_t> found;
    double nearest = 12;
    for (std::size_t side = 0; side < m_sides.size(); ++side) {
        if (m_sides[side].tag.contains(position)) {
            return side;
        }
        for (const Stroke& stroke : m_sides[side].strokes) {
            if (const double distance = length_of(stroke.line.p1() - position); distance < nearest) {
                nearest = distance;
                found = side;
            }
        }
    }
    return found;
}

const Sketch::Dot* SketchDrawing::dot_near(std::size_t side, QPointF position) const {
    const std::vector<Stroke>& strokes = m_sides[side].strokes;
    const auto nearest =
        std::ranges::min_element(strokes, {}, [&](const Stroke& each) { return length_of(each.line.p1() - position); });
    return nearest != strokes.end() ? nearest->dot : nullptr;
}

void SketchDrawing::paint_domain(QPainter& painter) const {
    if (m_sketch->inside.empty()) {
        painter.fillRect(m_area.height() > 0 ? m_area : m_area.adjusted(0, -2, 0, 2),
                         m_area.height() > 0 ? theme::grid : theme::rule);
    } else {
        QImage mask(Sketch::cells, Sketch::cells, QImage::Format_ARGB32_Premultiplied);
        for (int cell = 0; cell < Sketch::cells * Sketch::cells; ++cell) {
            mask.setPixel(cell % Sketch::cells, Sketch::cells - 1 - cell / Sketch::cells,
                          m_sketch->inside[cell] ? theme::grid.rgb() : 0);
        }
        painter.drawImage(m_area, mask);
    }
    const auto end = [&](std::size_t axis, bool high) {
        const Interval& range = m_sketch->box[axis];
        const Unit& unit = m_sketch->units[axis];
        return high ? to_text(m_sketch->axes[axis]) + " = " + format_value(unit.from_si(range.high), unit.text, 3)
                    : format_number(unit.from_si(range.low), 3);
    };
    const auto write = [&](QPointF anchor, int alignment, const QString& text) {
        painter.drawText(QRectF(anchor, anchor), alignment | Qt::TextDontClip, text);
    };
    painter.setPen(theme::muted);
    write(m_area.bottomLeft() + QPointF(0, 12), Qt::AlignHCenter | Qt::AlignTop, end(0, false));
    const double last_start = painter.window().width() - painter.fontMetrics().horizontalAdvance(end(0, true));
    write({std::min(m_area.right() - 8, last_start), m_area.bottom() + 12}, Qt::AlignLeft | Qt::AlignTop, end(0, true));
    if (m_sketch->axes.size() > 1) {
        write(m_area.bottomLeft() + QPointF(-14, 0), Qt::AlignRight | Qt::AlignVCenter, end(1, false));
        write({std::max(0.0, m_area.left() - 6 - painter.fontMetrics().horizontalAdvance(end(1, true))),
               m_area.top() - 12},
              Qt::AlignLeft | Qt::AlignBottom, end(1, true));
    }
}

void SketchDrawing::paint_side(QPainter& painter, std::size_t side) const {
    const Side& source = m_sketch->sides[side];
    const double thickness = m_area.height() > 0 ? 2.6 : 8;
    const std::array corners{m_area.topLeft(), m_area.topRight(), m_area.bottomLeft(), m_area.bottomRight()};
    std::vector<QPointF> arrows;
    for (const Stroke& stroke : m_sides[side].strokes) {
        const QPointF place = stroke.line.p1();
        const std::vector<int>& conditions = stroke.dot->conditions;
        for (std::size_t layer = 0; layer < std::min<std::size_t>(conditions.size(), 4); ++layer) {
            painter.setPen(QPen(colour_of_condition(conditions[layer]), thickness, Qt::SolidLine, Qt::RoundCap));
            const QLineF line = stroke.line.translated(-(thickness + 1) * static_cast<double>(layer) * stroke.normal);
            line.isNull() ? painter.drawPoint(line.p1()) : painter.drawLine(line);
        }
        const double along = std::abs(stroke.normal.x()) > std::abs(stroke.normal.y()) ? place.y() : place.x();
        if (conditions.empty() && (m_area.height() == 0 || std::fmod(along, 9) < 4)) { // dashed
            painter.setPen(QPen(source.open ? theme::bad : theme::faint, 0.7 * thickness, Qt::SolidLine, Qt::RoundCap));
            stroke.line.isNull() ? painter.drawPoint(place) : painter.drawLine(stroke.line);
        }
        const auto within = [&](double distance) {
            return [=](QPointF other) { return length_of(other - place) < distance; };
        };
        const bool is_clear = std::ranges::none_of(arrows, within(24)) && std::ranges::none_of(corners, within(8)) &&
                              !m_sides[side].tag.adjusted(-5, -5, 5, 5).contains(place + 9 * stroke.normal);
        if (source.kind == Side::Kind::Boundary && is_clear) {
            painter.setPen(QPen(theme::faint, 1));
            draw_arrow(painter, arrows.emplace_back(place), stroke.normal);
        }
    }
}

void SketchDrawing::paint_others(QPainter& painter) const {
    for (std::size_t first = 0, next = 0; first < m_sketch->others.size(); first = next) {
        const int condition = m_sketch->others[first].conditions[0];
        while (next < m_sketch->others.size() && m_sketch->others[next].conditions[0] == condition) {
            ++next;
        }
        painter.setPen(QPen(colour_of_condition(condition), next - first == 1 ? 8 : 2.6, Qt::SolidLine, Qt::RoundCap));
        for (std::size_t index = first; index < next; ++index) {
            painter.drawPoint(stroke_at(m_sketch->others[index]).line.p1());
        }
        const QPointF place = stroke_at(m_sketch->others[first]).line.p1();
        const QPointF offset(place.x() > m_area.center().x() ? -23 : 7, place.y() < m_area.center().y() ? 7 : -23);
        draw_tag(painter, {place + offset, QSizeF(tag_height, tag_height)}, QString::number(condition + 1),
                 colour_of_condition(condition));
    }
}

void SketchDrawing::paint(QPainter& painter, std::optional<std::size_t> pointed) const {
    painter.setRenderHints(QPainter::Antialiasing | QPainter::SmoothPixmapTransform);
    painter.setFont(m_font);
    paint_domain(painter);
    if (pointed) {
        painter.setPen(
            QPen(theme::tint(theme::accent).darker(theme::is_dark() ? 60 : 112), 12, Qt::SolidLine, Qt::RoundCap));
        for (const Stroke& stroke : m_sides[*pointed].strokes) {
            painter.drawPoint(stroke.line.center());
        }
    }
    for (std::size_t side = 0; side < m_sides.size(); ++side) {
        paint_side(painter, side);
    }
    paint_others(painter);
    for (std::size_t side = 0; side < m_sides.size(); ++side) {
        draw_tag(painter, m_sides[side].tag, m_sides[side].label,
                 side == pointed ? theme::ink : colour_of(m_sketch->sides[side]));
    }
}

} // namespace pinnate::gui
