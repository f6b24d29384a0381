#pragma once

#include "document/document.hpp"

#include <thread>

namespace pinnate::gui {

// Runs the engine on a worker thread and hands what it reports to the document, at the window's pace.
class Controller : public QObject {
    Q_OBJECT

public:
    using Change = std::function<void(Work&)>;
    // What a job is given.
    struct Link {
        Observer observer; // waits while the work is paused
        std::stop_token stop;
        std::function<void(Change)> change_work;
        std::function<void()> wait_while_paused; // for work that has no progress for the observer
    };
    // A job runs on the worker, and returns what to do with its result on the window's thread.
    using Completion = std::function<void()>;
    using Job = std::function<Completion(const Link&)>;

    explicit Controller(Document& document);

    // Work in hand is stopped first, and its result is kept unless it was only refining a slider's value.
    void start(Work work, Job job);
    // Time spent paused counts against no budget.
    void set_paused(bool paused);
    // Shows the last snapshot at once. The result is recorded when the engine returns it.
    void stop();

private:
    struct Mailbox;

    void launch(Work work, Job job);
    void collect();

    Document& m_document;
    QTimer m_timer;
    std::shared_ptr<Mailbox> m_mailbox; // null without work
    std::optional<std::pair<Work, Job>> m_next;
    std::jthread m_worker;
};

} // namespace pinnate::gui
