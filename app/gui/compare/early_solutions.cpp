#include "compare/early_solutions.hpp"

#include "basics/text.hpp"
#include "compare/looks.hpp"
#include "document/recorded_run.hpp"
#include "plots/sampler.hpp"

#include <QCoreApplication>

#include <algorithm>
#include <cmath>

namespace pinnate::gui {
namespace {

struct EarlySolutions {
    Q_DECLARE_TR_FUNCTIONS(EarlySolutions)
};

constexpr int cells_across = 180;
constexpr int samples_along_a_line = 600;
constexpr double least_error_shown = 1e-8;

// One model's field at the places of a chart.
struct Sampled {
    LegendEntry key;
    QString remark;
    std::vector<double> values;
};

QString describe_snapshot(const EarlySolution& snapshot, int epochs_given) {
    QStringList parts;
    if (!std::isnan(snapshot.error)) {
        parts << EarlySolutions::tr("error %1").arg(format_error(snapshot.error));
    }
    if (snapshot.epochs != epochs_given) {
        parts << EarlySolutions::tr("ended at %1").arg(snapshot.epochs);
    }
    return parts.join(", ");
}

// As shares of the reference's largest value, so that one scale serves any units.
void turn_into_errors(std::vector<Sampled>& solutions, const std::vector<double>& reference) {
    Axis span;
    span.fit(reference);
    const double largest = std::max(-span.range.low, span.range.high);
    for (Sampled& each : solutions) {
        for (std::size_t index = 0; index < each.values.size(); ++index) {
            each.values[index] = std::max(std::abs(each.values[index] - reference[index]) / largest, least_error_shown);
        }
    }
}

HeatMaps side_by_side(HeatMap map, std::vector<Sampled> solutions, bool errors, bool first_sets_scale) {
    std::vector<double> spanned;
    for (Sampled& each : solutions) {
        if (errors) {
            std::ranges::transform(each.values, each.values.begin(),
                                   [](double error) { return std::min(std::log10(error), 0.0); });
        }
        if (spanned.empty() || !first_sets_scale) {
            spanned.insert(spanned.end(), each.values.begin(), each.values.end());
        }
    }
    map.title = errors ? EarlySolutions::tr("log10 of %1").arg(map.title) : map.title;
    map.colours = ColourScale(spanned);
    HeatMaps all;
    for (Sampled& each : solutions) {
        each.key.stroke = each.key.pattern == Pattern::None ? Stroke::Caption : Stroke::Dots;
        map.captions = {each.key, {each.remark, Hue::Muted, Stroke::Caption}};
        map.cells.values = std::move(each.values);
        map.image = map.cells.coloured(map.colours);
        all.maps.push_back(map);
    }
    return all;
}

Curves overlaid(const HeatMap& map, const std::vector<Sampled>& solutions, const std::vector<QPointF>& places,
                bool errors) {
    Curves plot{.across = map.across, .up = {.title = map.title, .logarithmic = errors}};
    for (const auto& [key, remark, values] : solutions) {
        Curve& curve = plot.curves.emplace_back(Curve{key});
        curve.key.name += remark.isEmpty() ? remark : " (" + remark + ')';
        std::ranges::transform(places, values, std::back_inserter(curve.points),
                               [](QPointF place, double value) { return QPointF(place.x(), value); });
    }
    plot.fit_up();
    return plot;
}

// For a line too, of which only the first axis counts.
HeatMap blank_map(const Sampler& sampler) {
    const Slice& slice = sampler.slice();
    HeatMap map{.across = sampler.axis(slice.across),
                .up = slice.up ? sampler.axis(*slice.up) : Axis(),
                .to_scale = sampler.is_to_scale()};
    map.cells = {map.across.range, map.up.range,
                 slice.up ? QSize(cells_across, cells_across) : QSize(samples_along_a_line, 1)};
    return map;
}

std::vector<LegendEntry> captions_of(const Study& study, const Sampler& sampler, const EarlyView& view) {
    QStringList parts{EarlySolutions::tr("After %1 epochs").arg(study.plan.snapshot_epochs),
                      describe_member(sampler.problem(), sampler.scene().model->parameters),
                      sampler.describe_position()};
    parts.removeAll(QString());
    std::vector<LegendEntry> captions{{parts.join(", ") + '.', Hue::Muted, Stroke::Caption}};
    for (const EarlySolution& snapshot : study.snapshots) {
        if (!snapshot.model && !view.hidden.contains(snapshot.contender)) {
            captions.push_back(
                {EarlySolutions::tr("%1 failed.").arg(to_text(snapshot.contender)), Hue::Bad, Stroke::Caption});
        }
    }
    return captions;
}

} // namespace

ShownTask find_shown_task(const Study& study, const std::stop_token& stop) {
    const auto problem = std::make_shared<const Problem>(task_problem(study, 0));
    return {problem, pinnate::find_reference(*problem, study.plan.options.tolerance, stop)};
}

StudyChart early_solutions(const Study& study, const ShownTask& task, const EarlyView& view,
                           const std::stop_token& stop) {
    std::vector<EarlySolution> shown = study.snapshots;
    std::erase_if(shown,
                  [&](const EarlySolution& each) { return !each.model || view.hidden.contains(each.contender); });
    if (shown.empty()) {
        return is_finished(study) ? EarlySolutions::tr("No strategy that is shown has an early solution.")
                                  : EarlySolutions::tr("The early solutions are yet to come.");
    }
    if (view.errors && !task.reference) {
        return EarlySolutions::tr("This task has no reference to measure errors against.");
    }
    const auto sampler_of = [&](const EarlySolution& snapshot) {
        return Sampler({task.problem, snapshot.model, task.reference}, default_slice(*task.problem), stop);
    };
    const Sampler first = sampler_of(shown.front());
    const Plottable field = find_plottable(*task.problem, task.problem->fields.at(view.field).name);
    HeatMap map = blank_map(first);
    map.title = (view.errors ? EarlySolutions::tr("the relative error of %1") : "%1")
                    .arg(format_name(field.name, view.errors ? "" : field.unit.text));
    const Expr formula = view.errors ? field.expr : field.shown();
    map.cells.values.resize(static_cast<std::size_t>(map.cells.size.width()) * map.cells.size.height());
    const std::vector<QPointF> places = map.cells.centres();

    const Looks looks = looks_of(contenders(study.plan));
    std::vector<Sampled> solutions;
    solutions.reserve(shown.size() + 1);
    for (const EarlySolution& snapshot : shown) {
        solutions.push_back({looks.at(snapshot.contender), describe_snapshot(snapshot, study.plan.snapshot_epochs),
                             sampler_of(snapshot).values({&formula, 1}, places, Aspect::Solution).front()});
    }
    if (task.reference) {
        const std::vector<double> reference = first.values({&formula, 1}, places, Aspect::Reference).front();
        if (view.errors) {
            turn_into_errors(solutions, reference);
        } else {
            const Hue hue = first.slice().up ? Hue::Ink : Hue::Faint;
            solutions.insert(first.slice().up ? solutions.begin() : solutions.end(),
                             {{EarlySolutions::tr("reference"), hue}, {}, reference});
        }
    }
    const auto captioned = [&](auto plot) {
        plot.captions = captions_of(study, first, view);
        return Figure{view.errors ? "early-errors" : "early-solutions", std::move(plot)};
    };
    return first.slice().up ? captioned(side_by_side(map, solutions, view.errors, task.reference && !view.errors))
                            : captioned(overlaid(map, solutions, places, view.errors));
}

} // namespace pinnate::gui
