#pragma once

#include "document/draft.hpp"
#include "document/recorded_run.hpp"

namespace pinnate::gui {

// Training that is under way.
struct Work {
    enum class Kind { Solve, Library };

    Kind kind = Kind::Solve;
    std::shared_ptr<const Problem> problem;
    double tolerance = 0;
    bool from_scratch = false;
    std::optional<Progress> latest;
    std::vector<HistoryEntry> history;
    bool stopping = false;
};

// What to say about work that left no run.
struct Notice {
    bool failed = false;
    QString title;
    QString text;
};

// The state of one project. Panels show it and ask it to change; they keep none of their own.
class Document : public QObject {
    Q_OBJECT

public:
    Document();

    // These throw, and then leave the document as it was.
    void open(const std::filesystem::path& problem_or_project);
    void save(const std::filesystem::path& path);
    void start_blank();

    [[nodiscard]] Draft& draft() { return m_draft; }
    [[nodiscard]] const Draft& draft() const { return m_draft; }
    // The file that was opened or last saved; empty for a new problem.
    [[nodiscard]] const std::filesystem::path& path() const { return m_path; }
    [[nodiscard]] std::string name() const { return m_path.empty() ? "untitled" : m_path.stem().string(); }
    [[nodiscard]] bool has_project_file() const;
    [[nodiscard]] bool modified() const { return m_modified; }

    [[nodiscard]] const std::vector<RunPointer>& runs() const { return m_runs; }
    [[nodiscard]] const RunPointer& selected() const { return m_selected; } // null if there are no runs
    [[nodiscard]] bool is_of_earlier_version(const Run& run) const;
    void add_run(RunPointer run);
    void select(RunPointer run);

    [[nodiscard]] const std::optional<Work>& work() const { return m_work; }
    void begin_work(Work work);
    void report(std::vector<HistoryEntry> entries, Progress latest);
    void mark_stopping();
    void end_work();

    [[nodiscard]] const std::optional<Notice>& notice() const { return m_notice; }
    void post(Notice notice);

signals:
    void replaced();
    void file_state_changed(); // the path or the modified mark
    void runs_changed();       // the runs, the selection, the notice, or whether there is work
    void progressed();

private:
    void replace(std::filesystem::path path, ProblemSource source, std::vector<RunPointer> runs);
    void set_modified(bool modified);

    Draft m_draft;
    std::filesystem::path m_path;
    bool m_modified = false;
    std::vector<RunPointer> m_runs;
    RunPointer m_selected;
    std::optional<Work> m_work;
    std::optional<Notice> m_notice;
};

} // namespace pinnate::gui
