#include "run_views.hpp"

#include "basics/layout.hpp"
#include "compare/compare_workspace.hpp"
#include "design/design_workspace.hpp"
#include "explore/sliders_panel.hpp"
#include "libraries/libraries_workspace.hpp"
#include "panels/options_panel.hpp"
#include "panels/run_plot_panels.hpp"
#include "panels/runs_panel.hpp"
#include "panels/solution_panel.hpp"
#include "panels/verdict_panel.hpp"
#include "plots/canvas.hpp"
#include "sweeps/sweep_workspace.hpp"

#include <QBoxLayout>
#include <QMenu>
#include <QSplitter>
#include <QTabWidget>

namespace pinnate::gui {

RunViews::RunViews(Document& document, FileCommands& files, QWidget& window)
    : m_document(document), m_files(files), m_runs(document), m_exploration(document, window), m_overlaid(document),
      m_shelf(document, window), m_libraries(document, m_shelf, m_runs, window), m_exports(document, files, window) {
    connect(&m_runs.run, &QAction::triggered, this, &RunViews::solve_wanted);
    connect(&m_libraries, &LibraryCommands::started, this, &RunViews::libraries_wanted);
    connect(&m_libraries, &LibraryCommands::installed_changed, &m_exploration, &Exploration::open_preview);
    connect(&m_exploration, &Exploration::refinement_wanted, &m_runs, &RunCommands::refine);
}

QWidget* RunViews::make_plots() {
    auto* solution = new SolutionPanel(m_document, m_exploration, m_overlaid);
    auto* cost = new ComparisonPanel(m_document, m_runs.compare);
    auto* unknowns = new UnknownsPanel(m_document);
    auto* tabs = new QTabWidget;
    tabs->setObjectName("lower_tabs");
    tabs->setAccessibleName(tr("More plots"));
    tabs->addTab(cost, tr("Cost"));
    tabs->addTab(solution->cut_canvas(), tr("Cut line"));
    tabs->addTab(unknowns, tr("Unknowns"));
    connect(solution, &SolutionPanel::cut_begun, tabs, [=] { tabs->setCurrentWidget(solution->cut_canvas()); });
    // A fit shows its unknowns, unless the user is looking at a cut.
    const auto suit_problem = [=, this] {
        const auto& problem = m_document.draft().reading().problem;
        const bool fitting =
            problem &&
            (std::ranges::any_of(problem->parameters, &Parameter::unknown) ||
             std::ranges::any_of(problem->fields, [](const Field& each) { return each.argument.has_value(); }));
        if (tabs->currentWidget() != solution->cut_canvas()) {
            tabs->setCurrentWidget(fitting ? static_cast<QWidget*>(unknowns) : cost);
        }
    };
    connect(&m_document, &Document::replaced, tabs, suit_problem);
    connect(&m_runs.run, &QAction::triggered, tabs, suit_problem);

    QSplitter* below = split("lower_plots", Qt::Horizontal,
                             {{make_card(new LossPanel(m_document, m_overlaid)), 320, 1}, {make_card(tabs), 320, 1}});
    QSplitter* plots = split("plots", Qt::Vertical, {{make_card(solution), 390, 3}, {below, 270, 2}});
    m_exports.serve_plots_in(*plots);
    return plots;
}

QWidget* RunViews::make_run_column() {
    auto* options = new OptionsPanel(m_document, m_runs);
    m_runs.take_options_from([options] { return options->options(); });
    auto* column = new QWidget;
    QVBoxLayout* layout = make_column(column);
    layout->setSpacing(card_gap);
    layout->addWidget(make_card(options));
    layout->addWidget(make_card(new VerdictPanel(m_document, m_exploration)), 5);
    layout->addWidget(make_card(new RunsPanel(m_document, m_overlaid, m_runs.carry_on)), 3);
    connect(options, &OptionsPanel::unfolded, layout, [layout](bool open) { layout->setStretch(0, open ? 10 : 0); });
    connect(options, &OptionsPanel::library_chosen, &m_exploration, &Exploration::use_library);
    connect(&m_libraries, &LibraryCommands::installed_changed, options, &OptionsPanel::find_offers);
    return column;
}

QWidget* RunViews::make_sliders() {
    return new SlidersPanel(m_document, m_exploration, m_libraries.build);
}

QWidget* RunViews::make_sweeps() {
    auto* page = new SweepWorkspace(m_document, m_runs, m_files);
    m_exports.serve_plots_in(*page);
    return page;
}

QWidget* RunViews::make_designs() {
    auto* page = new DesignWorkspace(m_document, m_runs, m_files);
    m_exports.serve_plots_in(*page);
    connect(page, &DesignWorkspace::library_saved, &m_libraries, &LibraryCommands::installed_changed);
    return page;
}

QWidget* RunViews::make_libraries() {
    auto* page = new LibrariesWorkspace(m_document, m_shelf, m_libraries, m_runs);
    m_exports.serve_plots_in(*page);
    return page;
}

QWidget* RunViews::make_studies() {
    m_studies = new CompareWorkspace(m_document, m_runs, m_files);
    m_exports.serve_plots_in(*m_studies);
    connect(&m_studies->resume, &QAction::triggered, this, &RunViews::studies_wanted);
    return m_studies;
}

void RunViews::fill_export_menu(QMenu& menu) {
    m_exports.fill_menu(menu);
    menu.addAction(&m_studies->write_report);
}

void RunViews::fill_run_menu(QMenu& menu) {
    menu.addActions({&m_runs.run, &m_runs.pause, &m_runs.carry_on, &m_runs.stop});
    menu.addSeparator();
    menu.addActions({&m_runs.compare, &m_libraries.build});
    menu.addAction(tr("Compare s&trategies…"), this, &RunViews::studies_wanted)->setObjectName("compare_strategies");
    menu.addAction(&m_studies->resume);
}

} // namespace pinnate::gui
