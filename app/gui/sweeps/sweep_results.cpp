#include "sweeps/sweep_results.hpp"

#include "basics/text.hpp"
#include "document/document.hpp"
#include "plots/canvas.hpp"
#include "plots/run_plots.hpp"
#include "plots/sweep_plots.hpp"
#include "widgets/controls.hpp"
#include "widgets/text_table.hpp"

#include <pinnate/reports.hpp>

#include <QBoxLayout>
#include <QComboBox>
#include <QLabel>
#include <cmath>

namespace pinnate::gui {
namespace {

// The columns after the parameters': the quantities, then these.
TextTable::Cell result_cell(const Sweep& sweep, const SweepRow& row, std::size_t column) {
    const Assessment& found = row.assessment;
    if (column < sweep.quantities.size()) {
        if (column >= found.quantities.size()) {
            return {};
        }
        // A plain number, which can be copied into a spreadsheet, with the digits that its error supports.
        const QuantityResult& quantity = found.quantities[column];
        const QString described = to_text(describe(quantity));
        const double digits = std::log10(std::abs(quantity.value) / quantity.error.value_or(0));
        return {quantity.diverges
                    ? described
                    : format_number(quantity.value, static_cast<int>(std::fmin(std::fmax(digits + 1, 1), 6))),
                {},
                described};
    }
    switch (column - sweep.quantities.size()) {
    case 0:
        return {name_of(found.verdict), hue_of(found.verdict), to_text(found.reason)};
    case 1:
        return {found.error ? format_error(*found.error) : QString()};
    case 2:
        return {format_seconds(row.train_seconds)};
    default:
        return {to_text(row.strategy.empty() ? found.reason : row.strategy)};
    }
}

void tabulate(TextTable& table, const Sweep& shown) {
    QStringList headers;
    const auto header = [&](const std::string& name) { return format_name(name, unit_in(shown.units, name)); };
    std::ranges::transform(shown.cases.parameters, std::back_inserter(headers), header);
    std::ranges::transform(shown.quantities, std::back_inserter(headers), header);
    headers << SweepResults::tr("verdict") << SweepResults::tr("error") << SweepResults::tr("time")
            << SweepResults::tr("strategy");
    // The table keeps its own copy, because the document's may move or go before the next redraw.
    const auto sweep =
        std::make_shared<const Sweep>(Sweep{.cases = shown.cases, .quantities = shown.quantities, .rows = shown.rows});
    std::vector<const SweepRow*> by_case(sweep->cases.rows.size());
    for (const SweepRow& row : sweep->rows) {
        by_case[row.index] = &row;
    }
    table.show_cells(headers, static_cast<int>(by_case.size()), [sweep, by_case](int row, int column) {
        const std::vector<double>& values = sweep->cases.rows[row];
        if (column < std::ssize(values)) {
            return TextTable::Cell{format_number(values[column], 5), by_case[row] != nullptr ? Hue::Ink : Hue::Faint};
        }
        return by_case[row] != nullptr ? result_cell(*sweep, *by_case[row], column - values.size()) : TextTable::Cell();
    });
}

} // namespace

SweepResults::SweepResults(const Document& document)
    : PlotPanel(document, "sweep_plot", tr("Sweep")), m_measure(make_combo("sweep_measure", tr("What to plot"))),
      m_against(make_label(tr("against"))), m_parameter(make_combo("sweep_against", tr("Parameter"))),
      m_hint(make_hint(tr("Add [quantities] to the problem to sweep a value, an integral or an extreme."))),
      m_table(new TextTable("sweep_table", tr("Cases"))) {
    m_hint->setAlignment(Qt::AlignRight | Qt::AlignVCenter);
    m_table->setToolTip(tr("Double-click a case to solve and see it"));
    auto* header = new QHBoxLayout;
    header->addWidget(make_heading(tr("Results")));
    header->addWidget(m_measure);
    header->addWidget(m_against);
    header->addWidget(m_parameter);
    header->addWidget(m_hint, 100);
    header->addStretch(1);
    QVBoxLayout* column = make_column(this);
    column->addLayout(header);
    column->addWidget(&canvas(), 1);
    for (QComboBox* combo : {m_measure, m_parameter}) {
        combo->setSizeAdjustPolicy(QComboBox::AdjustToContents);
        connect(combo, &QComboBox::activated, this, [this] {
            canvas().set_zoom({});
            redraw();
        });
    }
    connect(&document, &Document::runs_changed, this, [this] { pacer().request_soon(); });
}

void SweepResults::select(int sweep) {
    m_selected = sweep;
    canvas().set_zoom({});
    redraw();
}

const Sweep* SweepResults::in_view() const {
    if (const auto& work = document().work(); work && work->sweep) {
        return work->sweep.get();
    }
    return m_selected >= 0 && m_selected < std::ssize(document().sweeps()) ? &document().sweeps()[m_selected] : nullptr;
}

void SweepResults::draw() {
    const Sweep* sweep = in_view();
    QStringList parameters;
    if (sweep != nullptr) {
        std::ranges::transform(sweep->cases.parameters, std::back_inserter(parameters), to_text);
    }
    offer_items(*m_parameter, parameters);
    m_against->setVisible(parameters.size() > 1);
    m_hint->setVisible(sweep != nullptr && sweep->quantities.empty());
    offer_items(*m_measure, sweep != nullptr ? list_measures(*sweep) : QStringList());
    if (sweep == nullptr || parameters.isEmpty() || sweep->cases.rows.empty()) {
        m_table->show_cells({}, 0, {});
        canvas().show_words(tr("A sweep solves the problem at many values of its parameters, and plots its quantities "
                               "with each case's verdict."));
        return;
    }
    tabulate(*m_table, *sweep);
    canvas().show_figure({"sweep", sweep_curves(*sweep, m_parameter->currentIndex(), m_measure->currentIndex())});
}

} // namespace pinnate::gui
