#include "typeset/math_box.hpp"

#include <QFontMetricsF>
#include <QPainter>

#include <algorithm>

namespace pinnate::gui {
namespace {

constexpr int design_size = 64; // pixels, at which text is measured and from which it is scaled
constexpr double axis = 0.31;   // the height of a minus sign
constexpr double line_ascent = 0.78;
constexpr double line_descent = 0.22;
constexpr double script_size = 0.72;

QFont math_font(bool italic, bool bold = false) {
    QFont font("DejaVu Serif");
    font.setStyleHint(QFont::Serif);
    font.setPixelSize(design_size);
    font.setItalic(italic);
    font.setBold(bold);
    font.setHintingPreference(QFont::PreferNoHinting);
    return font;
}

MathBox text_box(const QString& text, bool italic) {
    const double width = QFontMetricsF(math_font(italic)).horizontalAdvance(text) / design_size;
    return {
        .runs = {{text, italic}}, .width = width + (italic ? 0.03 : 0), .ascent = line_ascent, .descent = line_descent};
}

MathBox stretched(const QString& sign, double ascent, double descent) {
    MathBox box = text_box(sign, false);
    const QRectF ink = QFontMetricsF(math_font(false)).tightBoundingRect(sign);
    const double stretch = (ascent + descent) * design_size / std::max(ink.height(), 1.0);
    box.runs[0].stretch = stretch;
    box.runs[0].origin.setY(descent - stretch * ink.bottom() / design_size);
    box.ascent = ascent;
    box.descent = descent;
    return box;
}

} // namespace

void MathBox::place(const MathBox& other, QPointF where, double scale) {
    for (Run run : other.runs) {
        run.origin = where + scale * run.origin;
        run.size *= scale;
        runs.push_back(std::move(run));
    }
    for (const QPolygonF& stroke : other.strokes) {
        strokes.push_back(QTransform::fromScale(scale, scale).map(stroke).translated(where));
    }
    width = std::max(width, where.x() + scale * other.width);
    ascent = std::max(ascent, scale * other.ascent - where.y());
    descent = std::max(descent, scale * other.descent + where.y());
}

MathBox& MathBox::operator+=(const MathBox& next) {
    place(next, {width, 0});
    return *this;
}

MathBox operator+(MathBox left, const MathBox& right) {
    left += right;
    return left;
}

void MathBox::paint(QPainter& painter, QPointF origin, double em) const {
    painter.save();
    painter.setRenderHint(QPainter::Antialiasing);
    painter.translate(origin);
    painter.scale(em, em);
    painter.setPen(QPen(painter.pen().color(), 0.06, Qt::SolidLine, Qt::FlatCap));
    for (const QPolygonF& stroke : strokes) {
        painter.drawPolyline(stroke);
    }
    const QTransform whole = painter.transform();
    for (const Run& run : runs) {
        painter.setTransform(whole);
        painter.translate(run.origin);
        painter.scale(run.size / design_size, run.size * run.stretch / design_size);
        painter.setFont(math_font(run.italic, run.bold));
        painter.drawText(QPointF(), run.text);
    }
    painter.restore();
}

namespace math {

MathBox upright(const QString& text) {
    return text_box(text, false);
}

MathBox italic(const QString& text) {
    return text_box(text, true);
}

MathBox bold(const QString& text) {
    MathBox box = upright(text);
    box.runs[0].bold = true;
    box.width = QFontMetricsF(math_font(false, true)).horizontalAdvance(text) / design_size;
    return box;
}

MathBox space(double width) {
    return {.width = width};
}

MathBox fraction(const MathBox& numerator, const MathBox& denominator) {
    constexpr double size = 0.92;
    constexpr double gap = 0.09;
    const double width = size * std::max(numerator.width, denominator.width) + 0.4;
    MathBox box{.strokes = {QPolygonF(QList<QPointF>{{0.1, -axis}, {width - 0.1, -axis}})}, .width = width};
    box.place(numerator, {(width - size * numerator.width) / 2, -axis - gap - size * numerator.descent}, size);
    box.place(denominator, {(width - size * denominator.width) / 2, -axis + gap + size * denominator.ascent}, size);
    return box;
}

MathBox scripts(MathBox base, const MathBox& below, const MathBox& above) {
    const double left = base.width;
    const double drop = std::max(0.22, base.descent - 0.1);
    const double rise = std::max({0.38, base.ascent - 0.5, 0.2 + script_size * above.descent});
    if (below.width > 0) {
        base.place(below, {left, drop}, script_size);
    }
    if (above.width > 0) {
        base.place(above, {left + 0.02, -rise}, script_size);
    }
    return base;
}

MathBox fenced(const QString& open, const MathBox& inside, const QString& close) {
    const auto sign = [&](const QString& text) {
        return text.isEmpty()
                   ? MathBox()
                   : stretched(text, std::max(inside.ascent, line_ascent), std::max(inside.descent, line_descent));
    };
    return sign(open) + inside + sign(close);
}

MathBox root(const MathBox& inside) {
    const double top = -inside.ascent - 0.12;
    const double foot = inside.descent - 0.1;
    const QList<QPointF> sign{
        {0.05, foot - 0.35}, {0.18, foot - 0.42}, {0.36, foot}, {0.62, top}, {inside.width + 0.75, top}};
    MathBox box{.strokes = {QPolygonF(sign)}, .width = inside.width + 0.8, .ascent = 0.05 - top};
    box.place(inside, {0.68, 0});
    return box;
}

MathBox large(const QString& sign, double height) {
    MathBox box;
    box.place(stretched(sign, (height / 2 + axis) / 1.25, (height / 2 - axis) / 1.25), {}, 1.25);
    return box;
}

MathBox stack(const std::vector<MathBox>& lines) {
    constexpr double leading = 0.25;
    double y = leading / 2 - axis;
    for (const MathBox& line : lines) {
        y -= (line.height() + leading) / 2;
    }
    MathBox box;
    for (const MathBox& line : lines) {
        box.place(line, {0, y + line.ascent});
        y += line.height() + leading;
    }
    return box;
}

MathBox grid(const std::vector<std::vector<MathBox>>& rows) {
    constexpr double gap = 0.8;
    std::vector<MathBox> lines(rows.size());
    for (std::size_t column = 0; column < rows.front().size(); ++column) {
        const auto width_in = [column](const std::vector<MathBox>& row) { return row[column].width; };
        const double widest = width_in(*std::ranges::max_element(rows, {}, width_in));
        for (std::size_t row = 0; row < rows.size(); ++row) {
            const double margin = (widest - width_in(rows[row])) / 2;
            lines[row] += space(margin + (column > 0 ? gap : 0)) + rows[row][column] + space(margin);
        }
    }
    return stack(lines);
}

} // namespace math
} // namespace pinnate::gui
