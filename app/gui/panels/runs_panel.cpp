#include "panels/runs_panel.hpp"

#include "document/document.hpp"
#include "panels/verdict_panel.hpp"
#include "text.hpp"
#include "theme.hpp"

#include <QBoxLayout>
#include <QLabel>
#include <QListWidget>
#include <QPainter>

namespace pinnate::gui {
namespace {

QIcon dot(const QColor& colour) {
    QPixmap pixmap(32, 32);
    pixmap.fill(Qt::transparent);
    QPainter painter(&pixmap);
    painter.setRenderHint(QPainter::Antialiasing);
    painter.setPen(Qt::NoPen);
    painter.setBrush(colour);
    painter.drawEllipse(6, 6, 20, 20);
    painter.end();
    QIcon icon(pixmap);
    icon.addPixmap(pixmap, QIcon::Selected);
    return icon;
}

QString describe_run(const Run& run, int number, bool of_earlier_version) {
    QString how = to_text(run.strategy);
    if (of_earlier_version) {
        how = RunsPanel::tr("%1 (earlier version)").arg(how);
    } else if (!run.library.empty()) {
        how = RunsPanel::tr("%1 from %2").arg(how, to_text(run.library));
    }
    QStringList outcome{name_of(run.assessment.verdict)};
    if (run.assessment.error) {
        outcome << format_error(*run.assessment.error);
    }
    outcome << format_seconds(run.train_seconds);
    if (run.ending == Ending::Stopped) {
        outcome << to_text(describe(run.ending));
    }
    return QString("%1. %2\n%3").arg(QString::number(number), how, outcome.join(", "));
}

} // namespace

RunsPanel::RunsPanel(Document& document) : m_document(document), m_list(new QListWidget) {
    m_list->setObjectName("runs");
    m_list->setAccessibleName(tr("Runs"));
    m_list->setFrameShape(QFrame::NoFrame);
    m_list->setHorizontalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
    m_list->setMinimumHeight(3 * fontMetrics().height());
    m_list->setSizePolicy(QSizePolicy::Expanding, QSizePolicy::Ignored);
    QVBoxLayout* column = make_column(this);
    column->addWidget(make_heading(tr("Runs")));
    column->addWidget(m_list, 1);

    const auto select_current = [this] {
        if (m_list->currentRow() >= 0) {
            m_document.select(m_document.runs()[m_list->currentRow()]);
        }
    };
    connect(m_list, &QListWidget::currentRowChanged, this, select_current);
    connect(m_list, &QListWidget::clicked, this, select_current); // which brings the verdict back after a notice
    connect(&document, &Document::runs_changed, this, &RunsPanel::refresh);
    connect(&document.draft(), &Draft::read, this, &RunsPanel::refresh);
}

void RunsPanel::refresh() {
    const QSignalBlocker not_the_users_choice(m_list);
    const int count = static_cast<int>(m_document.runs().size());
    while (m_list->count() > count) {
        delete m_list->takeItem(count);
    }
    for (int row = 0; row < count; ++row) {
        const RunPointer& recorded = m_document.runs()[row];
        const bool earlier = m_document.is_of_earlier_version(recorded->run);
        QListWidgetItem* item = row < m_list->count() ? m_list->item(row) : new QListWidgetItem(m_list);
        item->setText(describe_run(recorded->run, row + 1, earlier));
        item->setIcon(dot(earlier ? theme::faint : colour_of(recorded->run.assessment.verdict)));
        item->setForeground(earlier ? theme::muted : theme::ink);
        if (recorded == m_document.selected()) {
            m_list->setCurrentRow(row);
        }
    }
    m_list->setEnabled(!m_document.work());
}

} // namespace pinnate::gui
