#pragma once

#include "plots/curves.hpp"

#include <QChartView>

class QCategoryAxis;
class QLineSeries;

namespace pinnate::gui {

// The chart always spans the unit square, and Axis maps values into it, because Qt's own axes fail silently on tiny
// ranges and on values that a logarithm cannot take.
class CurvePlot : public QChartView {
    Q_OBJECT

public:
    CurvePlot();

    void set_curves(Curves curves);
    [[nodiscard]] const Curves& curves() const { return m_curves; }

signals:
    void hovered(QPointF place);
    void left();

protected:
    void drawForeground(QPainter* painter, const QRectF& exposed) override;
    void resizeEvent(QResizeEvent* event) override;
    bool viewportEvent(QEvent* event) override;

private:
    struct ChartAxis {
        QCategoryAxis* axis = nullptr;
        std::vector<Tick> ticks;

        void show(const Axis& wanted, int most_ticks);
    };

    ChartAxis add_axis(Qt::Alignment side);
    void fill_chart();
    QLineSeries& line(std::size_t index);
    [[nodiscard]] QPointF position_of(QPointF place) const;
    [[nodiscard]] QString describe_nearest(QPointF position) const;

    Curves m_curves;
    Legend m_legend;
    ChartAxis m_across;
    ChartAxis m_up;
    std::vector<QLineSeries*> m_lines;
};

} // namespace pinnate::gui
