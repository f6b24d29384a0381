#pragma once

#include "problem/problem.hpp"

#include <QObject>
#include <QThreadPool>
#include <QTimer>

#include <filesystem>

namespace pinnate::gui {

// The problem as it is being edited, read in the background whenever typing pauses.
class Draft : public QObject {
    Q_OBJECT

public:
    // What came of reading: one of the two, or neither for a blank text.
    struct Reading {
        std::shared_ptr<const Problem> problem;
        std::optional<InputError> mistake;
    };

    Draft();

    // Files that `source` names but does not hold are looked for in `folder`.
    void reset(ProblemSource source, std::filesystem::path folder);
    void set_text(std::string text);
    void clear_settings();
    // Brings reading() up to date with the text, and with the files on disk, before returning.
    void read_now();

    [[nodiscard]] const Reading& reading() const { return m_reading; }
    // With the files that it was last read with, so that it is whole even while its text has a mistake.
    [[nodiscard]] ProblemSource source() const;
    [[nodiscard]] const std::filesystem::path& folder() const { return m_folder; }

signals:
    void edited();
    void read();

private:
    void mark_edited();
    void read_in_background();
    void accept(Reading reading);

    ProblemSource m_source;
    std::filesystem::path m_folder;
    std::map<std::string, std::string> m_files_read;
    Reading m_reading;
    int m_revision = 0;
    bool m_up_to_date = false;
    QTimer m_pause;
    QThreadPool m_reader; // last, so that it is waited for while the rest is whole
};

} // namespace pinnate::gui
