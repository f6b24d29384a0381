#pragma once

#include <pinnate/editing.hpp>

#include <QWidget>

namespace pinnate::gui {

class SketchDrawing;

// The number by which the drawing shows a condition, in its colour.
QWidget* make_condition_badge(int index);

// Draws the domain, its outward normals, and each condition on the part that it selects. Sides that lie outside the
// drawing, such as the start of time, are tags beneath it. A click chooses a side, as do the arrow keys with Space.
class SketchView : public QWidget {
    Q_OBJECT

public:
    SketchView();

    // With none, the last one stays, faintly.
    void show_sketch(std::shared_ptr<const Sketch> sketch);
    // Where to click for a side.
    [[nodiscard]] QPointF position_of(std::size_t side) const;

signals:
    // `dot` is the side's nearest to the click, or null if the side is not drawn.
    void side_chosen(const pinnate::Sketch::Side& side, const QPoint& global_position, const pinnate::Sketch::Dot* dot);

protected:
    // Follows the size, and points at a side as the mouse and the focus move.
    bool event(QEvent* event) override;
    void paintEvent(QPaintEvent* event) override;
    void keyPressEvent(QKeyEvent* event) override;

private:
    void arrange();
    void point_at(std::optional<std::size_t> side);
    void point_near(QPointF position);
    void choose(std::optional<QPointF> click = {});

    std::shared_ptr<const Sketch> m_sketch;
    std::shared_ptr<const SketchDrawing> m_drawing;
    std::optional<std::size_t> m_pointed;
};

} // namespace pinnate::gui
