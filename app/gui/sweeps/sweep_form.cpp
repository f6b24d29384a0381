#include "sweeps/sweep_form.hpp"

#include "basics/layout.hpp"
#include "basics/text.hpp"
#include "document/document.hpp"
#include "widgets/controls.hpp"
#include "widgets/dialogs.hpp"

#include <pinnate/design.hpp>

#include <QBoxLayout>
#include <QCheckBox>
#include <QLabel>
#include <QLineEdit>
#include <QPushButton>
#include <QRadioButton>
#include <QScrollArea>

namespace pinnate::gui {
namespace {

constexpr int most_rows_in_view = 6;

} // namespace

SweepForm::SweepForm(const Document& document)
    : m_document(document), m_on_grid(new QRadioButton(tr("A grid of values"))),
      m_sampled(new QRadioButton(tr("Samples that fill the ranges"))),
      m_samples(make_field("sweep_samples", tr("The number of samples"), "32")),
      m_from_file(new QRadioButton(tr("The rows of a CSV file"))), m_area(make_scroll_area()), m_count(make_hint()) {
    m_on_grid->setObjectName("sweep_grid");
    m_on_grid->setChecked(true);
    m_from_file->setToolTip(tr("With a column for each parameter to set, headed by its name"));
    m_count->setObjectName("sweep_count");
    auto* choose = new QPushButton(tr("Choose…"));
    choose->setObjectName("sweep_file");
    m_sampled->setObjectName("sweep_sampled");
    m_samples->setFixedWidth(choose->sizeHint().width());
    auto* samples_row = new QHBoxLayout;
    samples_row->addWidget(m_sampled, 1);
    samples_row->addWidget(m_samples);
    auto* file_row = new QHBoxLayout;
    file_row->addWidget(m_from_file, 1);
    file_row->addWidget(choose);
    QVBoxLayout* column = make_column(this);
    column->addWidget(m_on_grid);
    column->addWidget(m_area);
    column->addLayout(samples_row);
    column->addLayout(file_row);
    column->addWidget(m_count);
    connect(choose, &QPushButton::clicked, this, &SweepForm::choose_file);
    connect(m_on_grid, &QRadioButton::toggled, this, &SweepForm::show_count);
    connect(m_sampled, &QRadioButton::toggled, this, &SweepForm::show_count);
    connect(m_samples, &QLineEdit::textEdited, this, &SweepForm::show_count);
    connect(&document.draft(), &Draft::read, this, &SweepForm::follow_problem);
    connect(&document, &Document::replaced, this, [this] {
        m_file.clear();
        m_on_grid->setChecked(true);
    });
}

void SweepForm::showEvent(QShowEvent* /*event*/) {
    follow_problem();
}

void SweepForm::follow_problem() {
    if (!isVisible()) {
        return;
    }
    if (const auto& problem = m_document.draft().reading().problem) {
        std::vector<Parameter> parameters = problem->parameters;
        std::erase_if(parameters, [](const Parameter& each) { return each.unknown || !each.function.empty(); });
        std::ranges::stable_partition(parameters, has_slider);
        const UnitNames units = unit_names(*problem);
        QStringList offered;
        for (const Parameter& each : parameters) {
            const Interval range = each.range.value_or(Interval{each.value, each.value});
            offered << format_name(each.name, unit_in(units, each.name)) << format_number(range.low, 17)
                    << format_number(range.high, 17);
        }
        if (std::exchange(m_offered, offered) != offered) {
            make_rows(parameters, units);
        }
    }
    show_count();
}

void SweepForm::make_rows(const std::vector<Parameter>& parameters, const UnitNames& units) {
    auto* sheet = new QWidget;
    auto* grid = new QGridLayout(sheet);
    grid->setContentsMargins(18, 0, 2, 0);
    grid->setVerticalSpacing(3);
    int column = 0;
    for (const QString& heading : {tr("from"), tr("to"), tr("values")}) {
        grid->addWidget(make_hint(heading), 0, ++column);
        grid->setColumnStretch(column, column < 3 ? 3 : 2);
    }
    m_rows.clear();
    for (const Parameter& each : parameters) {
        const QString name = to_text(each.name);
        const auto field = [&](const char* part, const QString& label, double number) {
            QLineEdit* made =
                make_field(("sweep_" + each.name + part).c_str(), label.arg(name), format_number(number, 10));
            made->setCursorPosition(0);
            connect(made, &QLineEdit::textEdited, this, &SweepForm::show_count);
            return made;
        };
        const auto [low, high] =
            each.range.value_or(each.value == 0 ? Interval{0, 1} : Interval{each.value / 2, 2 * each.value});
        const Row row{each.name,
                      make_check(("sweep_" + each.name).c_str(), format_name(each.name, unit_in(units, each.name)),
                                 each.logarithmic ? tr("Spaced by ratio") : QString()),
                      field("_from", tr("The first value of %1"), low), field("_to", tr("The last value of %1"), high),
                      field("_count", tr("The number of values of %1"), m_rows.empty() ? 20 : 3)};
        row.varied->setChecked(m_rows.empty());
        connect(row.varied, &QCheckBox::toggled, this, &SweepForm::show_count);
        m_rows.push_back(row);
        column = 0;
        for (QWidget* widget : std::initializer_list<QWidget*>{row.varied, row.low, row.high, row.count}) {
            grid->addWidget(widget, static_cast<int>(m_rows.size()), column++);
        }
    }
    m_area->setWidget(sheet);
    order_tabs(*m_on_grid, *sheet);
    const int lines = static_cast<int>(m_rows.size()) + 1;
    m_area->setFixedHeight(m_rows.empty() ? 0
                                          : sheet->sizeHint().height() * std::min(lines, most_rows_in_view) / lines);
}

void SweepForm::choose_file() {
    if (const auto path = ask_file_to_open(*this, tr("Choose Cases"), tr("Tables (*.csv *.tsv *.txt *.xlsx)"))) {
        m_file = *path;
        m_from_file->setChecked(true);
        show_count();
    }
}

SweepCases SweepForm::cases(const Problem& problem, std::uint64_t seed) const {
    if (m_sampled->isChecked()) {
        return sampled_cases(problem, *read_field<std::uint64_t>(*m_samples), seed);
    }
    if (m_from_file->isChecked()) {
        if (m_file.empty()) {
            throw InputError(tr("Choose a file with a column for each parameter.").toStdString());
        }
        return read_cases(problem, m_file);
    }
    std::vector<Variation> variations;
    for (const Row& row : m_rows) {
        if (row.varied->isChecked()) {
            const auto end_in = [&](const QLineEdit& field) {
                return field.text().contains('[')
                           ? number_in_unit(problem, field.text().toStdString(), unit_of(problem, row.parameter))
                           : *read_field<double>(field);
            };
            variations.push_back(
                {row.parameter, end_in(*row.low), end_in(*row.high), *read_field<std::uint64_t>(*row.count)});
        }
    }
    if (variations.empty()) {
        throw InputError(
            (m_rows.empty() ? tr("The problem has no parameter to vary.") : tr("Tick a parameter to vary."))
                .toStdString());
    }
    return grid_of_cases(problem, variations);
}

void SweepForm::show_count() {
    m_area->setEnabled(m_on_grid->isChecked());
    m_samples->setEnabled(m_sampled->isChecked());
    for (const Row& row : m_rows) {
        for (QLineEdit* field : {row.low, row.high, row.count}) {
            field->setEnabled(row.varied->isChecked());
        }
    }
    const auto& problem = m_document.draft().reading().problem;
    if (!problem) {
        m_count->setText(tr("The problem cannot be read. Mend it under Solve."));
        return;
    }
    try {
        const std::size_t count = cases(*problem).rows.size();
        const QString text = count == 1 ? tr("1 case") : tr("%1 cases").arg(count);
        m_count->setText(!m_from_file->isChecked() ? text
                                                   : tr("%1 in %2").arg(text, to_text(m_file.filename().string())));
    } catch (const InputError& mistake) {
        m_count->setText(mistake.what());
    }
}

} // namespace pinnate::gui
