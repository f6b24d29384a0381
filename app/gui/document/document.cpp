#include "document/document.hpp"

#include "archive/files.hpp"
#include "problem/problem_file.hpp"
#include "study/project.hpp"

namespace pinnate::gui {
namespace {

constexpr std::size_t longest_problem_bytes = 1'000'000;

constexpr const char* blank_problem = R"(title = "Untitled"
fields = ["u"]
equations = ["u_t = k*u_xx"]
conditions = [
  "u = sin(pi*x) at t = 0",
  "u = 0 on boundary",
]

[domain]
x = [0, 1]
t = [0, 1]

[parameters]
k = 0.1
)";

bool names_a_project(const std::filesystem::path& path) {
    return QString::fromStdString(path.extension().string()).compare(".pinnate", Qt::CaseInsensitive) == 0;
}

// A run whose problem is refused keeps its figures and its weights, and the rest of the project stays usable.
std::shared_ptr<const Problem> read_if_possible(const ProblemSource& source) {
    try {
        return std::make_shared<const Problem>(read_problem(source));
    } catch (const InputError&) {
        return nullptr;
    }
}

std::vector<RunPointer> with_problems(std::vector<Run> runs) {
    std::vector<RunPointer> recorded;
    for (Run& run : runs) {
        const bool as_before = !recorded.empty() && recorded.back()->run.problem == run.problem;
        auto problem = as_before ? recorded.back()->problem : read_if_possible(run.problem);
        recorded.push_back(std::make_shared<const RecordedRun>(RecordedRun{std::move(run), std::move(problem)}));
    }
    return recorded;
}

} // namespace

Document::Document() {
    connect(&m_draft, &Draft::edited, this, [this] { set_modified(true); });
}

void Document::open(const std::filesystem::path& problem_or_project) {
    const std::filesystem::path path = std::filesystem::absolute(problem_or_project);
    if (names_a_project(path)) {
        Project project = load_project(path);
        replace(path, std::move(project.problem), with_problems(std::move(project.runs)));
    } else {
        replace(path, {.name = path.filename().string(), .text = decode_text(read_file(path, longest_problem_bytes))},
                {});
    }
}

void Document::start_blank() {
    replace({}, {.name = "untitled.toml", .text = blank_problem}, {});
}

void Document::replace(std::filesystem::path path, ProblemSource source, std::vector<RunPointer> runs) {
    m_path = std::move(path);
    m_runs = std::move(runs);
    m_selected = m_runs.empty() ? nullptr : m_runs.back();
    m_work.reset();
    m_notice.reset();
    m_draft.reset(std::move(source), m_path.empty() ? "." : m_path.parent_path());
    set_modified(false);
    emit replaced();
    emit runs_changed();
}

void Document::save(const std::filesystem::path& path) {
    m_draft.read_now();
    Project project{.problem = m_draft.source()};
    for (const RunPointer& recorded : m_runs) {
        project.runs.push_back(recorded->run);
    }
    save_project(project, path);
    m_path = std::filesystem::absolute(path);
    set_modified(false);
}

bool Document::has_project_file() const {
    return names_a_project(m_path);
}

void Document::set_modified(bool modified) {
    m_modified = modified;
    emit file_state_changed();
}

bool Document::is_of_earlier_version(const Run& run) const {
    return !same_problem(run.problem, m_draft.source());
}

void Document::add_run(RunPointer run) {
    m_runs.push_back(run);
    set_modified(true);
    select(std::move(run));
}

void Document::select(RunPointer run) {
    m_selected = std::move(run);
    m_notice.reset();
    emit runs_changed();
}

void Document::begin_work(Work work) {
    m_work = std::move(work);
    m_notice.reset();
    emit runs_changed();
}

void Document::report(std::vector<HistoryEntry> entries, Progress latest) {
    std::ranges::move(entries, std::back_inserter(m_work->history));
    m_work->latest = std::move(latest);
    emit progressed();
}

void Document::mark_stopping() {
    m_work->stopping = true;
    emit runs_changed();
}

void Document::end_work() {
    m_work.reset();
    emit runs_changed();
}

void Document::post(Notice notice) {
    m_notice = std::move(notice);
    emit runs_changed();
}

} // namespace pinnate::gui
