#pragma once

#include "adapt/pretrain.hpp"
#include "document/document.hpp"

#include <thread>

namespace pinnate::gui {

// Runs the engine on a worker thread and hands what it reports to the document, at the window's pace.
class Controller : public QObject {
    Q_OBJECT

public:
    explicit Controller(Document& document);

    // Each of these needs the document to be without work.
    void solve(const std::shared_ptr<const Problem>& problem, const SolveOptions& options);
    // Solves the run's problem again with no library. The run stays selected.
    void compare_with_scratch(const RunPointer& adapted);
    void build_library(const std::shared_ptr<const Problem>& problem, const PretrainOptions& options);

    // Shows the last snapshot at once. The run is recorded when the engine returns it.
    void stop();

signals:
    void library_built(const pinnate::Library& library);

private:
    // A job runs on the worker, and returns what to do with its result on the window's thread.
    using Completion = std::function<void()>;
    using Job = std::function<Completion(const Observer&, const std::stop_token&)>;
    struct Mailbox;

    void start_solve(const std::shared_ptr<const Problem>& problem, const SolveOptions& options,
                     const RunPointer& keep_selected);
    void start(Work work, Job job);
    void collect();

    Document& m_document;
    QTimer m_timer;
    std::shared_ptr<Mailbox> m_mailbox;
    std::jthread m_worker;
};

} // namespace pinnate::gui
