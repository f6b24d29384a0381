#include "panels/run_plot_panels.hpp"

#include "document/comparison.hpp"
#include "panels/overlaid_runs.hpp"
#include "plots/canvas.hpp"
#include "plots/run_plots.hpp"

#include <QAction>
#include <QBoxLayout>
#include <QComboBox>
#include <QLabel>
#include <QPushButton>

namespace pinnate::gui {
namespace {

// Of the work in hand, or else of the selected run.
struct Training {
    const Problem* problem = nullptr;
    std::vector<HistoryEntry> history;
    double tolerance = 0;
    RunPointer scratch; // to set it against
};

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

LossPanel::LossPanel(const Document& document, const OverlaidRuns& overlaid)
    : PlotPanel(document, "losses", tr("Loss and error")), m_overlaid(overlaid), m_abscissa(new QComboBox) {
    m_abscissa->setObjectName("abscissa");
    m_abscissa->setAccessibleName(tr("Horizontal axis"));
    m_abscissa->addItems({tr("by time"), tr("by iteration")});
    QVBoxLayout* column = make_column(this);
    column->setSpacing(2);
    column->addLayout(make_header(tr("Loss and error"), {m_abscissa}));
    column->addWidget(&canvas(), 1);
    connect(m_abscissa, &QComboBox::activated, this, &LossPanel::redraw);
    connect(&overlaid, &OverlaidRuns::changed, this, &LossPanel::redraw);
    follow_runs();
}

void LossPanel::draw() {
    const Training training = training_in_view(document());
    if (training.history.empty()) {
        canvas().show_words(tr("Each term's loss, and the error against the check, as training goes."));
        return;
    }
    std::vector<OtherHistory> others;
    for (const auto& [key, recorded] : m_overlaid.beside(document().work() ? nullptr : document().selected())) {
        others.push_back({key, whole_history(recorded->run)});
    }
    const auto behind = training.scratch ? whole_history(training.scratch->run) : std::vector<HistoryEntry>();
    const Abscissa abscissa = m_abscissa->currentIndex() == 0 ? Abscissa::Seconds : Abscissa::Iterations;
    Curves plot = loss_curves(training.history, behind, others, training.tolerance, abscissa);
    if (training.problem != nullptr) {
        number_terms(plot, *training.problem);
    }
    if (!document().work() && training.history.back().iteration == 0) {
        plot.captions.push_back({tr("No training"), Hue::Accent, Stroke::Badge});
    }
    canvas().show_figure({"loss", std::move(plot)});
}

UnknownsPanel::UnknownsPanel(const Document& document)
    : PlotPanel(document, "unknowns_plot", tr("Unknowns")), m_shown(new QComboBox) {
    m_shown->setObjectName("unknown_shown");
    m_shown->setAccessibleName(tr("The unknown to show"));
    QVBoxLayout* column = make_column(this);
    column->setSpacing(2);
    column->addWidget(m_shown, 0, Qt::AlignRight);
    column->addWidget(&canvas(), 1);
    m_shown->hide();
    connect(m_shown, &QComboBox::activated, this, &UnknownsPanel::redraw);
    follow_runs();
}

void UnknownsPanel::draw() {
    const RunPointer selected = document().work() ? nullptr : document().selected();
    const std::span<const LawResult> laws = selected ? selected->run.fit.laws : std::span<const LawResult>();
    const QString chosen = m_shown->currentText();
    m_shown->clear();
    for (const LawResult& law : laws) {
        m_shown->addItem(QString::fromStdString(law.name + '(' + law.argument + ')'));
    }
    if (!laws.empty() && !selected->run.unknowns.empty()) {
        m_shown->addItem(tr("the numbers"));
    }
    m_shown->setCurrentText(chosen);
    m_shown->setVisible(m_shown->count() > 1);
    if (const int index = m_shown->currentIndex(); index >= 0 && index < std::ssize(laws)) {
        canvas().show_figure({"law", law_curves(laws[index])});
        return;
    }
    const Training training = training_in_view(document());
    Curves curves = training.problem ? unknown_curves(*training.problem, training.history) : Curves();
    if (curves.curves.empty()) {
        canvas().show_words(
            tr("Unknown numbers show here as they are fitted to the data, and laws once they are found."));
    } else {
        canvas().show_figure({"unknowns", std::move(curves)});
    }
}

ComparisonPanel::ComparisonPanel(const Document& document, QAction& compare)
    : PlotPanel(document, "radar", tr("Cost")) {
    QPushButton* button = make_button(compare, "compare");
    QVBoxLayout* column = make_column(this);
    column->setSpacing(2);
    column->addWidget(&canvas(), 1);
    column->addWidget(button);
    button->setVisible(compare.isEnabled());
    connect(&compare, &QAction::enabledChanged, button, &QWidget::setVisible);
    connect(&document, &Document::runs_changed, this, [this] {
        if (!this->document().work()) {
            redraw();
        }
    });
}

void ComparisonPanel::draw() {
    const auto [adapted, scratch] = compare(document().runs(), document().selected());
    if (!adapted && !scratch) {
        canvas().show_words(tr("What a run from a library cost, beside a run from scratch."));
        return;
    }
    canvas().show_figure({"cost", cost_radar(adapted ? &adapted->run : nullptr, scratch ? &scratch->run : nullptr)});
}

} // namespace pinnate::gui
