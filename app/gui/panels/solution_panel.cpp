#include "panels/solution_panel.hpp"

#include "document/document.hpp"
#include "panels/slice_controls.hpp"
#include "plots/curve_plot.hpp"

#include <QBoxLayout>
#include <QCheckBox>
#include <QLabel>
#include <QStackedWidget>

#include <cmath>

namespace pinnate::gui {
namespace {

// How many points to evaluate, so that a picture costs about the same whatever the model.
double affordable_points(const Problem& problem, const Model& model, bool rough) {
    const double cost = model.multiply_accumulates() + 100.0 * problem.coordinates.size();
    return rough ? std::clamp(8e6 / cost, 400.0, 8000.0) : std::clamp(1.2e8 / cost, 1600.0, 120000.0);
}

} // namespace

SolutionPanel::SolutionPanel(const Document& document)
    : PlotPanel(document), m_controls(new SliceControls(this)), m_show_points(new QCheckBox(tr("Points"))),
      m_probe(make_hint()), m_curves(new CurvePlot), m_heat_map(new HeatMapPlot) {
    m_show_points->setObjectName("show_points");
    m_show_points->setToolTip(tr("Show the latest collocation points, where the equations are enforced."));
    m_probe->setObjectName("probe");
    m_probe->setWordWrap(false);
    m_probe->setAlignment(Qt::AlignRight | Qt::AlignVCenter);
    m_probe->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Preferred);
    m_curves->setObjectName("solution_curves");
    m_heat_map->setObjectName("solution_map");
    canvas()->addWidget(m_curves);
    canvas()->addWidget(m_heat_map);

    auto* header = new QHBoxLayout;
    header->setSpacing(12);
    header->addWidget(make_heading(tr("Solution")));
    header->addWidget(m_controls->boxes());
    header->addWidget(m_probe, 1);
    header->addWidget(m_show_points);
    QVBoxLayout* column = make_column(this);
    column->addLayout(header);
    column->addWidget(canvas(), 1);
    column->addWidget(m_controls->sliders());

    m_dragging.setSingleShot(true);
    m_dragging.setInterval(150);
    connect(&m_dragging, &QTimer::timeout, this, &SolutionPanel::redraw);
    connect(m_controls, &SliceControls::changed, this, &SolutionPanel::draw_roughly_then_finely);
    connect(m_show_points, &QCheckBox::toggled, this, &SolutionPanel::redraw);
    connect(m_curves, &CurvePlot::hovered, this, &SolutionPanel::probe);
    connect(m_heat_map, &HeatMapPlot::hovered, this, &SolutionPanel::probe);
    connect(m_curves, &CurvePlot::left, this, [this] { probe(std::nullopt); });
    connect(m_heat_map, &HeatMapPlot::left, this, [this] { probe(std::nullopt); });
    follow_progress();
}

void SolutionPanel::draw() {
    const auto& work = document().work();
    const RunPointer& selected = document().selected();
    m_sampler.reset();
    if (work && work->latest) {
        draw_model(work->problem, *work->latest->model, work->latest->points.get());
    } else if (selected && selected->problem) {
        draw_model(selected->problem, *selected->run.model, selected->points.get());
    } else {
        m_controls->offer(nullptr);
        m_show_points->setEnabled(false);
        show_words(work       ? tr("Setting up…")
                   : selected ? tr("This run's problem can no longer be read, so its solution cannot be drawn.")
                              : tr("Press Run, and watch the solution take shape here."));
    }
    probe(m_cursor);
}

void SolutionPanel::draw_model(const std::shared_ptr<const Problem>& problem, const Model& model,
                               const Points* points) {
    m_controls->offer(problem);
    m_show_points->setEnabled(points != nullptr);
    const Points* collocation = m_show_points->isChecked() ? points : nullptr;
    const SliceSampler sampler(*problem, model, m_controls->slice());
    const bool rough = document().work() || m_dragging.isActive();
    const double count = affordable_points(*problem, model, rough);
    if (problem->coordinates.size() == 1) {
        m_curves->set_curves(sampler.curves(static_cast<int>(std::min(count, rough ? 400.0 : 2000.0)), collocation));
        show_plot(m_curves);
    } else {
        const int side = static_cast<int>(std::sqrt(count));
        m_heat_map->set_map(sampler.heat_map({side, side}, collocation));
        show_plot(m_heat_map);
    }
    m_sampler = sampler;
}

void SolutionPanel::draw_roughly_then_finely() {
    m_dragging.start();
    redraw();
}

void SolutionPanel::probe(std::optional<QPointF> place) {
    m_cursor = place;
    m_probe->setText(m_sampler && place ? m_sampler->probe(*place) : QString());
}

} // namespace pinnate::gui
