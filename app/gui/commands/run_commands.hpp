#pragma once

#include "document/controller.hpp"

#include <QAction>

class QWidget;

namespace pinnate::gui {

class OptionsPanel;

// What the Run menu does. Each action is enabled only while it can be carried out.
class RunCommands : public QObject {
    Q_OBJECT

public:
    RunCommands(Document& document, QWidget& window);

    void take_options_from(OptionsPanel& options);

    QAction run{tr("&Run")};
    QAction stop{tr("&Stop")};
    QAction compare{tr("&Compare with scratch")};
    QAction build_library{tr("Build a &library…")};

private:
    void enable_actions();
    // Calls `start` if the text and the options are in order, and otherwise says what is not.
    void with_problem(const std::function<void(const std::shared_ptr<const Problem>&, const SolveOptions&)>& start);
    void start_library(const std::shared_ptr<const Problem>& problem, const SolveOptions& options);
    void keep_library(const Library& library);
    [[nodiscard]] std::optional<std::filesystem::path> ask_library_path() const;
    void choose_library_file();

    Document& m_document;
    QWidget& m_window;
    OptionsPanel* m_options = nullptr;
    std::optional<std::filesystem::path> m_library_path;
    Controller m_controller;
};

} // namespace pinnate::gui
