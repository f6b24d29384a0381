#pragma once

#include "commands/run_commands.hpp"
#include "explore/exploration.hpp"
#include "exports/export_commands.hpp"
#include "libraries/library_commands.hpp"
#include "panels/overlaid_runs.hpp"

namespace pinnate::gui {

class CompareWorkspace;

// The parts of the window that train and show results, for the main window to place. Each is made once, and before
// the menus are filled.
class RunViews : public QObject {
    Q_OBJECT

public:
    RunViews(Document& document, FileCommands& files, QWidget& window);

    QWidget* make_plots();
    QWidget* make_run_column();
    QWidget* make_sliders();
    QWidget* make_sweeps();
    QWidget* make_designs();
    QWidget* make_libraries();
    QWidget* make_studies();

    void fill_run_menu(QMenu& menu);
    void fill_export_menu(QMenu& menu);
    void run() { m_runs.run.trigger(); }

signals:
    void solve_wanted();
    void libraries_wanted();
    void studies_wanted();

private:
    Document& m_document;
    FileCommands& m_files;
    RunCommands m_runs;
    Exploration m_exploration;
    OverlaidRuns m_overlaid;
    LibraryShelf m_shelf;
    LibraryCommands m_libraries;
    ExportCommands m_exports;
    CompareWorkspace* m_studies = nullptr;
};

} // namespace pinnate::gui
