#pragma once

#include "widgets/widgets.hpp"

#include <QCoreApplication>
#include <QWidget>

class QListWidget;
class QTabWidget;

namespace pinnate::gui {

class Document;
class FormulaView;
class LibraryCommands;
class LibraryShelf;
class RunCommands;
class TextTable;

// The installed libraries, beside all that the selected one holds.
class LibrariesWorkspace : public QWidget {
    Q_DECLARE_TR_FUNCTIONS(LibrariesWorkspace)

public:
    LibrariesWorkspace(const Document& document, LibraryShelf& shelf, LibraryCommands& commands, RunCommands& runs);

protected:
    void showEvent(QShowEvent* event) override;

private:
    QWidget* make_list(LibraryCommands& commands);
    QWidget* make_description(LibraryCommands& commands);
    QWidget* make_plots(const Document& document);
    void show_list();
    void show_library();

    LibraryShelf& m_shelf;
    QListWidget* m_list;
    QLabel* m_name;
    QLabel* m_title;
    FormulaView* m_equations;
    QTextBrowser* m_summary;
    TextTable* m_anchors;
    TextTable* m_trials;
    QTabWidget* m_tables;
};

} // namespace pinnate::gui
