#include "design/design_form.hpp"

#include "basics/layout.hpp"
#include "basics/text.hpp"
#include "document/document.hpp"
#include "widgets/controls.hpp"

#include <QBoxLayout>
#include <QCheckBox>
#include <QComboBox>
#include <QLabel>
#include <QLineEdit>
#include <QScrollArea>
#include <QTabBar>

namespace pinnate::gui {
namespace {

// Of limits and parameters together, so that the form fits a small screen.
constexpr int most_lines_in_view = 10;
constexpr int fewest_parameters_in_view = 3;

std::string typed_in(const QLineEdit& field) {
    return field.text().trimmed().toStdString();
}

QString describe_names(const Problem& problem) {
    QStringList names;
    for (const Quantity& quantity : problem.quantities) {
        names << to_text(quantity.name);
    }
    return names.isEmpty()
               ? DesignForm::tr("Add [quantities] to the problem, so that formulas can hold its results.")
               : DesignForm::tr("Formulas may hold parameters, and the quantities: %1.").arg(names.join(", "));
}

} // namespace

DesignForm::DesignForm(const Document& document)
    : m_document(document), m_kind(new QTabBar), m_objectives_sheet(make_objectives()),
      m_limits_column(new QVBoxLayout), m_area(make_scroll_area()),
      m_samples(make_entry("design_samples", tr("The number of samples"), tr("automatic"))), m_note(make_hint()) {
    m_kind->setObjectName("design_kind");
    m_kind->setAccessibleName(tr("Kind of study"));
    m_kind->setDrawBase(false);
    m_kind->addTab(tr("Optimise"));
    m_kind->addTab(tr("Sensitivity"));
    m_note->setObjectName("design_note");
    m_limits_column->setSpacing(3);
    auto* samples = new QHBoxLayout;
    samples->addWidget(make_label(tr("Samples")));
    samples->addWidget(m_samples, 1);
    QVBoxLayout* column = make_column(this);
    column->setSpacing(4);
    column->addWidget(m_kind);
    column->addWidget(m_objectives_sheet);
    column->addWidget(make_heading(tr("Limits")));
    column->addLayout(m_limits_column);
    column->addWidget(make_heading(tr("Vary")));
    column->addWidget(m_area);
    column->addLayout(samples);
    column->addWidget(m_note);
    offer_limits(1);
    connect(m_kind, &QTabBar::currentChanged, this, &DesignForm::show_state);
    connect(&m_reading, &Background::failed, m_note, &QLabel::setText);
    connect(&document.draft(), &Draft::read, this, [this] {
        if (isVisible()) {
            follow_problem();
        }
    });
    connect(&document, &Document::replaced, this, &DesignForm::clear);
}

QLineEdit* DesignForm::make_entry(const QString& name, const QString& label, const QString& placeholder) {
    QLineEdit* field = make_field(qPrintable(name), label, {}, placeholder);
    connect(field, &QLineEdit::textEdited, this, &DesignForm::show_state);
    connect(field, &QLineEdit::returnPressed, this, &DesignForm::submitted);
    return field;
}

QWidget* DesignForm::make_objectives() {
    auto* sheet = new QWidget;
    auto* grid = new QGridLayout(sheet);
    grid->setContentsMargins(0, 2, 0, 0);
    grid->setVerticalSpacing(3);
    grid->setColumnStretch(1, 1);
    for (const int line : {0, 1}) {
        const QString number = QString::number(line + 1);
        const ObjectiveRow row{make_combo(qPrintable("design_sense_" + number), tr("Aim of objective %1").arg(number)),
                               make_entry("design_objective_" + number, tr("Objective %1").arg(number),
                                          line == 0 ? tr("a formula") : tr("another, for a front"))};
        row.sense->addItems({tr("Minimise"), tr("Maximise")});
        row.sense->setSizeAdjustPolicy(QComboBox::AdjustToContents);
        grid->addWidget(row.sense, line, 0);
        grid->addWidget(row.formula, line, 1);
        m_objectives.push_back(row);
    }
    return sheet;
}

void DesignForm::offer_limits(std::size_t count) {
    while (m_limits.size() < count) {
        const QString number = QString::number(m_limits.size() + 1);
        QLineEdit* field = make_entry("design_limit_" + number, tr("Limit %1").arg(number),
                                      m_limits.empty() ? tr("formula <= value") : tr("another limit"));
        m_limits_column->addWidget(m_limits.emplace_back(field));
        order_tabs(*m_kind, *this);
    }
    for (; m_limits.size() > count; m_limits.pop_back()) {
        delete m_limits.back();
    }
}

void DesignForm::clear() {
    for (const auto& [sense, formula] : m_objectives) {
        sense->setCurrentIndex(0);
        formula->clear();
    }
    offer_limits(1);
    m_limits.front()->clear();
    m_samples->clear();
    m_offered.reset();
    if (isVisible()) {
        follow_problem();
    }
}

void DesignForm::showEvent(QShowEvent* /*event*/) {
    follow_problem();
}

void DesignForm::follow_problem() {
    if (const auto& problem = m_document.draft().reading().problem) {
        std::vector<Parameter> parameters = problem->parameters;
        std::erase_if(parameters, &Parameter::unknown);
        std::ranges::stable_partition(parameters, has_slider);
        const UnitNames units = unit_names(*problem);
        QStringList offered;
        for (const Parameter& each : parameters) {
            offered << to_text(each.name + default_scatter(each) + unit_in(units, each.name));
        }
        if (std::exchange(m_offered, offered) != offered) {
            make_rows(parameters, units);
        }
    }
    show_state();
}

void DesignForm::make_rows(const std::vector<Parameter>& parameters, const UnitNames& units) {
    auto* sheet = new QWidget;
    auto* grid = new QGridLayout(sheet);
    grid->setContentsMargins(0, 0, 2, 0);
    grid->setVerticalSpacing(2);
    grid->setColumnStretch(1, 1);
    m_rows.clear();
    for (const Parameter& each : parameters) {
        const QString name = to_text(each.name);
        const QString range = each.range ? tr("%1 to %2")
                                               .arg(format_number(each.range->low),
                                                    format_value(each.range->high, unit_in(units, each.name)))
                                         : QString();
        const ParameterRow row{
            each.name,
            each.range.has_value(),
            make_check(qPrintable("design_over_" + name), name, {}),
            make_hint(range),
            make_check(qPrintable("design_vary_" + name), format_name(each.name, unit_in(units, each.name)), {}),
            make_entry("design_scatter_" + name, tr("The scatter of %1").arg(name), {})};
        row.searched->setChecked(has_slider(each));
        row.range->setWordWrap(false);
        row.scattered->setChecked(row.has_range);
        row.scatter->setText(to_text(default_scatter(each)));
        row.scatter->setCursorPosition(0);
        row.scatter->setToolTip(tr("normal(mean, std), uniform(low, high) or loguniform(low, high)"));
        const int line = 2 * static_cast<int>(m_rows.size());
        grid->addWidget(row.searched, line, 0);
        grid->addWidget(row.range, line, 1);
        grid->addWidget(row.scattered, line + 1, 0);
        grid->addWidget(row.scatter, line + 1, 1);
        for (const QCheckBox* box : {row.searched, row.scattered}) {
            connect(box, &QCheckBox::clicked, this, &DesignForm::show_state);
        }
        m_rows.push_back(row);
    }
    m_area->setWidget(sheet);
    order_tabs(*m_kind, *this);
}

bool DesignForm::is_for_sensitivity() const {
    return m_kind->currentIndex() == 1;
}

DesignKind DesignForm::kind() const {
    const bool has_two =
        std::ranges::none_of(m_objectives, [](const auto& row) { return typed_in(*row.formula).empty(); });
    return is_for_sensitivity() ? DesignKind::Sensitivity : has_two ? DesignKind::Front : DesignKind::Optimum;
}

DesignRequest DesignForm::request() const {
    DesignRequest asked{.samples = read_field<std::uint64_t>(*m_samples)};
    for (const auto& [sense, formula] : m_objectives) {
        if (!is_for_sensitivity() && !typed_in(*formula).empty()) {
            asked.objectives.push_back({typed_in(*formula), sense->currentIndex() == 1});
        }
    }
    for (const QLineEdit* limit : m_limits) {
        if (!typed_in(*limit).empty()) {
            asked.limits.push_back(typed_in(*limit));
        }
    }
    for (const ParameterRow& row : m_rows) {
        if (is_for_sensitivity() && row.scattered->isChecked()) {
            asked.scatter.push_back(row.name + '=' + typed_in(*row.scatter));
        } else if (!is_for_sensitivity() && row.searched->isChecked()) {
            asked.over.push_back(row.name);
        }
    }
    if (asked.over.empty() && asked.scatter.empty()) {
        const bool can_tick =
            std::ranges::any_of(m_rows, [&](const auto& row) { return row.has_range || is_for_sensitivity(); });
        throw InputError(
            (can_tick ? tr("Tick a parameter to vary.") : tr("No parameter has a range. Give one a range under Solve."))
                .toStdString());
    }
    if (!is_for_sensitivity() && asked.objectives.empty()) {
        throw InputError(tr("Type a formula to minimise or maximise.").toStdString());
    }
    return asked;
}

void DesignForm::show_request(const DesignStudy& study) {
    const DesignRequest& asked = study.request;
    const bool scatters = study.kind == DesignKind::Sensitivity;
    follow_problem();
    for (std::size_t index = 0; index < m_objectives.size() && !scatters; ++index) {
        const DesignObjective objective = index < asked.objectives.size() ? asked.objectives[index] : DesignObjective();
        m_objectives[index].sense->setCurrentIndex(objective.maximise ? 1 : 0);
        m_objectives[index].formula->setText(to_text(objective.formula));
    }
    offer_limits(asked.limits.size() + 1);
    for (std::size_t index = 0; index < m_limits.size(); ++index) {
        m_limits[index]->setText(index < asked.limits.size() ? to_text(asked.limits[index]) : QString());
    }
    const std::span varied(study.names.begin(), study.parameter_count);
    for (const ParameterRow& row : m_rows) {
        const std::size_t column = std::ranges::find(varied, row.name) - varied.begin();
        (scatters ? row.scattered : row.searched)->setChecked(column < varied.size());
        if (scatters && column < std::min(varied.size(), asked.scatter.size())) {
            row.scatter->setText(to_text(asked.scatter[column]).section('=', 1).trimmed());
        }
    }
    m_samples->setText(asked.samples ? QString::number(*asked.samples) : QString());
    m_kind->setCurrentIndex(scatters ? 1 : 0);
    show_state();
}

void DesignForm::show_state() {
    const bool scatters = is_for_sensitivity();
    m_objectives_sheet->setVisible(!scatters);
    offer_limits(m_limits.size() + (typed_in(*m_limits.back()).empty() ? 0 : 1));
    int lines = 0;
    for (const ParameterRow& row : m_rows) {
        row.searched->setVisible(!scatters && row.has_range);
        row.range->setVisible(!scatters && row.has_range);
        row.scattered->setVisible(scatters);
        row.scatter->setVisible(scatters);
        row.scatter->setEnabled(row.scattered->isChecked());
        lines += scatters || row.has_range ? 1 : 0;
    }
    const int room = std::max(most_lines_in_view - static_cast<int>(m_limits.size()), fewest_parameters_in_view);
    m_area->setFixedHeight(lines == 0 ? 0 : m_area->widget()->sizeHint().height() * std::min(lines, room) / lines);
    look_for_mistakes();
    emit kind_changed();
}

void DesignForm::look_for_mistakes() {
    const auto& problem = m_document.draft().reading().problem;
    m_reading.cancel();
    if (!problem) {
        m_note->setText(tr("The problem cannot be read. Mend it under Solve."));
        return;
    }
    try {
        m_reading.start([this, problem, asked = request(), sought = kind()](const std::stop_token& /*stop*/) {
            start_design_study(sought, *problem, asked, {});
            return [this, problem] { m_note->setText(describe_names(*problem)); };
        });
    } catch (const InputError& mistake) {
        m_note->setText(mistake.what() + (' ' + describe_names(*problem)));
    }
}

} // namespace pinnate::gui
