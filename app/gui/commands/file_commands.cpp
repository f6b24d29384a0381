#include "commands/file_commands.hpp"

#include "archive/files.hpp"
#include "commands/dialogs.hpp"
#include "document/document.hpp"
#include "study/evaluation.hpp"
#include "study/gallery.hpp"
#include "study/project.hpp"
#include "text.hpp"

#include <QBuffer>
#include <QImage>
#include <QMessageBox>

namespace pinnate::gui {

FileCommands::FileCommands(Document& document, QWidget& window) : m_document(document), m_window(window) {}

bool FileCommands::may_discard() {
    if (const auto& work = m_document.work(); work && work->kind == Work::Kind::Library) {
        const QString question =
            tr("A library is being built. Discard it?\n\nStop would keep the tasks solved so far.");
        if (QMessageBox::question(&m_window, tr("Pinnate"), question, QMessageBox::Discard | QMessageBox::Cancel,
                                  QMessageBox::Cancel) != QMessageBox::Discard) {
            return false;
        }
    }
    if (!m_document.modified()) {
        return true;
    }
    const auto answer =
        QMessageBox::question(&m_window, tr("Pinnate"), tr("This project has changes or runs that are not saved."),
                              QMessageBox::Save | QMessageBox::Discard | QMessageBox::Cancel, QMessageBox::Save);
    return answer == QMessageBox::Discard || (answer == QMessageBox::Save && save());
}

void FileCommands::start_blank() {
    if (may_discard()) {
        m_document.start_blank();
    }
}

void FileCommands::open() {
    if (const auto path = ask_file_to_open(m_window, tr("Open"), tr("Projects and problems (*.pinnate *.toml)"))) {
        open_named(to_text(path->string()));
    }
}

void FileCommands::open_named(const QString& name) {
    if (may_discard()) {
        attempt(m_window, tr("The file could not be opened."),
                [&] { m_document.open(find_problem(name.toStdString())); });
    }
}

bool FileCommands::save() {
    if (!m_document.has_project_file()) {
        return save_as();
    }
    return write(m_document.path(), [this](const auto& path) { m_document.save(path); });
}

bool FileCommands::save_as() {
    return ask_and_write(tr("Save Project"), tr("Projects (*.pinnate)"), ".pinnate",
                         [this](const auto& path) { m_document.save(path); });
}

void FileCommands::export_problem() {
    ask_and_write(tr("Export Problem Text"), tr("Problems (*.toml)"), ".toml",
                  [this](const auto& path) { write_file(path, m_document.draft().source().text); });
}

void FileCommands::export_weights() {
    ask_and_write(tr("Export Weights"), tr("Safetensors (*.safetensors)"), ".safetensors",
                  [selected = m_document.selected()](const auto& path) { export_run(selected->run, path); });
}

void FileCommands::export_values() {
    const RunPointer selected = m_document.selected();
    const auto points = ask_file_to_open(m_window, tr("Choose Points"), tr("Tables (*.csv)"));
    std::string table;
    if (points && attempt(m_window, tr("The points could not be evaluated."),
                          [&] { table = evaluate_to_csv(selected->run, *points); })) {
        ask_and_write(tr("Save Values"), tr("Tables (*.csv)"), "-values.csv",
                      [&](const auto& path) { write_file(path, table); });
    }
}

void FileCommands::export_picture(const QImage& picture, const QString& name) {
    if (picture.isNull()) {
        report_failure(m_window, tr("There is nothing to export."), tr("This plot is still empty."));
        return;
    }
    ask_and_write(tr("Export Plot"), tr("Images (*.png)"), '-' + name + ".png", [&](const auto& path) {
        QBuffer png;
        if (!picture.save(&png, "PNG")) {
            throw std::runtime_error(tr("The picture could not be encoded as PNG.").toStdString());
        }
        write_file(path, png.data().toStdString());
    });
}

bool FileCommands::write(const std::filesystem::path& path, const Writer& writer) {
    return attempt(m_window, tr("The file could not be written."), [&] {
        writer(path);
        emit wrote(to_text(path.string()));
    });
}

bool FileCommands::ask_and_write(const QString& title, const QString& filter, const QString& ending,
                                 const Writer& writer) {
    // Beside the project if there is one, but never among the gallery's files.
    std::filesystem::path suggestion = m_document.name() + ending.toStdString();
    if (m_document.has_project_file()) {
        suggestion = m_document.path().parent_path() / suggestion;
    }
    const auto path = ask_file_to_write(m_window, title, filter, suggestion);
    return path && write(*path, writer);
}

} // namespace pinnate::gui
