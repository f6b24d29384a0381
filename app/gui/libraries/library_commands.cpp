#include "libraries/library_commands.hpp"

#include "basics/text.hpp"
#include "commands/run_commands.hpp"
#include "libraries/build_dialog.hpp"
#include "widgets/controls.hpp"
#include "widgets/dialogs.hpp"
#include "widgets/form_dialog.hpp"
#include "widgets/widgets.hpp"

#include <pinnate/execution.hpp>
#include <pinnate/export.hpp>
#include <pinnate/library.hpp>
#include <pinnate/members.hpp>
#include <pinnate/problem.hpp>

#include <QComboBox>
#include <QFormLayout>
#include <QLabel>
#include <QMessageBox>

namespace pinnate::gui {
namespace {

constexpr double seconds_between_saves = 2;

QString file_filter() {
    return LibraryCommands::tr("Libraries (*.pinnlib)");
}

std::shared_ptr<const Library> named(Library library, const std::filesystem::path& path) {
    library.name = path.stem().string();
    return std::make_shared<const Library>(std::move(library));
}

// A library with a reduced basis can leave as itself, or as one model of its family.
std::optional<ExportFormat> ask_library_format(QWidget& window, const Library& library) {
    std::vector<ExportFormat> formats{{".pinnlib", "The library"}};
    if (library.reduced.empty()) {
        return formats.front();
    }
    std::ranges::copy(library_export_formats(), std::back_inserter(formats));
    FormDialog dialog(window, LibraryCommands::tr("Export Library"), LibraryCommands::tr("Export…"));
    QComboBox* box = make_combo("format", LibraryCommands::tr("Format"));
    box->setSizeAdjustPolicy(QComboBox::AdjustToContents);
    for (const ExportFormat& format : formats) {
        box->addItem(to_text(std::string(format.description) + " (" + std::string(format.ending) + ')'));
    }
    dialog.add(box);
    dialog.form().addRow(make_hint(LibraryCommands::tr("The other formats hold one model, from the parameters to the "
                                                       "fields and quantities. Learning it takes up to a minute.")));
    return dialog.ask([] {}) ? std::optional(formats.at(box->currentIndex())) : std::nullopt;
}

// Shows the library and saves it as it grows, so that a crash or a closed window loses little.
Library pretrain_in_view(BuildRequest request, LibraryWriter& writer, const Controller::Link& link) {
    std::optional<Stopwatch> since_saving;
    request.options.on_growth = [&](const Library& library) {
        link.change_work([grown = named(library, request.path)](Work& work) { work.library = grown; });
        if (!since_saving || since_saving->seconds() > seconds_between_saves) {
            since_saving.emplace();
            try {
                writer.save(library);
            } catch (const std::runtime_error&) {
                return; // the last save tells the user, and offers another place
            }
        }
    };
    return pretrain(*request.problem, request.options, link.observer, link.stop);
}

} // namespace

LibraryCommands::LibraryCommands(Document& document, LibraryShelf& shelf, RunCommands& runs, QWidget& window)
    : m_document(document), m_shelf(shelf), m_runs(runs), m_window(window) {
    build.setObjectName("build_library");
    extend.setToolTip(tr("Train further: more stored solutions, a finer tolerance, or what another strategy needs"));
    add_run.setToolTip(tr("Keep the project's selected run in this library, as a stored solution"));
    const auto on = [this](QAction& action, void (LibraryCommands::*command)(), const QString& failure) {
        connect(&action, &QAction::triggered, this,
                [=, this] { attempt(m_window, failure, [&] { (this->*command)(); }); });
    };
    on(build, &LibraryCommands::build_new, tr("A library cannot be built."));
    on(extend, &LibraryCommands::extend_selected, tr("The library cannot be extended."));
    on(add_run, &LibraryCommands::add_selected_run, tr("The run cannot be added."));
    on(import_file, &LibraryCommands::import_chosen, tr("The library could not be imported."));
    on(export_file, &LibraryCommands::export_selected, tr("The library could not be exported."));
    on(remove, &LibraryCommands::remove_selected, tr("The library could not be removed."));
    connect(&document, &Document::runs_changed, this, &LibraryCommands::enable_actions);
    connect(&shelf, &LibraryShelf::view_changed, this, &LibraryCommands::enable_actions);
    enable_actions();
}

void LibraryCommands::enable_actions() {
    const bool idle = !m_document.work();
    const LibraryShelf::Listed* selected = m_shelf.selected();
    const bool opened = selected != nullptr && m_shelf.in_view().library && !m_shelf.is_building();
    build.setEnabled(idle);
    extend.setEnabled(idle && opened);
    add_run.setEnabled(idle && opened && m_document.selected());
    import_file.setEnabled(!m_shelf.is_building());
    export_file.setEnabled(opened);
    remove.setEnabled(idle && selected != nullptr && !selected->entry.shipped);
}

void LibraryCommands::build_new() {
    m_runs.with_problem([this](const std::shared_ptr<const Problem>& problem, const SolveOptions& options) {
        if (varied_parameters(*problem).empty()) {
            throw InputError(tr("A library covers the ranges of parameters, and none has one. Write, for example, "
                                "k = { value = 1, range = [0.5, 2] }.")
                                 .toStdString());
        }
        const BuildRequest proposed{problem,
                                    {.tolerance = options.tolerance, .seed = options.seed, .threads = options.threads},
                                    unused_library_path(m_document.name())};
        if (const auto request = ask_how_to_build(m_window, proposed, false, nullptr)) {
            start(*request);
        }
    });
}

std::filesystem::path LibraryCommands::path_for_changes() const {
    const LibraryEntry& entry = m_shelf.selected()->entry;
    return entry.shipped ? unused_library_path(entry.name) : entry.path;
}

LibraryWriter LibraryCommands::writer_for(const std::filesystem::path& path, const Library* changed) const {
    const bool in_place = changed != nullptr && m_shelf.selected() != nullptr && m_shelf.selected()->entry.path == path;
    return in_place ? LibraryWriter(path, changed) : LibraryWriter::installing(path.stem().string());
}

void LibraryCommands::extend_selected() {
    const auto [library, family] = m_shelf.in_view();
    const SolveOptions options = m_runs.options();
    const BuildRequest proposed{
        family,
        {.tolerance = library->tolerance, .seed = options.seed, .threads = options.threads, .resume = library},
        path_for_changes()};
    const auto open = m_document.draft().reading().problem;
    const bool other_ranges = open && changes_ranges_of(*open, *family);
    if (const auto request = ask_how_to_build(m_window, proposed, true, other_ranges ? open : nullptr)) {
        start(*request);
    }
}

void LibraryCommands::start(const BuildRequest& request) {
    const PretrainOptions& options = request.options;
    const Library empty{.family = *request.problem->source, .tolerance = options.tolerance};
    const auto writer = std::make_shared<LibraryWriter>(writer_for(request.path, options.resume.get()));
    m_runs.controller().start({.kind = Work::Kind::Library,
                               .problem = request.problem,
                               .tolerance = options.tolerance,
                               .library = named(options.resume ? *options.resume : empty, request.path),
                               .seconds = options.seconds},
                              [this, request, writer](const Controller::Link& link) {
                                  return [this, request, writer, library = pretrain_in_view(request, *writer, link)] {
                                      keep(library, *writer,
                                           request.options.resume ? tr("Library extended") : tr("Library built"));
                                  };
                              });
    emit started();
}

void LibraryCommands::keep(const Library& library, LibraryWriter& writer, const QString& title) {
    if (library.anchors.empty() && library.parts.empty() && library.reduced.empty()) {
        m_document.post({true, tr("No library"), tr("It was stopped before anything was finished.")});
        return;
    }
    // Minutes of work are not thrown away because one folder refuses them.
    std::optional<std::filesystem::path> elsewhere;
    const auto save = [&] {
        if (elsewhere) {
            save_library(library, *elsewhere);
        } else {
            writer.save(library);
        }
    };
    while (!attempt(m_window, tr("The library could not be saved."), [&] { keep_drawing_during(save); })) {
        elsewhere = ask_file_to_write(m_window, tr("Save Library"), file_filter(), writer.path().filename());
        if (!elsewhere) {
            return;
        }
    }
    const std::filesystem::path path = elsewhere.value_or(writer.path());
    const std::optional<LibraryWorth> worth = worth_of(library);
    m_document.post({false, title,
                     tr("It is saved as %1.").arg(to_text(path.filename().string())) +
                         (worth ? ' ' + to_text(describe(*worth)) : QString())});
    show_installed(path);
}

void LibraryCommands::show_installed(const std::filesystem::path& selected) {
    m_shelf.list(selected);
    emit installed_changed();
}

void LibraryCommands::add_selected_run() {
    LibraryWriter writer = writer_for(path_for_changes(), m_shelf.in_view().library.get());
    keep_drawing_during([&, library = *m_shelf.in_view().library, recorded = m_document.selected()]() mutable {
        add_to_library(library, recorded->run);
        writer.save(library);
    });
    show_installed(writer.path());
}

void LibraryCommands::import_chosen() {
    if (const auto file = ask_file_to_open(m_window, tr("Import Library"), file_filter())) {
        LibraryWriter writer = LibraryWriter::installing(file->stem().string());
        keep_drawing_during([&] { writer.save(load_library(*file)); });
        show_installed(writer.path());
    }
}

void LibraryCommands::export_selected() {
    const std::shared_ptr<const Library> library = m_shelf.in_view().library;
    const std::optional<ExportFormat> format = ask_library_format(m_window, *library);
    if (!format) {
        return;
    }
    const std::string ending(format->ending);
    const QString filter = format->holds_model ? tr("Models (*%1)").arg(to_text(ending)) : file_filter();
    const auto path = ask_file_to_write(m_window, tr("Export Library"), filter, library->name + ending);
    if (path && format->holds_model) {
        SurrogateReport report;
        keep_drawing_during([&, threads = m_runs.options().threads] {
            report = export_library(*library, *path, {.threads = threads});
        });
        m_document.post({!report.meets_tolerance(), tr("Model exported"), to_text(describe(report))});
    } else if (path) {
        keep_drawing_during([&] { save_library(*library, *path); });
    }
}

void LibraryCommands::remove_selected() {
    const LibraryEntry entry = m_shelf.selected()->entry;
    QMessageBox question(
        QMessageBox::Question, tr("Pinnate"),
        tr("Delete the library %1? This cannot be undone. Runs that were made from it are not affected.")
            .arg(to_text(entry.name)),
        QMessageBox::Yes | QMessageBox::Cancel, &m_window);
    question.setTextFormat(Qt::PlainText);
    question.setDefaultButton(QMessageBox::Cancel);
    if (question.exec() == QMessageBox::Yes) {
        std::filesystem::remove(entry.path);
        show_installed({});
    }
}

} // namespace pinnate::gui
