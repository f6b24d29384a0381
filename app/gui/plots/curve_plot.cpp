#include "plots/curve_plot.hpp"

#include "text.hpp"
#include "theme.hpp"

#include <QCategoryAxis>
#include <QGraphicsLayout>
#include <QHelpEvent>
#include <QLineSeries>
#include <QToolTip>

#include <ranges>

namespace pinnate::gui {

CurvePlot::CurvePlot() {
    setFrameShape(NoFrame);
    setRenderHint(QPainter::Antialiasing);
    setViewportUpdateMode(FullViewportUpdate);
    setBackgroundBrush(theme::paper);
    setFocusPolicy(Qt::NoFocus);
    setInteractive(false);
    setMinimumSize(220, 150);
    viewport()->setMouseTracking(true);
    chart()->legend()->hide();
    chart()->setBackgroundVisible(false);
    chart()->layout()->setContentsMargins(0, 0, 0, 0);
    m_across = add_axis(Qt::AlignBottom);
    m_up = add_axis(Qt::AlignLeft);
}

CurvePlot::ChartAxis CurvePlot::add_axis(Qt::Alignment side) {
    auto* axis = new QCategoryAxis;
    // A hair beyond the unit square, or a label at either end is dropped.
    axis->setRange(-1e-6, 1 + 1e-6);
    axis->setStartValue(-1);
    axis->setLabelsPosition(QCategoryAxis::AxisLabelsPositionOnValue);
    axis->setTruncateLabels(false);
    axis->setLabelsFont(plot_font(font()));
    axis->setTitleFont(plot_font(font()));
    axis->setLabelsColor(theme::muted);
    axis->setTitleBrush(theme::ink);
    axis->setLinePenColor(theme::faint);
    axis->setGridLineColor(theme::grid);
    chart()->addAxis(axis, side);
    return {axis};
}

void CurvePlot::ChartAxis::show(const Axis& wanted, int most_ticks) {
    axis->setTitleText(wanted.title.toHtmlEscaped());
    std::vector<Tick> wanted_ticks = wanted.ticks(most_ticks);
    if (wanted_ticks == ticks) {
        return;
    }
    for (const Tick& tick : ticks | std::views::reverse) {
        axis->remove(tick.label);
    }
    ticks = std::move(wanted_ticks);
    axis->setStartValue(-1);
    for (const Tick& tick : ticks) {
        axis->append(tick.label, tick.fraction);
    }
}

void CurvePlot::set_curves(Curves curves) {
    m_curves = std::move(curves);
    fill_chart();
}

QLineSeries& CurvePlot::line(std::size_t index) {
    if (index == m_lines.size()) {
        auto* series = m_lines.emplace_back(new QLineSeries);
        chart()->addSeries(series);
        series->attachAxis(m_across.axis);
        series->attachAxis(m_up.axis);
    }
    return *m_lines[index];
}

void CurvePlot::fill_chart() {
    std::vector<LegendEntry> keys;
    for (const Curve& curve : m_curves.curves) {
        if (!curve.key.name.isEmpty()) {
            keys.push_back(curve.key);
        }
    }
    m_legend = Legend(keys, QFontMetricsF(plot_font(font())), width());
    chart()->setMargins({2, static_cast<int>(m_legend.height()) + 9, 6, 0});
    m_across.show(m_curves.across, width() / 80);
    m_up.show(m_curves.up, (height() - static_cast<int>(m_legend.height())) / 36);

    std::size_t used = 0;
    for (const auto& [key, points] : m_curves.curves | std::views::reverse) {
        if (key.stroke != Stroke::Dots) {
            const std::vector<QPointF> kept = thinned_fractions(points, m_curves.across, m_curves.up, width() / 2);
            QLineSeries& series = line(used++);
            series.setPen(pen_for(key.stroke, key.colour));
            series.replace(QList<QPointF>(kept.begin(), kept.end()));
        }
    }
    for (; m_lines.size() > used; m_lines.pop_back()) {
        chart()->removeSeries(m_lines.back());
        delete m_lines.back();
    }
    chart()->layout()->activate();
    viewport()->update();
}

QPointF CurvePlot::position_of(QPointF place) const {
    const QRectF area = chart()->plotArea();
    return {area.left() + m_curves.across.fraction_of(place.x()) * area.width(),
            area.bottom() - m_curves.up.fraction_of(place.y()) * area.height()};
}

// Dots are painted here because a scatter series makes a scene item of each.
void CurvePlot::drawForeground(QPainter* painter, const QRectF& /*exposed*/) {
    painter->setFont(plot_font(font()));
    m_legend.draw(*painter);
    for (const auto& [key, points] : m_curves.curves) {
        // A line of one point, as from a run that needed no iteration, would not show.
        if (key.stroke != Stroke::Dots && points.size() != 1) {
            continue;
        }
        for (const QPointF& point : points) {
            if (m_curves.up.can_show(point.y())) {
                draw_observation(*painter, position_of(point), key.colour, points.size() > 400 ? 2 : 3);
            }
        }
    }
    const double bottom = chart()->plotArea().bottom();
    for (const double mark : m_curves.marks) {
        painter->fillRect(QRectF(position_of({mark, 1}).x(), bottom - 7, 1, 7), QColor(0, 0, 0, 70));
    }
}

void CurvePlot::resizeEvent(QResizeEvent* event) {
    QChartView::resizeEvent(event);
    fill_chart();
}

QString CurvePlot::describe_nearest(QPointF position) const {
    QString description;
    double nearest = 16;
    for (const auto& [key, points] : m_curves.curves) {
        for (const QPointF& point : points) {
            const double distance = (position_of(point) - position).manhattanLength();
            if (distance < nearest && !key.name.isEmpty()) {
                nearest = distance;
                description = plain_tooltip(key.name + ": " + format_number(point.y()));
            }
        }
    }
    return description;
}

bool CurvePlot::viewportEvent(QEvent* event) {
    if (event->type() == QEvent::ToolTip) {
        const auto* help = static_cast<QHelpEvent*>(event);
        QToolTip::showText(help->globalPos(), describe_nearest(help->pos()), this);
        return true;
    }
    if (event->type() == QEvent::MouseMove) {
        const QPointF position = static_cast<QMouseEvent*>(event)->position();
        const QRectF area = chart()->plotArea();
        if (area.contains(position)) {
            emit hovered({m_curves.across.value_at((position.x() - area.left()) / area.width()),
                          m_curves.up.value_at((area.bottom() - position.y()) / area.height())});
        } else {
            emit left();
        }
    } else if (event->type() == QEvent::Leave) {
        emit left();
    }
    return QChartView::viewportEvent(event);
}

} // namespace pinnate::gui
