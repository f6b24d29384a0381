#include "document/controller.hpp"

#include "basics/text.hpp"

#include <pinnate/execution.hpp>

#include <condition_variable>
#include <mutex>
#include <utility>

namespace pinnate::gui {

struct Controller::Mailbox {
    struct Mail {
        std::vector<Change> changes;
        std::vector<HistoryEntry> entries;
        std::optional<Progress> latest;
        Completion completion;
    };

    void report(const Progress& progress, const std::stop_token& stop) {
        std::unique_lock lock(mutex);
        mail.entries.push_back(progress.now);
        mail.latest = progress;
        lock.unlock();
        wait_while_paused(stop);
    }

    void wait_while_paused(const std::stop_token& stop) {
        std::unique_lock lock(mutex);
        if (paused) {
            const Pause pause;
            resumed.wait(lock, stop, [this] { return !paused; });
        }
    }

    std::mutex mutex;
    std::condition_variable_any resumed;
    bool paused = false;
    Mail mail;
};

Controller::Controller(Document& document) : m_document(document) {
    m_timer.setInterval(40);
    connect(&m_timer, &QTimer::timeout, this, &Controller::collect);
    // Work on a project that has been closed is left to wind down, and its result is dropped.
    connect(&document, &Document::replaced, this, [this] {
        m_timer.stop();
        m_worker.request_stop();
        m_mailbox.reset();
        m_next.reset();
    });
}

void Controller::start(Work work, Job job) {
    if (m_document.work() && !m_document.work()->refining) {
        m_next.emplace(std::move(work), std::move(job));
        stop();
    } else {
        launch(std::move(work), std::move(job));
    }
}

void Controller::launch(Work work, Job job) {
    m_mailbox = std::make_shared<Mailbox>();
    m_worker.request_stop();
    // The new worker waits for the old one, so that the window need not.
    m_worker = std::jthread([this, earlier = std::move(m_worker), mailbox = m_mailbox,
                             job = std::move(job)](const std::stop_token& stop) mutable {
        earlier = {};
        const Link link{[&](const Progress& progress) { mailbox->report(progress, stop); }, stop,
                        [&](Change change) {
                            const std::scoped_lock lock(mailbox->mutex);
                            mailbox->mail.changes.push_back(std::move(change));
                        },
                        [&] { mailbox->wait_while_paused(stop); }};
        Completion completion;
        try {
            completion = job(link);
        } catch (const std::exception& failure) {
            completion = [this, reason = to_text(failure.what())] { m_document.post({true, tr("Failed"), reason}); };
        }
        const std::scoped_lock lock(mailbox->mutex);
        mailbox->mail.completion = std::move(completion);
        QMetaObject::invokeMethod(this, &Controller::collect, Qt::QueuedConnection);
    });
    m_document.begin_work(std::move(work));
    m_timer.start();
}

void Controller::collect() {
    if (!m_mailbox) {
        return;
    }
    Mailbox::Mail mail;
    {
        const std::scoped_lock lock(m_mailbox->mutex);
        mail = std::exchange(m_mailbox->mail, {});
    }
    if (mail.latest) {
        m_document.report(std::move(mail.entries), std::move(*mail.latest));
    }
    if (!mail.changes.empty()) {
        m_document.change_work([&](Work& work) {
            for (const Change& change : mail.changes) {
                change(work);
            }
        });
    }
    if (mail.completion) {
        m_timer.stop();
        m_mailbox.reset();
        m_document.end_work();
        mail.completion();
        if (auto next = std::exchange(m_next, std::nullopt)) {
            start(std::move(next->first), std::move(next->second));
        }
    }
}

void Controller::set_paused(bool paused) {
    if (m_mailbox) {
        {
            const std::scoped_lock lock(m_mailbox->mutex);
            m_mailbox->paused = paused;
        }
        m_mailbox->resumed.notify_all();
        m_document.change_work([&](Work& work) { work.paused = paused; });
    }
}

void Controller::stop() {
    if (m_mailbox) {
        m_worker.request_stop();
        m_document.change_work([](Work& work) {
            work.stopping = true;
            work.paused = false;
        });
        collect();
    }
}

} // namespace pinnate::gui
