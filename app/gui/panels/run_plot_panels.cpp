#include "panels/run_plot_panels.hpp"

#include "document/comparison.hpp"
#include "document/document.hpp"
#include "plots/curve_plot.hpp"
#include "plots/run_plots.hpp"

#include <QAction>
#include <QBoxLayout>
#include <QComboBox>
#include <QLabel>
#include <QPushButton>
#include <QStackedWidget>

namespace pinnate::gui {
namespace {

// Of the work in hand, or else of the selected run.
struct Training {
    const Problem* problem = nullptr;
    std::vector<HistoryEntry> history;
    double tolerance = 0;
    RunPointer scratch; // to set it against
};

// Ends with the model that was kept, which need not be the last one tried, and with its checked error.
std::vector<HistoryEntry> whole_history(const Run& run) {
    std::vector<HistoryEntry> history = run.history;
    HistoryEntry& end = history.emplace_back(HistoryEntry{
        .iteration = run.iterations, .seconds = run.train_seconds, .loss = run.loss, .error = run.assessment.error});
    std::ranges::transform(run.unknowns, std::back_inserter(end.unknowns), &UnknownResult::value);
    return history;
}

Training training_in_view(const Document& document) {
    if (const auto& work = document.work()) {
        const bool adapting = work->kind == Work::Kind::Solve && !work->from_scratch;
        return {work->problem.get(), work->history, work->tolerance,
                adapting ? find_scratch_run(document.runs(), *work->problem->source, work->tolerance) : nullptr};
    }
    if (const RunPointer& selected = document.selected()) {
        const Run& run = selected->run;
        return {selected->problem.get(), whole_history(run), run.options.tolerance,
                is_from_scratch(run) ? nullptr : compare(document.runs(), selected).scratch};
    }
    return {};
}

} // namespace

LossPanel::LossPanel(const Document& document) : PlotPanel(document), m_abscissa(new QComboBox), m_plot(new CurvePlot) {
    m_abscissa->setAccessibleName(tr("Horizontal axis"));
    m_abscissa->addItems({tr("by time"), tr("by iteration")});
    m_plot->setObjectName("losses");
    canvas()->addWidget(m_plot);
    auto* header = new QHBoxLayout;
    header->addWidget(make_heading(tr("Loss and error")), 1);
    header->addWidget(m_abscissa);
    QVBoxLayout* column = make_column(this);
    column->addLayout(header);
    column->addWidget(canvas(), 1);
    connect(m_abscissa, &QComboBox::activated, this, &LossPanel::redraw);
    follow_progress();
}

void LossPanel::draw() {
    const Training training = training_in_view(document());
    if (training.history.empty()) {
        show_words(tr("Each term's loss, and the error against the check, as training goes."));
        return;
    }
    const auto behind = training.scratch ? whole_history(training.scratch->run) : std::vector<HistoryEntry>();
    const Abscissa abscissa = m_abscissa->currentIndex() == 0 ? Abscissa::Seconds : Abscissa::Iterations;
    m_plot->set_curves(loss_curves(training.history, behind, training.tolerance, abscissa));
    show_plot(m_plot);
}

UnknownsPanel::UnknownsPanel(const Document& document) : PlotPanel(document), m_plot(new CurvePlot) {
    m_plot->setObjectName("unknowns");
    canvas()->addWidget(m_plot);
    QVBoxLayout* column = make_column(this);
    column->addSpacing(6);
    column->addWidget(canvas());
    follow_progress();
}

void UnknownsPanel::draw() {
    const Training training = training_in_view(document());
    Curves curves = training.problem ? unknown_curves(*training.problem, training.history) : Curves();
    if (curves.curves.empty()) {
        show_words(tr("Numbers under [unknowns] show here as they are fitted to the data."));
        return;
    }
    m_plot->set_curves(std::move(curves));
    show_plot(m_plot);
}

ComparisonPanel::ComparisonPanel(const Document& document, QAction& compare)
    : PlotPanel(document), m_plot(new RadarPlot) {
    m_plot->setObjectName("radar");
    canvas()->addWidget(m_plot);
    QPushButton* button = make_button(compare, "compare");
    QVBoxLayout* column = make_column(this);
    column->addSpacing(6);
    column->addWidget(canvas(), 1);
    column->addWidget(button);
    button->setVisible(compare.isEnabled());
    connect(&compare, &QAction::enabledChanged, button, &QWidget::setVisible);
}

void ComparisonPanel::draw() {
    const auto [adapted, scratch] = compare(document().runs(), document().selected());
    if (!adapted && !scratch) {
        show_words(tr("What a run from a library cost, beside a run from scratch."));
        return;
    }
    m_plot->set_radar(cost_radar(adapted ? &adapted->run : nullptr, scratch ? &scratch->run : nullptr));
    show_plot(m_plot);
}

} // namespace pinnate::gui
