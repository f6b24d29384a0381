#include "editor/data_view.hpp"

#include "basics/text.hpp"
#include "document/document.hpp"
#include "widgets/parts.hpp"
#include "widgets/widgets.hpp"

#include <QBoxLayout>
#include <QLabel>
#include <QToolButton>

namespace pinnate::gui {

DataView::DataView(Document& document) : m_document(document), m_summary(make_hint()), m_overlays(new QVBoxLayout) {
    m_summary->setObjectName("data_summary");
    QVBoxLayout* column = make_column(this);
    column->setSpacing(2);
    column->addWidget(m_summary);
    column->addLayout(m_overlays);
    connect(&document.draft(), &Draft::read, this, &DataView::show_summary);
    connect(&document, &Document::overlays_changed, this, &DataView::show_overlays);
}

void DataView::show_summary() {
    std::map<std::string, std::size_t> counts;
    if (const auto& problem = m_document.draft().reading().problem) {
        for (const Observations& series : problem->observations) {
            counts[series.name] += series.values.size();
        }
    }
    QStringList parts;
    for (const auto& [name, count] : counts) {
        parts << tr("%1 of %2").arg(count).arg(to_text(name));
    }
    m_summary->setText(counts.empty() ? tr("Drop a CSV or .xlsx file here to add observations, a table or a reference.")
                                      : tr("Observations: %1.").arg(parts.join(", ")));
}

void DataView::show_overlays() {
    while (const std::unique_ptr<QLayoutItem> item{m_overlays->takeAt(0)}) {
        item->widget()->hide();
        item->widget()->deleteLater();
    }
    for (std::size_t index = 0; index < m_document.overlays().size(); ++index) {
        const Document::Overlay& overlay = m_document.overlays()[index];
        auto* row = new QWidget;
        auto* line = new QHBoxLayout(row);
        line->setContentsMargins({});
        QLabel* label = make_hint(tr("Reference, drawn only: %1 (%2 rows)")
                                      .arg(to_text(overlay.name), QString::number(overlay.table->lines.size())));
        QToolButton* remove =
            make_quiet_button(QString("overlay_%1_remove").arg(index), "×", tr("Remove this reference"));
        connect(remove, &QToolButton::clicked, this, [this, index] { m_document.remove_overlay(index); });
        line->addWidget(label, 1);
        line->addWidget(remove);
        m_overlays->addWidget(row);
    }
    emit rows_changed();
}

} // namespace pinnate::gui
