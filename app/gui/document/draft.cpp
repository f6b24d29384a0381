#include "document/draft.hpp"

#include "basics/text.hpp"

#include <pinnate/editing.hpp>
#include <pinnate/execution.hpp>
#include <pinnate/problem.hpp>

#include <QElapsedTimer>

namespace pinnate::gui {
namespace {

using Folder = std::optional<std::filesystem::path>;

Draft::Reading try_to_read(const ProblemSource& source, const Folder& folder) {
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

std::shared_ptr<const Sketch> try_to_sketch(const ProblemSource& source, const Folder& folder) {
    try {
        return std::make_shared<const Sketch>(sketch_problem(source, folder));
    } catch (const std::exception&) {
        return nullptr; // the reading says why
    }
}

} // namespace

class Draft::Edit : public QUndoCommand {
public:
    Edit(Draft& draft, Version after, const QString& step, QString target)
        : QUndoCommand(step), m_draft(draft), m_before{draft.text(), draft.settings()}, m_after(std::move(after)),
          m_target(std::move(target)) {
        m_age.start();
    }

    void undo() override { m_draft.restore(m_before); }
    void redo() override { m_draft.restore(m_after); }
    [[nodiscard]] int id() const override { return m_target.isEmpty() ? -1 : 1; }

    bool mergeWith(const QUndoCommand* next) override {
        constexpr int longest_pause_ms = 2000;
        const auto& edit = static_cast<const Edit&>(*next);
        if (edit.m_target != m_target || m_age.restart() > longest_pause_ms) {
            return false;
        }
        m_after = edit.m_after;
        setObsolete(m_after == m_before);
        return true;
    }

private:
    Draft& m_draft;
    Version m_before;
    Version m_after;
    QString m_target;
    QElapsedTimer m_age;
};

Draft::Draft(QUndoStack& history) : m_history(history) {
    m_reader.setMaxThreadCount(1);
    m_pause.setSingleShot(true);
    m_pause.setInterval(200);
    connect(&m_pause, &QTimer::timeout, this, &Draft::read_in_background);
}

void Draft::reset(ProblemSource source, std::filesystem::path folder, bool is_project) {
    m_project_text = is_project ? source.text : "";
    m_attachments = std::exchange(source.files, {});
    m_source = std::move(source);
    m_folder = std::move(folder);
    m_last_read = nullptr;
    m_sketch = nullptr;
    m_up_to_date = false;
    ++m_revision;
    emit edited();
    emit sketched();
    read_now();
    read_in_background();
}

void Draft::set_text(std::string text, const QString& step, const QString& target) {
    push({std::move(text), settings()}, step, target);
}

void Draft::edit(const QString& step, const std::function<void(ProblemText&)>& change, const QString& target) {
    ProblemText changed(text());
    change(changed);
    set_text(changed.text(), step, target);
}

void Draft::set_parameters(const std::map<std::string, double>& values) {
    ProblemText changed(text());
    std::map<std::string, double> kept = settings();
    QStringList names;
    for (const auto& [name, value] : values) {
        if (changed.has({"parameters", name})) {
            set_parameter_value(changed, name, value, reading().problem ? unit_of(*reading().problem, name).text : "");
            kept.erase(name);
        } else {
            kept[name] = value;
        }
        names << to_text(name);
    }
    push({changed.text(), kept}, names.size() == 1 ? tr("setting %1").arg(names[0]) : tr("setting parameters"),
         names.join(' '));
}

bool Draft::overrides_text(const std::string& setting) const {
    const auto is_coefficient = [&](const Parameter& each) { return each.name == setting && !each.function.empty(); };
    return !m_reading.problem || std::ranges::none_of(m_reading.problem->parameters, is_coefficient);
}

void Draft::clear_settings() {
    std::map<std::string, double> kept = settings();
    std::erase_if(kept, [this](const auto& setting) { return overrides_text(setting.first); });
    push({text(), kept}, tr("using the text's values"), {});
}

std::string Draft::attach(const std::filesystem::path& wish, std::string contents) {
    std::string name = wish.filename().string();
    const auto is_taken = [&] {
        const auto attached = m_attachments.find(name);
        return attached != m_attachments.end() ? attached->second != contents : text().find(name) != std::string::npos;
    };
    for (int number = 2; is_taken(); ++number) {
        name = wish.stem().string() + '-' + std::to_string(number) + wish.extension().string();
    }
    m_attachments[name] = std::move(contents);
    return name;
}

void Draft::push(Version version, const QString& step, const QString& target) {
    if (version.text != text() || version.settings != settings()) {
        m_history.push(new Edit(*this, std::move(version), step, target));
    }
}

void Draft::restore(Version version) {
    m_source.text = std::move(version.text);
    m_source.settings = std::move(version.settings);
    ++m_revision;
    m_up_to_date = false;
    m_pause.start();
    emit edited();
}

// Those that the text no longer names are kept back, for when the edit is undone.
ProblemSource Draft::with_attachments(ProblemSource source) const {
    for (const auto& [name, contents] : m_attachments) {
        if (source.text.find(name) != std::string::npos || source.text.find(toml_string(name)) != std::string::npos) {
            source.files[name] = contents;
        }
    }
    return source;
}

Folder Draft::folder_to_read() const {
    const auto theirs = files_named_in(m_project_text);
    for (const std::string& name : files_named_in(text()).value_or(std::vector<std::string>())) {
        const bool is_theirs =
            theirs ? std::ranges::count(*theirs, name) > 0 : m_project_text.find(name) != std::string::npos;
        if (is_theirs && !m_attachments.contains(name)) {
            return {};
        }
    }
    return m_folder;
}

void Draft::read_now() {
    if (!m_up_to_date || !m_reading.problem || !m_last_read->files.empty()) {
        accept(try_to_read(with_attachments(m_source), folder_to_read()));
    }
}

std::shared_ptr<const Problem> Draft::require_problem() {
    read_now();
    if (!m_reading.problem) {
        throw m_reading.mistake.value_or(
            InputError(tr("Type a problem, or choose one from the gallery.").toStdString()));
    }
    return m_reading.problem;
}

bool Draft::is_in_text(const InputError& mistake) const {
    return mistake.location().file == m_source.name || mistake.location().file.empty();
}

void Draft::sketch_now() {
    if (!sketch_is_current()) {
        accept(try_to_sketch(with_attachments(m_source), folder_to_read()));
    }
}

void Draft::read_in_background() {
    m_pause.stop();
    m_reader.clear();
    m_reader.start([this, source = with_attachments(m_source), folder = folder_to_read(), revision = m_revision,
                    is_read = m_up_to_date] {
        const ThreadLimit limit(1);
        // By the time that a result arrives, the text may have changed, or read_now() may have read it.
        if (!is_read) {
            QMetaObject::invokeMethod(this, [this, revision, reading = try_to_read(source, folder)] {
                if (revision == m_revision && !m_up_to_date) {
                    accept(reading);
                }
            });
        }
        QMetaObject::invokeMethod(this, [this, revision, sketch = try_to_sketch(source, folder)] {
            if (revision == m_revision) {
                accept(sketch);
            }
        });
    });
}

void Draft::accept(Reading reading) {
    m_reading = std::move(reading);
    m_up_to_date = true;
    if (m_reading.problem) {
        m_last_read = m_reading.problem->source;
    }
    emit read();
}

void Draft::accept(std::shared_ptr<const Sketch> sketch) {
    m_sketch = std::move(sketch);
    m_sketched_revision = m_revision;
    emit sketched();
}

ProblemSource Draft::source() const {
    ProblemSource whole = m_source;
    if (m_last_read) {
        whole.files = m_last_read->files;
    }
    return with_attachments(std::move(whole));
}

} // namespace pinnate::gui
