#pragma once

#include <pinnate/editing.hpp>

#include <QFont>
#include <QImage>
#include <QLineF>

class QPainter;

namespace pinnate::gui {

QColor colour_of_condition(int index);
void draw_tag(QPainter& painter, const QRectF& area, const QString& text, const QColor& colour);

// A sketch laid out in pixels.
class SketchDrawing {
public:
    SketchDrawing(std::shared_ptr<const Sketch> sketch, int width, const QFont& font);

    [[nodiscard]] int height() const { return m_height; }
    [[nodiscard]] QPointF tag_centre(std::size_t side) const { return m_sides.at(side).tag.center(); }
    [[nodiscard]] std::optional<std::size_t> side_at(QPointF position) const;
    // Null if the side lies outside the drawing.
    [[nodiscard]] const Sketch::Dot* dot_near(std::size_t side, QPointF position) const;
    void paint(QPainter& painter, std::optional<std::size_t> pointed) const;

private:
    struct Stroke {
        QLineF line; // from a dot to the next
        QPointF normal;
        const Sketch::Dot* dot;
    };
    struct DrawnSide {
        std::vector<Stroke> strokes;
        QRectF tag;
        QString label;
    };

    void fit_area(int width);
    [[nodiscard]] Stroke stroke_at(const Sketch::Dot& dot) const;
    [[nodiscard]] std::vector<Stroke> joined(const std::vector<Sketch::Dot>& dots) const;
    void place_tags(int width);
    void paint_domain(QPainter& painter) const;
    void paint_side(QPainter& painter, std::size_t side) const;
    void paint_others(QPainter& painter) const;

    std::shared_ptr<const Sketch> m_sketch;
    QFont m_font;
    QRectF m_area;
    std::vector<DrawnSide> m_sides;
    int m_height = 0;
};

} // namespace pinnate::gui
