#pragma once

#include "panels/plot_panel.hpp"

// The plots of what training measured.
namespace pinnate::gui {

class CurvePlot;
class RadarPlot;

class LossPanel : public PlotPanel {
    Q_OBJECT

public:
    explicit LossPanel(const Document& document);

protected:
    void draw() override;

private:
    QComboBox* m_abscissa;
    CurvePlot* m_plot;
};

class UnknownsPanel : public PlotPanel {
    Q_OBJECT

public:
    explicit UnknownsPanel(const Document& document);

protected:
    void draw() override;

private:
    CurvePlot* m_plot;
};

class ComparisonPanel : public PlotPanel {
    Q_OBJECT

public:
    ComparisonPanel(const Document& document, QAction& compare);

protected:
    void draw() override;

private:
    RadarPlot* m_plot;
};

} // namespace pinnate::gui
