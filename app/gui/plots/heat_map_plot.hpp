#pragma once

#include "plots/colour_scale.hpp"

#include <QImage>
#include <QWidget>

namespace pinnate::gui {

struct HeatMap {
    struct Observation {
        QPointF place;
        double value = 0;
    };

    QString title; // of the colour bar
    Axis across;
    Axis up;
    bool to_scale = false; // both axes are lengths, so a disk should look round
    QSize cells;
    std::vector<double> values; // at the cells' centres, row after row from the bottom; NaN outside the domain
    std::vector<Observation> observations;
    std::vector<QPointF> points;
};

class HeatMapPlot : public QWidget {
    Q_OBJECT

public:
    HeatMapPlot();

    void set_map(HeatMap map);
    [[nodiscard]] const HeatMap& map() const { return m_map; }
    // Where a place in the map's coordinates is drawn.
    [[nodiscard]] QPointF position_of(QPointF place) const;

signals:
    void hovered(QPointF place);
    void left();

protected:
    void paintEvent(QPaintEvent* event) override;
    void mouseMoveEvent(QMouseEvent* event) override;
    void leaveEvent(QEvent* event) override;

private:
    void lay_out();
    void draw_axes(QPainter& painter) const;
    void draw_colour_bar(QPainter& painter) const;
    void draw_points(QPainter& painter) const;

    HeatMap m_map;
    ColourScale m_colours;
    QImage m_image;
    QRectF m_area;
};

} // namespace pinnate::gui
