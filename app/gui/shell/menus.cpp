#include "shell/menus.hpp"

#include "basics/preferences.hpp"
#include "commands/file_commands.hpp"
#include "shell/manual.hpp"

#include <QActionGroup>
#include <QApplication>
#include <QMainWindow>
#include <QMenuBar>
#include <QMessageBox>
#include <QUndoStack>

namespace pinnate::gui {
namespace {

struct Menus {
    Q_DECLARE_TR_FUNCTIONS(Menus)
};

void add_recent_menu(QMenu& parent, FileCommands& files) {
    QMenu* recent = parent.addMenu(Menus::tr("Open &recent"));
    QObject::connect(&parent, &QMenu::aboutToShow, recent, [recent, &files] {
        recent->clear();
        for (const QString& path : preferences::recent_files()) {
            recent->addAction(QString(path).replace('&', "&&"), &files, [path, &files] { files.open_named(path); });
        }
        recent->setEnabled(!recent->isEmpty());
    });
}

// Editors take these keys themselves, so the menu only shows them.
void add_clipboard_action(QMenu& menu, const QString& text, QKeySequence::StandardKey key, const char* slot) {
    QAction* action =
        menu.addAction(text, key, &menu, [slot] { QMetaObject::invokeMethod(QApplication::focusWidget(), slot); });
    action->setShortcutContext(Qt::WidgetShortcut);
    QObject::connect(&menu, &QMenu::aboutToShow, action, [action, slot] {
        const QWidget* focus = QApplication::focusWidget();
        action->setEnabled(focus != nullptr && focus->metaObject()->indexOfMethod(QByteArray(slot).append("()")) >= 0);
    });
}

} // namespace

QMenu& add_file_menu(QMainWindow& window, FileCommands& files) {
    QMenu* menu = window.menuBar()->addMenu(Menus::tr("&File"));
    menu->addAction(Menus::tr("&New"), QKeySequence::New, &files, &FileCommands::start_blank);
    menu->addAction(Menus::tr("New from a &template…"), Menus::tr("Ctrl+Shift+N"), &files,
                    &FileCommands::start_from_template);
    menu->addAction(Menus::tr("&Open…"), QKeySequence::Open, &files, &FileCommands::open);
    add_recent_menu(*menu, files);
    menu->addSeparator();
    menu->addAction(Menus::tr("&Save"), QKeySequence::Save, &files, &FileCommands::save);
    menu->addAction(Menus::tr("Save &as…"), Menus::tr("Ctrl+Shift+S"), &files, &FileCommands::save_as);
    menu->addSeparator();
    menu->addAction(&files.import_csv);
    menu->addAction(Menus::tr("Add a &part from a file…"), &files, &FileCommands::add_part)->setObjectName("add_part");
    QMenu* exports = menu->addMenu(Menus::tr("&Export"));
    exports->addAction(Menus::tr("Problem &text…"), &files, &FileCommands::export_problem)
        ->setObjectName("export_problem");
    menu->addSeparator();
    menu->addAction(Menus::tr("&Quit"), Menus::tr("Ctrl+Q"), &window, &QWidget::close);
    return *exports;
}

void add_edit_menu(QMainWindow& window, QUndoStack& history) {
    QMenu* menu = window.menuBar()->addMenu(Menus::tr("&Edit"));
    QAction* undo = history.createUndoAction(menu, Menus::tr("&Undo"));
    QAction* redo = history.createRedoAction(menu, Menus::tr("&Redo"));
    undo->setShortcuts(QKeySequence::Undo);
    redo->setShortcuts(QKeySequence::Redo);
    menu->addActions({undo, redo});
    menu->addSeparator();
    add_clipboard_action(*menu, Menus::tr("Cu&t"), QKeySequence::Cut, "cut");
    add_clipboard_action(*menu, Menus::tr("&Copy"), QKeySequence::Copy, "copy");
    add_clipboard_action(*menu, Menus::tr("&Paste"), QKeySequence::Paste, "paste");
    add_clipboard_action(*menu, Menus::tr("Select &all"), QKeySequence::SelectAll, "selectAll");
}

void add_theme_menu(QMenu& view) {
    QMenu* menu = view.addMenu(Menus::tr("T&heme"));
    auto* group = new QActionGroup(menu);
    const auto add = [&](const char* name, const QString& text, theme::Choice choice) {
        QAction* action = group->addAction(menu->addAction(text, menu, [choice] {
            preferences::set_theme_choice(choice);
            theme::use(choice);
        }));
        action->setObjectName(name);
        action->setCheckable(true);
        action->setChecked(choice == preferences::theme_choice());
    };
    add("theme_system", Menus::tr("As the &system"), theme::Choice::System);
    add("theme_light", Menus::tr("&Light"), theme::Choice::Light);
    add("theme_dark", Menus::tr("&Dark"), theme::Choice::Dark);
}

void add_help_menu(QMainWindow& window) {
    const auto page = [&window](const char* file) {
        return [&window, file] {
            auto* manual = window.findChild<Manual*>();
            (manual != nullptr ? manual : new Manual(window))->show_page(file);
        };
    };
    QMenu* menu = window.menuBar()->addMenu(Menus::tr("&Help"));
    menu->addAction(Menus::tr("&Manual"), QKeySequence(Qt::Key_F1), &window, page("window.md"));
    menu->addAction(Menus::tr("&Tutorial"), &window, page("tutorial.md"))->setObjectName("tutorial");
    menu->addAction(Menus::tr("Writing &formulas"), &window, page("problem-file.md"));
    menu->addSeparator();
    menu->addAction(Menus::tr("&About Pinnate"), &window, [&window] {
        QMessageBox::about(&window, Menus::tr("About Pinnate"),
                           Menus::tr("Pinnate %1\n\nAdaptive physics-informed neural networks.\n"
                                     "Free software under the GNU General Public License, version 3.")
                               .arg(PINNATE_VERSION));
    });
}

} // namespace pinnate::gui
