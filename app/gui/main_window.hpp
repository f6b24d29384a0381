#pragma once

#include "commands/file_commands.hpp"
#include "commands/run_commands.hpp"

#include <QMainWindow>

class QTabWidget;

namespace pinnate::gui {

class PlotPanel;
class ProblemPanel;

// Places the panels and the menus around one document.
class MainWindow : public QMainWindow {
    Q_OBJECT

public:
    MainWindow();
    ~MainWindow() override;

    // A problem file, a project, or a problem of the gallery by its name.
    void open(const QString& name) { m_files.open_named(name); }
    [[nodiscard]] const Document& document() const { return m_document; }

protected:
    void closeEvent(QCloseEvent* event) override;

private:
    QWidget* make_plots(QMenu& export_menu);
    QWidget* make_run_column();
    void add_plot_export(QMenu& menu, PlotPanel* panel, const QString& text, const QString& name);
    // Returns the submenu for exporting plots.
    QMenu& add_file_menu();
    void add_other_menus(const ProblemPanel& problem);
    void show_title();
    void show_fitting_tab();

    Document m_document;
    FileCommands m_files{m_document, *this};
    RunCommands m_runs{m_document, *this};
    QTabWidget* m_tabs = nullptr;
};

} // namespace pinnate::gui
