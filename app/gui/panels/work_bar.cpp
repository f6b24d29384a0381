#include "panels/work_bar.hpp"

#include "basics/text.hpp"
#include "commands/run_commands.hpp"

#include <pinnate/compare.hpp>

#include <QBoxLayout>
#include <QLabel>
#include <QProgressBar>
#include <QPushButton>

#include <cmath>

namespace pinnate::gui {
namespace {

QString describe_time_left(double seconds) {
    return seconds < 100 ? WorkBar::tr("about %1 s left").arg(std::max(1.0, std::round(seconds)))
                         : WorkBar::tr("about %1 min left").arg(std::round(seconds / 60));
}

} // namespace

WorkBar::WorkBar(const char* name, const Document& document, RunCommands& commands, Work::Kind kind)
    : m_document(document), m_kind(kind), m_text(make_label()), m_controls(new QWidget), m_bar(new QProgressBar),
      m_pause(make_button(commands.pause, "")), m_carry_on(make_button(commands.carry_on, "")) {
    setProperty("card", true);
    setSizePolicy(QSizePolicy::Preferred, QSizePolicy::Maximum);
    m_text->setObjectName(name);
    m_text->setMinimumWidth(1);
    m_bar->setAccessibleName(tr("Progress"));
    m_bar->setFixedWidth(200);
    auto* buttons = new QHBoxLayout(m_controls);
    buttons->setContentsMargins({});
    buttons->addWidget(m_bar);
    buttons->addWidget(m_pause);
    buttons->addWidget(m_carry_on);
    buttons->addWidget(make_button(commands.stop, (std::string(name) + "_stop").c_str()));
    auto* row = new QHBoxLayout(this);
    row->setContentsMargins(10, 6, 10, 6);
    row->addWidget(m_text, 1);
    row->addWidget(m_controls);
    hide();
    connect(&document, &Document::runs_changed, this, &WorkBar::refresh);
    connect(&document, &Document::progressed, this, [this] {
        if (isVisible()) {
            m_pacer.request_soon();
        }
    });
}

void WorkBar::refresh() {
    const auto& work = m_document.work();
    const auto& notice = m_document.notice();
    m_was_last = work ? work->kind == m_kind : m_was_last;
    setVisible(m_was_last && (work || notice));
    m_controls->setVisible(work.has_value());
    m_text->setWordWrap(!work);
    if (m_was_last && work) {
        show_work(*work);
    } else if (m_was_last && notice) {
        m_text->setText(notice->title + ". " + notice->text);
    }
}

void WorkBar::show_work(const Work& work) {
    QStringList parts;
    double done = 0;
    if (work.sweep) {
        parts << tr("%1 of %2 cases solved").arg(work.sweep->rows.size()).arg(work.sweep->cases.rows.size());
        done = static_cast<double>(work.sweep->rows.size()) / work.sweep->cases.rows.size();
    } else if (m_kind == Work::Kind::Study) {
        const StudyProgress progress = work.study_progress ? *work.study_progress : StudyProgress();
        parts << (progress.total > 0 ? tr("%1 of %2 steps done").arg(progress.done).arg(progress.total)
                                     : tr("Starting"));
        if (progress.seconds_left) {
            parts << describe_time_left(*progress.seconds_left - (work.latest ? work.latest->now.seconds : 0));
        }
        parts << to_text(progress.activity);
        done = static_cast<double>(progress.done) / std::max<std::size_t>(progress.total, 1);
    } else if (m_kind == Work::Kind::Design) {
        parts << tr("Design study") << work.activity;
        done = work.done;
    } else {
        const double seconds = work.latest ? work.latest->now.seconds : 0;
        parts << tr("Pre-training for %1 of at most %2").arg(format_seconds(seconds), format_seconds(work.seconds));
        done = seconds / work.seconds;
    }
    if (work.stopping || work.paused) {
        parts << (work.stopping ? tr("stopping") : tr("paused"));
    } else if (work.latest && m_kind != Work::Kind::Study) {
        parts << to_text(work.latest->activity) << describe_member(*work.problem, work.latest->model->parameters);
    }
    parts.removeAll(QString());
    m_text->setText(parts.join(" · "));
    m_bar->setValue(static_cast<int>(100 * std::min(done, 1.0)));
    m_pause->setVisible(!work.paused);
    m_carry_on->setVisible(work.paused);
}

} // namespace pinnate::gui
