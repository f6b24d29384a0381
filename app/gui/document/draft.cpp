#include "document/draft.hpp"

#include "base/parallel.hpp"
#include "problem/problem_file.hpp"

namespace pinnate::gui {
namespace {

Draft::Reading try_to_read(const ProblemSource& source, const std::filesystem::path& folder) {
    if (source.text.find_first_not_of(" \t\r\n") == std::string::npos) {
        return {};
    }
    try {
        return {.problem = std::make_shared<const Problem>(read_problem(source, folder))};
    } catch (const InputError& mistake) {
        return {.mistake = mistake};
    } catch (const std::exception& failure) {
        return {.mistake = InputError(failure.what())};
    }
}

} // namespace

Draft::Draft() {
    m_reader.setMaxThreadCount(1);
    m_pause.setSingleShot(true);
    m_pause.setInterval(250);
    connect(&m_pause, &QTimer::timeout, this, &Draft::read_in_background);
}

void Draft::reset(ProblemSource source, std::filesystem::path folder) {
    m_source = std::move(source);
    m_folder = std::move(folder);
    m_files_read = m_source.files;
    m_up_to_date = false;
    read_now();
}

void Draft::set_text(std::string text) {
    if (text != m_source.text) {
        m_source.text = std::move(text);
        mark_edited();
    }
}

void Draft::clear_settings() {
    m_source.settings.clear();
    mark_edited();
}

void Draft::mark_edited() {
    ++m_revision;
    m_up_to_date = false;
    m_pause.start();
    emit edited();
}

void Draft::read_now() {
    if (m_up_to_date && m_reading.problem && m_files_read.empty()) {
        return;
    }
    ++m_revision;
    m_pause.stop();
    accept(try_to_read(m_source, m_folder));
}

void Draft::read_in_background() {
    m_reader.clear();
    m_reader.start([this, source = m_source, folder = m_folder, revision = m_revision] {
        const ThreadLimit limit(1);
        const auto deliver = [this, revision, reading = try_to_read(source, folder)] {
            if (revision == m_revision) {
                accept(reading);
            }
        };
        QMetaObject::invokeMethod(this, deliver, Qt::QueuedConnection);
    });
}

void Draft::accept(Reading reading) {
    m_reading = std::move(reading);
    m_up_to_date = true;
    if (m_reading.problem) {
        m_files_read = m_reading.problem->source->files;
    }
    emit read();
}

ProblemSource Draft::source() const {
    ProblemSource whole = m_source;
    whole.files = m_files_read;
    return whole;
}

} // namespace pinnate::gui
