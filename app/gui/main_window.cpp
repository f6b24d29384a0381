#include "main_window.hpp"

#include "panels/options_panel.hpp"
#include "panels/problem_editor.hpp"
#include "panels/problem_panel.hpp"
#include "panels/run_plot_panels.hpp"
#include "panels/runs_panel.hpp"
#include "panels/solution_panel.hpp"
#include "panels/verdict_panel.hpp"
#include "text.hpp"

#include <QBoxLayout>
#include <QCloseEvent>
#include <QMenuBar>
#include <QMessageBox>
#include <QScreen>
#include <QSplitter>
#include <QStatusBar>
#include <QTabWidget>

namespace pinnate::gui {
namespace {

constexpr int gap = 8;

struct Pane {
    QWidget* widget;
    int size;
    int stretch;
};

QSplitter* split(Qt::Orientation orientation, std::initializer_list<Pane> panes) {
    auto* splitter = new QSplitter(orientation);
    splitter->setHandleWidth(gap);
    splitter->setChildrenCollapsible(false);
    QList<int> sizes;
    for (const Pane& pane : panes) {
        splitter->addWidget(pane.widget);
        splitter->setStretchFactor(splitter->count() - 1, pane.stretch);
        sizes << pane.size;
    }
    splitter->setSizes(sizes);
    return splitter;
}

} // namespace

MainWindow::MainWindow() {
    auto* problem = new ProblemPanel(m_document);
    QMenu& plot_exports = add_file_menu();
    add_other_menus(*problem);
    QSplitter* columns =
        split(Qt::Horizontal,
              {{make_card(problem), 330, 1}, {make_plots(plot_exports), 640, 4}, {make_run_column(), 290, 0}});
    auto* centre = new QWidget;
    QVBoxLayout* layout = make_column(centre);
    layout->setContentsMargins(gap, gap, gap, 0);
    layout->addWidget(columns);
    setCentralWidget(centre);
    statusBar()->setSizeGripEnabled(false);
    resize(QSize(1440, 860).boundedTo(screen()->availableSize()));

    connect(problem, &ProblemPanel::chosen, &m_files, &FileCommands::open_named);
    connect(&m_document, &Document::file_state_changed, this, &MainWindow::show_title);
    connect(&m_document, &Document::replaced, this, &MainWindow::show_fitting_tab);
    connect(&m_runs.run, &QAction::triggered, this, &MainWindow::show_fitting_tab);
    connect(&m_files, &FileCommands::wrote, this,
            [this](const QString& file) { statusBar()->showMessage(tr("Wrote %1").arg(file), 6000); });
    show_title();
}

// The panels refer to the document, which as a member would go before them.
MainWindow::~MainWindow() {
    delete takeCentralWidget();
}

QWidget* MainWindow::make_plots(QMenu& export_menu) {
    auto* solution = new SolutionPanel(m_document);
    auto* losses = new LossPanel(m_document);
    auto* comparison = new ComparisonPanel(m_document, m_runs.compare);
    auto* unknowns = new UnknownsPanel(m_document);
    add_plot_export(export_menu, solution, tr("&Solution as PNG…"), "solution");
    add_plot_export(export_menu, losses, tr("&Loss and error as PNG…"), "loss");
    add_plot_export(export_menu, comparison, tr("&Cost as PNG…"), "cost");
    add_plot_export(export_menu, unknowns, tr("&Unknowns as PNG…"), "unknowns");

    m_tabs = new QTabWidget;
    m_tabs->addTab(comparison, tr("Cost"));
    m_tabs->addTab(unknowns, tr("Unknowns"));
    QSplitter* below = split(Qt::Horizontal, {{make_card(losses), 320, 1}, {make_card(m_tabs), 320, 1}});
    return split(Qt::Vertical, {{make_card(solution), 350, 1}, {below, 310, 1}});
}

QWidget* MainWindow::make_run_column() {
    auto* options = new OptionsPanel(m_document, m_runs.run, m_runs.stop);
    m_runs.take_options_from(*options);
    auto* column = new QWidget;
    QVBoxLayout* layout = make_column(column);
    layout->setSpacing(gap);
    layout->addWidget(make_card(options));
    layout->addWidget(make_card(new VerdictPanel(m_document)), 5);
    layout->addWidget(make_card(new RunsPanel(m_document)), 2);
    return column;
}

void MainWindow::add_plot_export(QMenu& menu, PlotPanel* panel, const QString& text, const QString& name) {
    QAction* action = menu.addAction(text, this, [=, this] {
        m_tabs->setCurrentIndex(m_tabs->indexOf(panel)); // a hidden tab has no size yet
        m_files.export_picture(panel->picture(), name);
    });
    action->setObjectName("export_" + name);
    panel->addAction(action);
    panel->setContextMenuPolicy(Qt::ActionsContextMenu);
}

QMenu& MainWindow::add_file_menu() {
    QMenu* menu = menuBar()->addMenu(tr("&File"));
    menu->addAction(tr("&New"), QKeySequence::New, &m_files, &FileCommands::start_blank);
    menu->addAction(tr("&Open…"), QKeySequence::Open, &m_files, &FileCommands::open);
    menu->addAction(tr("&Save"), QKeySequence::Save, &m_files, &FileCommands::save);
    menu->addAction(tr("Save &as…"), tr("Ctrl+Shift+S"), &m_files, &FileCommands::save_as);
    menu->addSeparator();
    menu->addAction(tr("Export problem &text…"), &m_files, &FileCommands::export_problem);
    QAction* weights = menu->addAction(tr("Export &weights…"), tr("Ctrl+E"), &m_files, &FileCommands::export_weights);
    QMenu* plots = menu->addMenu(tr("Export &plot"));
    QAction* values = menu->addAction(tr("&Evaluate at points…"), &m_files, &FileCommands::export_values);
    values->setObjectName("export_values");
    menu->addSeparator();
    menu->addAction(tr("&Quit"), tr("Ctrl+Q"), this, &QWidget::close);

    const auto enable = [=, this] {
        weights->setEnabled(m_document.selected() && !m_document.work());
        values->setEnabled(weights->isEnabled());
    };
    connect(&m_document, &Document::runs_changed, this, enable);
    enable();
    return *plots;
}

void MainWindow::add_other_menus(const ProblemPanel& problem) {
    ProblemEditor* editor = &problem.editor();
    QMenu* edit = menuBar()->addMenu(tr("&Edit"));
    edit->addAction(tr("&Undo"), QKeySequence::Undo, editor, &ProblemEditor::undo);
    edit->addAction(tr("&Redo"), QKeySequence::Redo, editor, &ProblemEditor::redo);

    QMenu* run = menuBar()->addMenu(tr("&Run"));
    run->addActions({&m_runs.run, &m_runs.stop, &m_runs.compare});
    run->addSeparator();
    run->addAction(&m_runs.build_library);

    menuBar()->addMenu(tr("&Help"))->addAction(tr("&About Pinnate"), this, [this] {
        QMessageBox::about(this, tr("About Pinnate"),
                           tr("Pinnate %1\n\nAdaptive physics-informed neural networks.\n"
                              "Free software under the GNU General Public License, version 3.")
                               .arg(PINNATE_VERSION));
    });
}

void MainWindow::show_title() {
    // Doubled, Qt's placeholder for the modified mark stands for itself.
    setWindowTitle(tr("%1[*] – Pinnate").arg(to_text(m_document.name()).replace("[*]", "[*][*]")));
    setWindowModified(m_document.modified());
}

void MainWindow::show_fitting_tab() {
    const auto& problem = m_document.draft().reading().problem;
    m_tabs->setCurrentIndex(problem && std::ranges::any_of(problem->parameters, &Parameter::unknown) ? 1 : 0);
}

void MainWindow::closeEvent(QCloseEvent* event) {
    event->setAccepted(m_files.may_discard());
}

} // namespace pinnate::gui
