#include "editor/sketch_view.hpp"

#include "basics/text.hpp"
#include "editor/sketch_drawing.hpp"

#include <QMouseEvent>
#include <QPainter>

namespace pinnate::gui {
namespace {

class ConditionBadge : public QWidget {
public:
    explicit ConditionBadge(int index) : m_index(index) { setFixedSize(20, 20); }

private:
    void paintEvent(QPaintEvent* /*event*/) override {
        QPainter painter(this);
        painter.setRenderHint(QPainter::Antialiasing);
        draw_tag(painter, QRectF(1, 1, 18, 18), QString::number(m_index + 1), colour_of_condition(m_index));
    }

    int m_index;
};

QString describe_side(const Sketch::Side& side) {
    const QString place = to_text(side.place);
    if (side.open) {
        return side.conditions.empty()
                   ? SketchView::tr("There is no condition %1. Click to add one.").arg(place)
                   : SketchView::tr("Part of the side %1 has no condition. Click to add one.").arg(place);
    }
    return SketchView::tr("Click to add or edit a condition %1.").arg(place);
}

} // namespace

QWidget* make_condition_badge(int index) {
    return new ConditionBadge(index);
}

SketchView::SketchView() {
    setObjectName("sketch");
    setAccessibleName(tr("Drawing of the domain. The arrow keys go from side to side, and Space adds a condition."));
    setFocusPolicy(Qt::TabFocus);
    setMouseTracking(true);
    setFixedHeight(0);
}

void SketchView::show_sketch(std::shared_ptr<const Sketch> sketch) {
    setEnabled(sketch != nullptr);
    if (sketch) {
        m_sketch = std::move(sketch);
        arrange();
    }
    point_at(m_pointed && hasFocus() && *m_pointed < m_sketch->sides.size() ? m_pointed : std::nullopt);
}

void SketchView::arrange() {
    if (m_sketch) {
        m_drawing = std::make_shared<const SketchDrawing>(m_sketch, width(), font());
        setFixedHeight(m_drawing->height());
    }
}

QPointF SketchView::position_of(std::size_t side) const {
    return m_drawing->tag_centre(side);
}

void SketchView::paintEvent(QPaintEvent* /*event*/) {
    if (m_drawing) {
        QPainter painter(this);
        painter.setOpacity(isEnabled() ? 1 : 0.25);
        m_drawing->paint(painter, m_pointed);
    }
}

void SketchView::point_at(std::optional<std::size_t> side) {
    m_pointed = side;
    const QString words = side ? describe_side(m_sketch->sides[*side]) : QString();
    setToolTip(side ? plain_tooltip(words) : QString());
    setAccessibleDescription(words);
    setCursor(side ? Qt::PointingHandCursor : Qt::ArrowCursor);
    update();
}

void SketchView::choose(std::optional<QPointF> click) {
    if (m_pointed) {
        emit side_chosen(m_sketch->sides[*m_pointed], mapToGlobal(position_of(*m_pointed).toPoint()),
                         m_drawing->dot_near(*m_pointed, click.value_or(position_of(*m_pointed))));
    }
}

void SketchView::point_near(QPointF position) {
    if (const auto side = m_drawing && isEnabled() ? m_drawing->side_at(position) : std::nullopt; side != m_pointed) {
        point_at(side);
    }
}

bool SketchView::event(QEvent* event) {
    const QEvent::Type type = event->type();
    if (type == QEvent::Resize) {
        arrange();
    } else if (type == QEvent::Leave || type == QEvent::FocusOut) {
        point_at({});
    } else if (type == QEvent::FocusIn && m_sketch && !m_sketch->sides.empty()) {
        point_at(m_pointed.value_or(0));
    } else if (type == QEvent::MouseMove || type == QEvent::MouseButtonRelease) {
        point_near(static_cast<QMouseEvent*>(event)->position());
    }
    if (type == QEvent::MouseButtonRelease) {
        choose(static_cast<QMouseEvent*>(event)->position());
    }
    return QWidget::event(event);
}

void SketchView::keyPressEvent(QKeyEvent* event) {
    const std::size_t count = m_sketch ? m_sketch->sides.size() : 0;
    const int key = count > 0 ? event->key() : 0;
    if (key == Qt::Key_Right || key == Qt::Key_Left) {
        point_at(m_pointed ? (*m_pointed + (key == Qt::Key_Right ? 1 : count - 1)) % count : 0);
    } else if (key == Qt::Key_Space || key == Qt::Key_Return) {
        choose();
    } else {
        QWidget::keyPressEvent(event);
    }
}

} // namespace pinnate::gui
