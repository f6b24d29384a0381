#pragma once

#include "panels/plot_panel.hpp"
#include "plots/slice.hpp"

class QCheckBox;

namespace pinnate::gui {

class CurvePlot;
class SliceControls;

// The model that is training, or else the selected run's.
class SolutionPanel : public PlotPanel {
    Q_OBJECT

public:
    explicit SolutionPanel(const Document& document);

protected:
    void draw() override;

private:
    void draw_model(const std::shared_ptr<const Problem>& problem, const Model& model, const Points* points);
    void draw_roughly_then_finely();
    void probe(std::optional<QPointF> place);

    SliceControls* m_controls;
    QCheckBox* m_show_points;
    QLabel* m_probe;
    CurvePlot* m_curves;
    HeatMapPlot* m_heat_map;
    std::optional<SliceSampler> m_sampler;
    std::optional<QPointF> m_cursor;
    QTimer m_dragging; // active until the user has let go of a slider
};

} // namespace pinnate::gui
