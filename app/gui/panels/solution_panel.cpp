#include "panels/solution_panel.hpp"

#include "basics/text.hpp"
#include "explore/exploration.hpp"
#include "panels/overlaid_runs.hpp"
#include "panels/slice_controls.hpp"
#include "panels/view_controls.hpp"
#include "plots/canvas.hpp"

#include <QBoxLayout>

namespace pinnate::gui {

struct SolutionPanel::Subject {
    Scene scene;                 // a prediction has only its problem here
    std::function<Scene()> make; // and is made by this
    RunPointer run;
    std::vector<LegendEntry> captions;
    bool training = false; // so that the cores have better to do than a fine picture
};

struct SolutionPanel::Picture {
    Sampler sampler;
    SolutionView view;
    Figure figure;
    std::optional<Figure> cut;
};

SolutionPanel::SolutionPanel(const Document& document, const Exploration& exploration, const OverlaidRuns& overlaid)
    : PlotPanel(document, "solution", tr("Solution")), m_exploration(exploration), m_overlaid(overlaid),
      m_view(new ViewControls(this)), m_slice(new SliceControls(this, {})), m_cut(new Canvas("cut", tr("Cut line"))) {
    auto* footer = new QHBoxLayout;
    footer->addWidget(m_view->layers());
    footer->addStretch();
    footer->addWidget(m_slice->boxes());
    QVBoxLayout* column = make_column(this);
    column->setSpacing(4);
    column->addWidget(m_view->header());
    column->addWidget(&canvas(), 1);
    column->addWidget(m_slice->sliders());
    column->addLayout(footer);

    canvas().let_owner_probe();
    connect(m_view, &ViewControls::changed, this, &SolutionPanel::redraw);
    connect(m_view, &ViewControls::cut_begun, this, &SolutionPanel::cut_begun);
    connect(m_slice, &SliceControls::moved, this, &SolutionPanel::redraw_moving);
    connect(m_slice, &SliceControls::axes_changed, this, [this] {
        canvas().set_zoom({});
        redraw();
    });
    connect(&canvas(), &Canvas::zoomed, this, &SolutionPanel::redraw_moving);
    connect(&canvas(), &Canvas::hovered, this, &SolutionPanel::probe);
    connect(&canvas(), &Canvas::cut_drawn, this, [this](const QLineF& fractions) {
        m_view->set_cut(fractions);
        redraw_moving();
    });
    connect(&exploration, &Exploration::changed, this,
            [this] { m_exploration.prediction() ? redraw_moving() : redraw(); });
    connect(&overlaid, &OverlaidRuns::changed, this, &SolutionPanel::redraw);
    connect(&document, &Document::overlays_changed, this, &SolutionPanel::redraw);
    connect(&document.draft(), &Draft::read, this, &SolutionPanel::redraw);
    connect(&document, &Document::replaced, this, [this] {
        m_view->show_solution();
        show_words({});
    });
    connect(&m_drawing, &Background::failed, this, &SolutionPanel::explain_failure);
    connect(&m_checking, &Background::failed, this, &SolutionPanel::explain_failure);
    follow_runs();
}

std::optional<SolutionPanel::Subject> SolutionPanel::subject() const {
    if (const auto prediction = m_exploration.prediction()) {
        Subject subject{.scene = {prediction->problem},
                        .make = prediction->make,
                        .captions = {{tr("Preview, unchecked"), Hue::Warning, Stroke::Badge}},
                        .training = document().work() && !document().work()->paused};
        subject.captions.push_back({prediction->member, Hue::Ink, Stroke::Caption});
        return subject;
    }
    if (const auto& work = document().work(); work && work->latest) {
        const Progress& latest = *work->latest;
        Subject subject{.scene = {work->problem, latest.model, latest.reference, latest.points},
                        .training = !work->paused};
        subject.captions.push_back(
            {describe_member(*work->problem, latest.model->parameters), Hue::Ink, Stroke::Caption});
        return subject;
    }
    const RunPointer& selected = document().selected();
    return selected && selected->problem ? std::optional(subject_of(selected)) : std::nullopt;
}

SolutionPanel::Subject SolutionPanel::subject_of(const RunPointer& recorded) const {
    const Run& run = recorded->run;
    Subject subject{.scene = {recorded->problem, run.model, run.model == m_reference_for ? m_reference : run.reference,
                              recorded->points},
                    .run = recorded};
    if (document().is_of_earlier_version(run)) {
        subject.captions.push_back(
            {document().has_other_values(run) ? tr("Other values") : tr("Earlier version"), Hue::Muted, Stroke::Badge});
    }
    subject.captions.push_back({describe_member(*recorded->problem, run.model->parameters), Hue::Ink, Stroke::Caption});
    return subject;
}

void SolutionPanel::draw() {
    const std::optional<Subject> shown = subject();
    const auto& work = document().work();
    if (work && !work->latest && canvas().figure() && !(shown && shown->make)) {
        return; // the last picture stays until training has something to show
    }
    m_view->offer(shown ? shown->scene.problem : nullptr);
    m_slice->offer(shown ? shown->scene.problem : nullptr);
    if (!shown) {
        show_words(work                    ? tr("Setting up…")
                   : document().selected() ? tr("This run's problem can no longer be read, so it cannot be drawn.")
                                           : tr("Press Run, and watch the solution take shape here."));
        return;
    }
    const Slice slice = m_slice->slice();
    m_view->suit(slice, shown->scene);
    try {
        const SolutionView view = view_of(*shown, slice);
        if ((view.aspect == Aspect::Reference || view.aspect == Aspect::Error) && !shown->scene.reference) {
            show_words(seek_reference(*shown));
        } else {
            start_picture(*shown, slice, view);
        }
    } catch (const InputError& mistake) {
        show_words(to_text(mistake.reason()));
    }
}

SolutionView SolutionPanel::view_of(const Subject& subject, const Slice& slice) {
    SolutionView view = m_view->view();
    view.captions = subject.captions;
    view.zoom = canvas().zoom();
    const bool new_model = std::exchange(m_last_model, subject.scene.model) != subject.scene.model;
    view.rough = take_moved() || subject.training || (new_model && slice.up);
    // A prediction has no reference, and a blank would leave the slider with nothing to show.
    if (subject.make && view.aspect != Aspect::Residual) {
        view.aspect = Aspect::Solution;
    }
    view.measurements = document().overlay(*subject.scene.problem);
    if (view.aspect == Aspect::Solution) {
        for (const auto& [key, recorded] : m_overlaid.beside(subject.run)) {
            view.overlaid.push_back({key, {recorded->problem, recorded->run.model}});
        }
    }
    return view;
}

void SolutionPanel::start_picture(const Subject& subject, const Slice& slice, const SolutionView& view) {
    m_drawing.start([=, this](const std::stop_token& newer) {
        // Rough pictures are always finished, or a steady drag would never see one.
        const std::stop_token stop = view.rough ? std::stop_token() : newer;
        const Sampler sampler(subject.make ? subject.make() : subject.scene, slice, stop);
        const auto picture = std::make_shared<const Picture>(
            Picture{sampler, view, solution_figure(sampler, view),
                    view.cut ? std::optional(cut_figure(sampler, view)) : std::nullopt});
        return [this, picture, stop, refine = view.rough && !subject.training] {
            if (!stop.stop_requested()) {
                show_picture(picture);
            }
            if (refine && !m_drawing.busy()) {
                pacer().request_at_rest();
            }
        };
    });
}

void SolutionPanel::show_picture(const std::shared_ptr<const Picture>& picture) {
    m_shown = picture;
    canvas().show_figure(picture->figure);
    if (picture->cut) {
        m_cut->show_figure(*picture->cut);
    } else {
        m_cut->show_words(tr("Tick Cut line under a heat map, or hold Shift and drag across it."));
    }
    pacer().note_drawn();
}

void SolutionPanel::show_words(const QString& words) {
    m_drawing.cancel();
    m_probing.cancel();
    m_shown.reset();
    canvas().show_words(words);
    m_cut->show_words(tr("The values along a line across the solution."));
}

QString SolutionPanel::seek_reference(const Subject& subject) {
    const RunPointer& recorded = subject.run;
    if (!subject.scene.problem->observations.empty()) {
        return tr("A fit has no reference. It is judged against its observations, which are drawn on the solution.");
    }
    if (!recorded) {
        return tr("The check finds its reference once training comes near the tolerance.");
    }
    if (had_reference(recorded->run, *recorded->problem) &&
        std::exchange(m_reference_for, recorded->run.model) != recorded->run.model) {
        m_reference.reset();
        m_checking.cancel();
        m_checking.start([this, recorded](const std::stop_token& stop) {
            return [this, found = find_reference(*recorded, stop)] {
                m_reference = found;
                redraw();
            };
        });
    }
    return had_reference(recorded->run, *recorded->problem) && m_checking.busy()
               ? tr("Solving for the reference again, which projects do not store…")
               : tr("There is no reference to draw. %1").arg(to_text(recorded->run.assessment.reason));
}

void SolutionPanel::probe() {
    m_probing.start([this, shown = m_shown, place = *canvas().hovered_place()](const std::stop_token& /*stop*/) {
        return [this, text = gui::probe(shown->sampler, shown->view, place)] { canvas().show_probe(text); };
    });
}

} // namespace pinnate::gui
