#include "panels/slice_controls.hpp"

#include "expression/tape.hpp"
#include "text.hpp"

#include <QBoxLayout>
#include <QComboBox>
#include <QLabel>
#include <QScrollArea>
#include <QSlider>

#include <numeric>

namespace pinnate::gui {
namespace {

constexpr int slider_steps = 200;
constexpr int most_sliders_in_view = 3;

void offer_items(QComboBox& combo, const QStringList& items) {
    if (combo.property("items") != items) {
        combo.setProperty("items", items);
        combo.clear();
        combo.addItems(items);
    }
    combo.setVisible(items.size() > 1);
}

QStringList name_experiments(const Problem& problem) {
    QStringList names;
    for (const auto& experiment : problem.experiments) {
        QStringList values;
        for (const auto& [index, value] : experiment) {
            values << to_text(problem.parameters[index].name) + " = " + format_number(value);
        }
        names << values.join(", ");
    }
    return names;
}

// Time runs across a plot of one space dimension, and is left to a slider where there are more.
std::pair<int, int> default_axes(const Problem& problem) {
    const int time = problem.time.value_or(-1);
    if (problem.coordinates.size() == 2) {
        return time == 1 ? std::pair(1, 0) : std::pair(0, 1);
    }
    return {time == 0 ? 1 : 0, time == 0 || time == 1 ? 2 : 1};
}

} // namespace

SliceControls::SliceControls(QObject* parent)
    : QObject(parent), m_boxes(new QWidget), m_field(make_combo("field", tr("Field"))),
      m_experiment(make_combo("experiment", tr("Experiment"))), m_across(make_combo("across", tr("Horizontal axis"))),
      m_up(make_combo("up", tr("Vertical axis"))), m_slider_area(new QScrollArea) {
    auto* row = new QHBoxLayout(m_boxes);
    row->setContentsMargins({});
    for (QComboBox* combo : {m_field, m_experiment, m_across, m_up}) {
        combo->setSizeAdjustPolicy(QComboBox::AdjustToContents);
        combo->setMinimumContentsLength(2);
        combo->setToolTip(combo->accessibleName());
        row->addWidget(combo);
        combo->hide();
    }
    m_slider_area->setWidgetResizable(true);
    m_slider_area->setFrameShape(QFrame::NoFrame);
    m_slider_area->setBackgroundRole(QPalette::Base);
    m_slider_area->setFocusPolicy(Qt::NoFocus);
    m_slider_area->hide();
    connect(m_field, &QComboBox::activated, this, &SliceControls::changed);
    connect(m_experiment, &QComboBox::activated, this, &SliceControls::changed);
    connect(m_across, &QComboBox::activated, this, [this] { keep_axes_apart(*m_across, *m_up); });
    connect(m_up, &QComboBox::activated, this, [this] { keep_axes_apart(*m_up, *m_across); });
}

QWidget* SliceControls::sliders() const {
    return m_slider_area;
}

void SliceControls::offer(const std::shared_ptr<const Problem>& problem) {
    if (std::exchange(m_problem, problem) == problem) {
        return;
    }
    m_boxes->setVisible(problem != nullptr);
    if (!problem) {
        m_slider_area->hide();
        return;
    }
    QStringList names;
    for (const Plottable& plottable : list_plottables(*problem)) {
        names << to_text(plottable.name);
    }
    if (problem->coordinates.size() == 1 && names.size() > 1) {
        names.prepend(tr("All fields"));
    }
    offer_items(*m_field, names);
    offer_items(*m_experiment, name_experiments(*problem));
    offer_axes();
    show_sliders();
}

void SliceControls::offer_axes() {
    QStringList names;
    for (const Coordinate& each : m_problem->coordinates) {
        names << to_text(each.name);
    }
    if (std::exchange(m_coordinates, names) == names) {
        return;
    }
    const auto [across, up] = names.size() == 1 ? std::pair(0, 0) : default_axes(*m_problem);
    for (const auto& [combo, pattern, index] : {std::tuple(m_across, "→ %1", across), std::tuple(m_up, "↑ %1", up)}) {
        combo->clear();
        for (const QString& name : names) {
            combo->addItem(QString(pattern).arg(name));
        }
        combo->setCurrentIndex(index);
        combo->setVisible(names.size() > 2);
    }

    auto* sheet = new QWidget;
    QVBoxLayout* column = make_column(sheet);
    column->setSpacing(2);
    m_sliders.clear();
    for (const QString& name : names) {
        const SliderRow made =
            m_sliders.emplace_back(SliderRow{new QWidget, new QSlider(Qt::Horizontal), make_label()});
        made.slider->setObjectName("slice_" + name);
        made.slider->setAccessibleName(name);
        made.slider->setRange(0, slider_steps);
        made.slider->setValue(slider_steps / 2);
        made.label->setMinimumWidth(made.label->fontMetrics().horizontalAdvance(name + " = -0.00000"));
        auto* row = new QHBoxLayout(made.row);
        row->setContentsMargins(0, 0, 4, 0);
        row->addWidget(made.label);
        row->addWidget(made.slider, 1);
        column->addWidget(made.row);
        connect(made.slider, &QSlider::valueChanged, this, [this] {
            show_sliders();
            emit changed();
        });
    }
    m_slider_area->setWidget(sheet);
}

void SliceControls::keep_axes_apart(const QComboBox& chosen, QComboBox& other) {
    if (other.currentIndex() == chosen.currentIndex()) {
        other.setCurrentIndex(chosen.currentIndex() == 0 ? 1 : 0);
    }
    show_sliders();
    emit changed();
}

void SliceControls::show_sliders() {
    const Slice now = slice();
    const std::vector<double> parameters = m_problem->parameter_values();
    for (std::size_t index = 0; index < m_sliders.size(); ++index) {
        const Coordinate& each = m_problem->coordinates[index];
        const double value =
            std::lerp(value_of(each.low, parameters), value_of(each.high, parameters), now.fractions[index]);
        m_sliders[index].label->setText(to_text(each.name) + " = " + format_number(value));
        m_sliders[index].row->setVisible(index != now.across && index != now.up);
    }
    const int rows = std::clamp(static_cast<int>(m_sliders.size()) - 2, 0, most_sliders_in_view);
    m_slider_area->setFixedHeight(rows * (m_sliders.front().row->sizeHint().height() + 2));
    m_slider_area->setVisible(rows > 0);
}

Slice SliceControls::slice() const {
    Slice slice{.experiment = std::max(m_experiment->currentIndex(), 0),
                .across = static_cast<std::size_t>(m_across->currentIndex()),
                .up = static_cast<std::size_t>(m_up->currentIndex())};
    const bool all_on_offer = m_sliders.size() == 1 && m_field->count() > 1;
    if (all_on_offer && m_field->currentIndex() == 0) {
        slice.plottables.resize(m_field->count() - 1);
        std::iota(slice.plottables.begin(), slice.plottables.end(), 0);
    } else {
        slice.plottables.push_back(m_field->currentIndex() - (all_on_offer ? 1 : 0));
    }
    for (const SliderRow& row : m_sliders) {
        slice.fractions.push_back(row.slider->value() / static_cast<double>(slider_steps));
    }
    return slice;
}

} // namespace pinnate::gui
