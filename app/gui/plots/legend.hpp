#pragma once

#include <QColor>
#include <QFontMetricsF>
#include <QString>

#include <vector>

class QPainter;

namespace pinnate::gui {

enum class Stroke { Bold, Thin, Dashed, Dots };

struct LegendEntry {
    QString name;
    QColor colour;
    Stroke stroke = Stroke::Bold;
};

// Keys in a few rows across the top of a plot. Qt's own legend has one row, and cuts every name short to fit it.
class Legend {
public:
    Legend() = default;
    Legend(const std::vector<LegendEntry>& entries, const QFontMetricsF& metrics, double width);

    [[nodiscard]] double height() const;
    void draw(QPainter& painter) const;

private:
    struct Key {
        LegendEntry entry;
        QRectF place;
    };
    std::vector<Key> m_keys;
};

QPen pen_for(Stroke stroke, const QColor& colour);

// A measurement: a ringed dot that shows on any background.
void draw_observation(QPainter& painter, QPointF centre, const QColor& fill, double radius);

// The size of type in plots, relative to the widget's.
QFont plot_font(QFont font);

} // namespace pinnate::gui
