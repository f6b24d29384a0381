#include "application.hpp"

#include "theme.hpp"

#include <QIcon>
#include <QPalette>

#include <clocale>

namespace pinnate::gui {
namespace {

QPalette light_palette() {
    QPalette palette(QColor(0xf7f8fa), theme::backdrop);
    for (const auto role : {QPalette::WindowText, QPalette::Text, QPalette::ButtonText}) {
        palette.setColor(role, theme::ink);
        palette.setColor(QPalette::Disabled, role, theme::faint);
    }
    palette.setColor(QPalette::Base, theme::paper);
    palette.setColor(QPalette::Highlight, theme::accent);
    palette.setColor(QPalette::HighlightedText, theme::paper);
    palette.setColor(QPalette::PlaceholderText, theme::muted);
    return palette;
}

QString style_sheet() {
    return QString(R"(
        QFrame[card="true"] { background: %1; border: 1px solid %2; border-radius: 6px; }
        QLabel[role="heading"] { font-weight: bold; }
        QLabel[role="hint"] { color: %3; }
        QPushButton[role="primary"] { background: %4; color: %1; font-weight: bold; border: none; border-radius: 4px;
                                      padding: 7px 14px; }
        QPushButton[role="primary"]:hover, QPushButton[role="primary"]:focus { background: %5; }
        QPushButton[role="primary"]:disabled { background: %2; color: %3; }
        QTabWidget::pane { border: none; }
        QTabBar::tab { color: %3; font-weight: bold; padding: 2px 0 3px 0; margin-right: 14px; border: none; }
        QTabBar::tab:selected { color: %6; border-bottom: 2px solid %4; }
        QListWidget::item { padding: 2px; }
        QListWidget::item:selected { background: %7; color: %6; border-radius: 4px; }
        QSplitter::handle { background: transparent; }
    )")
        .arg(theme::paper.name(), theme::rule.name(), theme::muted.name(), theme::accent.name(),
             theme::accent.darker(125).name(), theme::ink.name(), theme::tint(theme::accent).name());
}

} // namespace

Application::Application(int& argc, char** argv) : QApplication(argc, argv) {
    // Qt has just taken the locale from the environment, but our files have decimal points everywhere.
    std::setlocale(LC_NUMERIC, "C");
    setApplicationName("Pinnate");
    setApplicationVersion(PINNATE_VERSION);
    setDesktopFileName("pinnate");
    setWindowIcon(QIcon(":/icons/pinnate.png"));
    setStyle("Fusion");
    setPalette(light_palette());
    setStyleSheet(style_sheet());
}

} // namespace pinnate::gui
