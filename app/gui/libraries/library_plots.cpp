#include "libraries/library_plots.hpp"

#include "basics/text.hpp"
#include "libraries/library_shelf.hpp"
#include "panels/slice_controls.hpp"
#include "plots/canvas.hpp"
#include "plots/solution_plots.hpp"
#include "widgets/controls.hpp"

#include <pinnate/members.hpp>

#include <QBoxLayout>
#include <QComboBox>
#include <QLabel>
#include <QSlider>

namespace pinnate::gui {
namespace {

struct BasisFunction {
    std::shared_ptr<const Model> model; // null for an answer of the reduced basis, which is made as it is drawn
    int output = 0;
    std::size_t owner = 0; // among the anchors, the part's models or the answers
};

QString answers_source() {
    return BasisPanel::tr("reduced basis");
}

// The family's own member, and then those of the trials.
std::vector<double> answered_member(const Library& library, const Problem& family, std::size_t index) {
    return index == 0 ? family.parameter_values() : library.trials[index - 1].parameters;
}

std::shared_ptr<const Model> answer_for(const std::shared_ptr<const Library>& library, const Problem& family,
                                        std::span<const double> parameters) {
    const std::optional<Members> members = Members::open(family, library);
    if (!members) {
        throw InputError(BasisPanel::tr("The reduced basis does not suit the library's problem.").toStdString());
    }
    return std::make_shared<const Model>(members->model(parameters));
}

QStringList list_sources(const Library& library) {
    QStringList sources;
    if (!library.anchors.empty()) {
        sources << BasisPanel::tr("stored solutions");
    }
    if (!library.reduced.empty()) {
        sources << answers_source();
    }
    for (const auto& [name, part] : library.parts) {
        if (!part.models.empty()) {
            sources << to_text(name);
        }
    }
    return sources;
}

std::vector<BasisFunction> list_functions(const std::shared_ptr<const Library>& library, const Problem& family,
                                          const QString& source) {
    std::vector<BasisFunction> functions;
    if (source == answers_source()) {
        for (std::size_t index = 0; index <= library->trials.size(); ++index) {
            for (int output = 0; output < std::ssize(family.fields); ++output) {
                functions.push_back({nullptr, output, index});
            }
        }
        return functions;
    }
    const auto add = [&](const Model& model, std::size_t owner) {
        for (int output = 0; output < static_cast<int>(model.field_count()); ++output) {
            functions.push_back({{library, &model}, output, owner});
        }
    };
    const auto part = library->parts.find(source.toStdString());
    const bool anchors = part == library->parts.end();
    for (std::size_t index = 0; index < (anchors ? library->anchors.size() : part->second.models.size()); ++index) {
        add(anchors ? library->anchors[index].model : part->second.models[index], index);
    }
    return functions;
}

Curves error_curves(const Library& library, const Problem& family, const std::string& parameter) {
    const auto found = std::ranges::find(family.parameters, parameter, &Parameter::name);
    const bool by_number = found == family.parameters.end();
    Curves plot{
        .across = {by_number ? ErrorsPanel::tr("number") : format_name(parameter, unit_of(family, parameter).text),
                   {},
                   !by_number && found->logarithmic},
        .up = {.title = ErrorsPanel::tr("error"), .logarithmic = true}};
    std::vector<double> spanned;
    const auto add = [&](Curve& curve, std::size_t index, const std::vector<double>& values,
                         std::optional<double> error) {
        spanned.push_back(by_number ? index + 1.0 : values[found - family.parameters.begin()]);
        if (error) {
            curve.points.emplace_back(spanned.back(), *error);
        }
    };
    Curve anchors{{ErrorsPanel::tr("stored solutions"), series_hue(0), Stroke::Dots}};
    for (std::size_t index = 0; index < library.anchors.size(); ++index) {
        add(anchors, index, library.anchors[index].model.parameters, library.anchors[index].error);
    }
    plot.marks = spanned;
    Curve trials{{ErrorsPanel::tr("unseen tasks"), series_hue(5), Stroke::Rings}};
    for (std::size_t index = 0; index < library.trials.size(); ++index) {
        add(trials, index, library.trials[index].parameters, library.trials[index].error);
    }
    if (!by_number) {
        spanned.insert(spanned.end(), {found->range->low, found->range->high});
    }
    plot.across.fit_closely(spanned);
    plot.curves = {trials, anchors};
    plot.add_level({ErrorsPanel::tr("tolerance"), Hue::Muted, Stroke::Dotted}, library.tolerance);
    std::erase_if(plot.curves, [](const Curve& curve) { return curve.points.empty(); });
    plot.fit_up({2 * library.tolerance, library.tolerance / 2});
    return plot;
}

} // namespace

BasisPanel::BasisPanel(const Document& document, const LibraryShelf& shelf)
    : PlotPanel(document, "basis", tr("Basis function")), m_shelf(shelf),
      m_source(make_combo("basis_source", tr("Learned by"))), m_function(new QSlider(Qt::Horizontal)),
      m_slice(new SliceControls(this, "basis_")) {
    m_source->setSizeAdjustPolicy(QComboBox::AdjustToContents);
    m_function->setObjectName("basis_function");
    m_function->setAccessibleName(tr("Which function"));
    m_function->setPageStep(1);
    auto* header = new QHBoxLayout;
    header->addWidget(make_heading(tr("Basis functions")));
    header->addWidget(m_source);
    header->addWidget(m_function, 1);
    header->addWidget(m_slice->boxes());
    QVBoxLayout* column = make_column(this);
    column->setSpacing(4);
    column->addLayout(header);
    column->addWidget(&canvas(), 1);
    column->addWidget(m_slice->sliders());

    connect(m_function, &QSlider::valueChanged, this, &BasisPanel::redraw_moving);
    connect(m_slice, &SliceControls::moved, this, &BasisPanel::redraw_moving);
    connect(&canvas(), &Canvas::zoomed, this, &BasisPanel::redraw_moving);
    connect(m_source, &QComboBox::activated, this, &BasisPanel::redraw);
    connect(m_slice, &SliceControls::axes_changed, this, &BasisPanel::redraw);
    connect(&shelf, &LibraryShelf::view_changed, this, &BasisPanel::redraw);
    connect(&m_drawing, &Background::failed, this, &BasisPanel::explain_failure);
    connect(&document, &Document::progressed, this, [this] {
        if (m_shelf.is_building()) {
            pacer().request_soon();
        }
    });
}

void BasisPanel::show_anchor(int index) {
    m_source->setCurrentIndex(0);
    draw();
    m_function->setValue(index * static_cast<int>(m_shelf.in_view().family->fields.size()));
}

void BasisPanel::draw() {
    const auto [library, family] = m_shelf.in_view();
    const bool training = m_shelf.is_building() && document().work()->latest;
    offer_items(*m_source, library ? list_sources(*library) : QStringList());
    std::vector<BasisFunction> functions;
    if (library) {
        functions = training ? std::vector<BasisFunction>{{document().work()->latest->model}}
                             : list_functions(library, *family, m_source->currentText());
    }
    m_function->setEnabled(functions.size() > 1);
    m_slice->offer(functions.empty() ? nullptr : family);
    if (functions.empty()) {
        m_drawing.cancel();
        canvas().show_words(library && !m_shelf.is_building() ? tr("This library holds no functions to draw.")
                                                              : QString());
        return;
    }
    m_function->setMaximum(static_cast<int>(functions.size()) - 1);
    const auto& [model, output, owner] = functions[m_function->value()];
    const bool solves = training || !library->parts.contains(m_source->currentText().toStdString());
    const QString which = training ? tr("In training")
                          : !model ? tr("Answer %1 of %2, unchecked").arg(owner + 1).arg(library->trials.size() + 1)
                          : solves ? tr("Solution %1 of %2").arg(owner + 1).arg(library->anchors.size())
                                   : tr("Function %1 of %2").arg(m_function->value() + 1).arg(functions.size());
    const std::vector<double> member = model ? model->parameters : answered_member(*library, *family, owner);
    const SolutionView view{
        .plottables = {solves ? find_plottable(*family, family->fields[output].name)
                              : Plottable{tr("value").toStdString(), field({.field = output})}},
        .contours = true,
        .zoom = canvas().zoom(),
        .rough = take_moved() || training,
        .captions = {{which, Hue::Ink, Stroke::Caption},
                     {solves ? describe_member(*family, member) : QString(), Hue::Muted, Stroke::Caption}}};
    if (view.rough && !training) {
        pacer().request_at_rest();
    }
    m_drawing.start([this, view, member, source = library, stored = Scene{family, model},
                     slice = m_slice->slice()](const std::stop_token& /*stop*/) {
        const Scene scene{stored.problem, stored.model ? stored.model : answer_for(source, *stored.problem, member)};
        return [this, figure = Figure{"basis", solution_figure(Sampler(scene, slice), view).plot}] {
            canvas().show_figure(figure);
            pacer().note_drawn();
        };
    });
}

ErrorsPanel::ErrorsPanel(const Document& document, const LibraryShelf& shelf)
    : PlotPanel(document, "library_errors", tr("Library's errors")), m_shelf(shelf),
      m_parameter(make_combo("errors_along", tr("Parameter"))) {
    m_parameter->setSizeAdjustPolicy(QComboBox::AdjustToContents);
    QVBoxLayout* column = make_column(this);
    column->setSpacing(4);
    column->addLayout(make_header(tr("Checked errors"), {m_parameter}));
    column->addWidget(&canvas(), 1);
    connect(m_parameter, &QComboBox::activated, this, &ErrorsPanel::redraw);
    connect(&shelf, &LibraryShelf::view_changed, this, &ErrorsPanel::redraw);
}

void ErrorsPanel::draw() {
    const auto [library, family] = m_shelf.in_view();
    QStringList names;
    for (const Parameter& each : family ? family->parameters : std::vector<Parameter>()) {
        if (has_slider(each)) {
            names << to_text(each.name);
        }
    }
    offer_items(*m_parameter, names);
    if (!library || (library->anchors.empty() && library->trials.empty())) {
        canvas().show_words(library ? tr("The errors of stored solutions, and on unseen tasks, show here.")
                                    : QString());
        return;
    }
    canvas().show_figure({"library-errors", error_curves(*library, *family, m_parameter->currentText().toStdString())});
}

} // namespace pinnate::gui
