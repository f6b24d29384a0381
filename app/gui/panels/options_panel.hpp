#pragma once

#include "adapt/library_file.hpp"
#include "panels/widgets.hpp"
#include "study/run.hpp"

#include <QWidget>

class QCheckBox;
class QLineEdit;

namespace pinnate::gui {

class Document;

// How the next run is to be made.
class OptionsPanel : public QWidget {
    Q_OBJECT

public:
    OptionsPanel(const Document& document, QAction& run, QAction& stop);

    // Throws InputError, naming the field, for one that cannot be used.
    [[nodiscard]] SolveOptions options() const;
    // Adds a library file to those on offer and chooses it. Throws InputError if it is none.
    void choose_library(const std::filesystem::path& path);

signals:
    void library_file_wanted();

private:
    QWidget* make_more_options();
    void list_libraries();
    void show_hint();

    const Document& m_document;
    std::vector<LibraryEntry> m_libraries = installed_libraries();
    QString m_library_choice = "auto"; // to return to when asking for a file is cancelled
    QComboBox* m_library;
    QComboBox* m_strategy;
    QLabel* m_hint;
    QLineEdit* m_tolerance;
    QLineEdit* m_seconds;
    QLineEdit* m_seed;
    QLineEdit* m_iterations;
    QLineEdit* m_threads;
    QCheckBox* m_check;
};

} // namespace pinnate::gui
