#include "commands/run_commands.hpp"

#include "commands/dialogs.hpp"
#include "document/comparison.hpp"
#include "panels/options_panel.hpp"
#include "text.hpp"

namespace pinnate::gui {

RunCommands::RunCommands(Document& document, QWidget& window)
    : m_document(document), m_window(window), m_controller(document) {
    build_library.setObjectName("build_library");
    run.setShortcuts({QKeySequence(Qt::CTRL | Qt::Key_R), QKeySequence(Qt::CTRL | Qt::Key_Return)});
    stop.setShortcut(QKeySequence::Cancel);
    connect(&run, &QAction::triggered, this, [this] {
        with_problem([this](const auto& problem, const auto& options) { m_controller.solve(problem, options); });
    });
    connect(&build_library, &QAction::triggered, this, [this] {
        with_problem([this](const auto& problem, const auto& options) { start_library(problem, options); });
    });
    connect(&compare, &QAction::triggered, this, [this] { m_controller.compare_with_scratch(m_document.selected()); });
    connect(&stop, &QAction::triggered, &m_controller, &Controller::stop);
    connect(&m_controller, &Controller::library_built, this, &RunCommands::keep_library);
    connect(&document, &Document::runs_changed, this, &RunCommands::enable_actions);
    enable_actions();
}

void RunCommands::take_options_from(OptionsPanel& options) {
    m_options = &options;
    connect(&options, &OptionsPanel::library_file_wanted, this, &RunCommands::choose_library_file);
}

void RunCommands::enable_actions() {
    const auto& work = m_document.work();
    const Comparison pair = gui::compare(m_document.runs(), m_document.selected());
    run.setEnabled(!work);
    build_library.setEnabled(!work);
    stop.setEnabled(work && !work->stopping);
    compare.setEnabled(!work && pair.adapted && pair.adapted->problem && !pair.scratch);
}

void RunCommands::with_problem(
    const std::function<void(const std::shared_ptr<const Problem>&, const SolveOptions&)>& start) {
    m_document.draft().read_now();
    const auto [problem, mistake] = m_document.draft().reading();
    try {
        if (!problem) {
            throw mistake.value_or(InputError(tr("Type a problem, or choose one from the gallery.").toStdString()));
        }
        start(problem, m_options->options());
    } catch (const std::exception& failure) {
        m_document.post({true, tr("Cannot start"), failure.what()});
    }
}

void RunCommands::start_library(const std::shared_ptr<const Problem>& problem, const SolveOptions& options) {
    if (std::ranges::none_of(problem->parameters, [](const Parameter& each) { return each.range && !each.unknown; })) {
        throw InputError(tr("A library covers the ranges of parameters, and none has one. Write, for example, "
                            "k = { value = 1, range = [0.5, 2] }.")
                             .toStdString());
    }
    m_library_path = ask_library_path();
    if (m_library_path) {
        m_controller.build_library(problem, {.tolerance = options.tolerance,
                                             .seconds = options.seconds.value_or(PretrainOptions().seconds),
                                             .seed = options.seed,
                                             .threads = options.threads});
    }
}

std::optional<std::filesystem::path> RunCommands::ask_library_path() const {
    // Where it counts as installed, if that folder can be made.
    std::filesystem::path suggestion = m_document.name() + ".pinnlib";
    attempt(m_window, tr("The library cannot be installed, but it can be saved elsewhere."),
            [&] { suggestion = user_library_path(m_document.name()); });
    return ask_file_to_write(m_window, tr("Save Library"), tr("Libraries (*.pinnlib)"), suggestion);
}

void RunCommands::keep_library(const Library& library) {
    // Minutes of work are not thrown away because one folder refuses them.
    for (; m_library_path; m_library_path = ask_library_path()) {
        const bool saved = attempt(m_window, tr("The library could not be saved."), [&] {
            save_library(library, *m_library_path);
            m_options->choose_library(*m_library_path);
        });
        if (saved) {
            m_document.post({false, tr("Library built"),
                             tr("Tasks solved: %1, in %2. Saved as %3, and chosen for the next run.")
                                 .arg(QString::number(library.anchors.size()), format_seconds(library.pretrain_seconds),
                                      to_text(m_library_path->filename().string()))});
            return;
        }
    }
}

void RunCommands::choose_library_file() {
    if (const auto path = ask_file_to_open(m_window, tr("Choose Library"), tr("Libraries (*.pinnlib)"))) {
        attempt(m_window, tr("The library could not be opened."), [&] { m_options->choose_library(*path); });
    }
}

} // namespace pinnate::gui
