#pragma once

#include <pinnate/problem.hpp>

#include <QObject>
#include <QThreadPool>
#include <QTimer>
#include <QUndoStack>

#include <filesystem>

namespace pinnate {
class ProblemText;
struct Sketch;
} // namespace pinnate

namespace pinnate::gui {

// The problem as it is being edited, read in the background whenever typing pauses. Every edit can be undone.
class Draft : public QObject {
    Q_OBJECT

public:
    // What came of reading: one of the two, or neither for a blank text.
    struct Reading {
        std::shared_ptr<const Problem> problem;
        std::optional<InputError> mistake;
    };

    explicit Draft(QUndoStack& history);

    // Files that `source` names but does not hold are looked for in `folder`. A project may come from anyone, so of
    // those only the ones that the user names later are.
    void reset(ProblemSource source, std::filesystem::path folder, bool is_project);

    // `step` is what the Edit menu calls the change. Changes to one `target` in quick succession are undone together.
    void set_text(std::string text, const QString& step, const QString& target = {});
    // This and the next throw InputError, having changed nothing, if the text is not TOML or refuses the change.
    void edit(const QString& step, const std::function<void(ProblemText&)>& change, const QString& target = {});
    // A value with no line of its own, such as a random function's coefficient, goes in the source's settings.
    void set_parameters(const std::map<std::string, double>& values);
    // Drops the settings that override a value in the text.
    void clear_settings();
    // Keeps a file for the text to refer to, and returns the name to use, which is like `wish`.
    std::string attach(const std::filesystem::path& wish, std::string contents);

    // Brings reading() up to date with the text, and with the files on disk, before returning.
    void read_now();
    // The same, but gives the problem. Throws InputError with the mistake if there is no problem.
    std::shared_ptr<const Problem> require_problem();
    [[nodiscard]] const Reading& reading() const { return m_reading; }
    [[nodiscard]] bool reading_is_current() const { return m_up_to_date; }
    // A mistake in a table or in the observations has its line in that file instead.
    [[nodiscard]] bool is_in_text(const InputError& mistake) const;
    void sketch_now();
    [[nodiscard]] bool sketch_is_current() const { return m_sketched_revision == m_revision; }
    // Null while the names or the domain have a mistake.
    [[nodiscard]] const std::shared_ptr<const Sketch>& sketch() const { return m_sketch; }

    [[nodiscard]] const std::string& text() const { return m_source.text; }
    [[nodiscard]] const std::map<std::string, double>& settings() const { return m_source.settings; }
    [[nodiscard]] bool overrides_text(const std::string& setting) const;
    // With the files that it was last read with, so that it is whole even while its text has a mistake.
    [[nodiscard]] ProblemSource source() const;
    // Nothing while the text names a file that must not be read.
    [[nodiscard]] std::optional<std::filesystem::path> folder_to_read() const;

signals:
    void edited();
    void read();
    void sketched();

private:
    class Edit;
    struct Version {
        std::string text;
        std::map<std::string, double> settings;

        bool operator==(const Version&) const = default;
    };

    void push(Version version, const QString& step, const QString& target);
    void restore(Version version);
    [[nodiscard]] ProblemSource with_attachments(ProblemSource source) const;
    void read_in_background();
    void accept(Reading reading);
    void accept(std::shared_ptr<const Sketch> sketch);

    QUndoStack& m_history;
    ProblemSource m_source; // without files
    std::filesystem::path m_folder;
    std::string m_project_text;                       // as it was opened; empty for a problem file
    std::map<std::string, std::string> m_attachments; // a project's files, and those dropped on it
    std::shared_ptr<const ProblemSource> m_last_read;
    Reading m_reading;
    std::shared_ptr<const Sketch> m_sketch;
    int m_revision = 0;
    int m_sketched_revision = 0;
    bool m_up_to_date = false;
    QTimer m_pause;
    QThreadPool m_reader; // last, so that it is waited for while the rest is whole
};

} // namespace pinnate::gui
