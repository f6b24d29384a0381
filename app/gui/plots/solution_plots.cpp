#include "plots/solution_plots.hpp"

#include "basics/text.hpp"
#include "plots/mesh_layer.hpp"

#include <QObject>

#include <algorithm>
#include <cmath>

namespace pinnate::gui {
namespace {

constexpr int most_arrows_across = 20;

std::vector<Expr> formulas_of(std::span<const Plottable> plottables) {
    std::vector<Expr> exprs(plottables.size());
    std::ranges::transform(plottables, exprs.begin(), &Plottable::shown);
    return exprs;
}

QString name_in(const Plottable& plottable, Aspect aspect) {
    const QString name = plottable.components.empty() ? to_text(plottable.name) : '|' + to_text(plottable.name) + '|';
    const std::array patterns{QString("%1"), QObject::tr("%1 (reference)"), QObject::tr("%1 − reference"),
                              QObject::tr("residual of %1")};
    return patterns[static_cast<std::size_t>(aspect)].arg(name);
}

std::string unit_for(const Plottable& plottable, Aspect aspect) {
    return aspect == Aspect::Error ? plottable.unit.difference().text : plottable.unit.text;
}

QString title_of(const Plottable& plottable, Aspect aspect) {
    return format_name(name_in(plottable, aspect).toStdString(), unit_for(plottable, aspect));
}

// How many points to evaluate, so that a picture costs about the same whatever the model.
double affordable_points(const Sampler& sampler, const SolutionView& view) {
    const Expr& shown = view.plottables.front().expr;
    const double jets = std::max<std::size_t>(jet_count(shown), 1);
    const bool uses_reference = view.aspect == Aspect::Reference || view.aspect == Aspect::Error;
    const double cost = (sampler.scene().model->multiply_accumulates() + (uses_reference ? 8000.0 : 0)) * jets *
                            (1 + view.overlaid.size()) +
                        100.0 * sampler.problem().coordinates.size();
    return view.rough ? std::clamp(4.5e7 / cost, 1600.0, 16000.0) : std::clamp(5e9 / cost, 6400.0, 160000.0);
}

// Values at other times, so that the scale keeps still while time is played and decay shows as decay.
std::vector<double> values_over_time(const Sampler& sampler, const SolutionView& view,
                                     std::span<const Plottable> plottables, std::span<const QPointF> places) {
    std::vector<double> values;
    const std::optional<int> time = sampler.problem().time;
    if (time && !sampler.slice().spans(*time) && view.aspect != Aspect::Residual) {
        for (const double fraction : {0.0, 0.25, 0.5, 0.75, 1.0}) {
            for (const auto& column :
                 sampler.moved(*time, fraction).values(formulas_of(plottables), places, view.aspect)) {
                values.insert(values.end(), column.begin(), column.end());
            }
        }
    }
    return values;
}

std::vector<HeatMap::Marker> markers_of(const Sampler& sampler, std::span<const Observations> all,
                                        const Plottable& plotted, std::optional<int> experiment) {
    std::vector<HeatMap::Marker> found;
    for (const Observations& observations : all) {
        if (observations.expr == plotted.expr &&
            observations.experiment == experiment.value_or(observations.experiment)) {
            for (const auto& [index, place] : sampler.near_slice(observations.points)) {
                found.push_back({place, plotted.unit.from_si(observations.values[index])});
            }
        }
    }
    return found;
}

std::vector<QPointF> collocation_points(const Sampler& sampler, const SolutionView& view) {
    std::vector<QPointF> places;
    if (view.points && sampler.scene().points) {
        for (const auto& [index, place] : sampler.near_slice(*sampler.scene().points)) {
            places.push_back(place);
        }
    }
    return places;
}

// Empty if the run has no such coordinates, or no such formula.
std::vector<double> overlaid_values(const Sampler& sampler, const Scene& scene, const Plottable& plottable,
                                    std::span<const QPointF> places) {
    try {
        const Expr expr =
            Plottable{.expr = find_plottable(*scene.problem, plottable.name).expr, .unit = plottable.unit}.shown();
        const std::optional<Sampler> other = sampler.in_scene(scene);
        return other ? other->values({&expr, 1}, places, Aspect::Solution).front() : std::vector<double>();
    } catch (const InputError&) {
        return {};
    }
}

std::vector<LegendEntry> captions_of(const Sampler& sampler, const SolutionView& view) {
    std::vector<LegendEntry> captions = view.captions;
    if (const QString position = sampler.describe_position(); !position.isEmpty()) {
        captions.push_back({position, Hue::Ink, Stroke::Caption});
    }
    if (view.mesh) {
        captions.push_back({describe_mesh(*sampler.scene().model), Hue::Muted, Stroke::Caption});
    }
    return captions;
}

// The curves at `places`, against `abscissae`.
Curves curves_along(const Sampler& sampler, const SolutionView& view, std::span<const Plottable> plottables,
                    const std::vector<QPointF>& places, const std::vector<double>& abscissae) {
    Curves plot{.captions = captions_of(sampler, view)};
    const auto add = [&](LegendEntry key, const std::vector<double>& values) {
        if (!values.empty()) {
            Curve& curve = plot.curves.emplace_back(Curve{std::move(key)});
            std::ranges::transform(abscissae, values, std::back_inserter(curve.points),
                                   [](double x, double y) { return QPointF(x, y); });
        }
    };
    const std::vector<Expr> exprs = formulas_of(plottables);
    const Columns values = sampler.values(exprs, places, view.aspect);
    // The reference is seen best with the solution on top of it.
    const Columns solved =
        view.aspect == Aspect::Reference ? sampler.values(exprs, places, Aspect::Solution) : Columns();
    for (std::size_t column = 0; column < values.size(); ++column) {
        const QString name = title_of(plottables[column], Aspect::Solution);
        if (!solved.empty()) {
            add({name, Hue::Ink, Stroke::Dotted}, solved[column]);
        }
        add({title_of(plottables[column], view.aspect), series_hue(column)}, values[column]);
        for (const auto& [key, scene] : view.overlaid) {
            add({values.size() == 1 ? key.name : name + ", " + key.name,
                 values.size() == 1 ? key.hue : series_hue(column), Stroke::Dashed},
                overlaid_values(sampler, scene, plottables[column], places));
        }
    }
    plot.up.title = view.aspect == Aspect::Residual ? QObject::tr("residual")
                    : values.size() == 1            ? title_of(plottables.front(), view.aspect)
                                                    : QObject::tr("value");
    return plot;
}

void add_markers(Curves& plot, LegendEntry key, const std::vector<HeatMap::Marker>& markers) {
    if (!markers.empty()) {
        Curve& curve = plot.curves.emplace_back(Curve{std::move(key)});
        for (const auto& [place, value] : markers) {
            curve.points.emplace_back(place.x(), value);
        }
    }
}

bool shows_fields(Aspect aspect) {
    return aspect == Aspect::Solution || aspect == Aspect::Reference;
}

Curves line_plot(const Sampler& sampler, const SolutionView& view) {
    const Axis across = sampler.axis(sampler.slice().across);
    const int samples = view.rough ? 400 : 1200;
    std::vector<double> abscissae;
    for (int index = 0; index <= samples; ++index) {
        abscissae.push_back(across.value_at(index / static_cast<double>(samples)));
        if (view.zoom != Zoom()) {
            abscissae.push_back(across.part(view.zoom.across).value_at(index / static_cast<double>(samples)));
        }
    }
    std::ranges::sort(abscissae);
    std::vector<QPointF> places(abscissae.size());
    std::ranges::transform(abscissae, places.begin(), [](double x) { return QPointF(x, 0); });

    Curves plot = curves_along(sampler, view, view.plottables, places, abscissae);
    plot.across = across;
    for (std::size_t column = 0; shows_fields(view.aspect) && column < view.plottables.size(); ++column) {
        const Plottable& plotted = view.plottables[column];
        add_markers(plot, {QObject::tr("%1 observed").arg(to_text(plotted.name)), series_hue(column), Stroke::Dots},
                    markers_of(sampler, sampler.problem().observations, plotted, sampler.slice().experiment));
        add_markers(plot, {QObject::tr("%1 overlaid").arg(to_text(plotted.name)), series_hue(column), Stroke::Rings},
                    markers_of(sampler, view.measurements, plotted, {}));
    }
    std::ranges::transform(collocation_points(sampler, view), std::back_inserter(plot.marks), &QPointF::x);
    if (view.mesh) {
        std::ranges::copy(mesh_marks(sampler, view.zoom), std::back_inserter(plot.marks));
    }
    plot.fit_up(values_over_time(sampler, view, view.plottables, places));
    return plot;
}

// About `count` cells over the part in view. They are square if the map is to scale and not too slender.
Cells lattice(const HeatMap& map, const Zoom& zoom, double count) {
    Cells cells{map.across.part(zoom.across).range, map.up.part(zoom.up).range};
    const double aspect =
        map.to_scale ? std::clamp(cells.across.length() / cells.up.length(), 1 / most_slender, most_slender) : 1;
    cells.size = {static_cast<int>(std::sqrt(count * aspect)), static_cast<int>(std::sqrt(count / aspect))};
    return cells;
}

void add_contours(HeatMap& map, const Sampler& sampler, const SolutionView& view) {
    std::vector<double> levels;
    const Axis& scale = map.colours.axis();
    for (const Tick& tick : scale.ticks(12)) {
        // A level at either end, or at a field's resting value of zero, would only trace the model's error.
        const double level = scale.value_at(tick.fraction);
        if (std::abs(tick.fraction - 0.5) < 0.48 && std::abs(level) > 1e-3 * scale.range.length()) {
            levels.push_back(level);
        }
    }
    if (view.contours || !view.overlaid.empty()) {
        map.contours = map.cells.contours(levels);
    }
    for (const auto& [key, scene] : view.overlaid) {
        Cells other = map.cells;
        other.values = overlaid_values(sampler, scene, view.plottables.front(), other.centres());
        if (!other.values.empty()) {
            map.overlaid.push_back({key.hue, other.contours(levels)});
            map.captions.push_back({key.name, key.hue, Stroke::Thin});
        }
    }
}

void add_arrows(HeatMap& map, const Sampler& sampler, const SolutionView& view) {
    const Plottable vector = arrows_for(sampler.problem(), view.plottables.front());
    const std::array exprs{vector.components[sampler.slice().across], vector.components[*sampler.slice().up]};
    const Cells cells = lattice(map, view.zoom, most_arrows_across * most_arrows_across * 0.7);
    const std::vector<QPointF> places = cells.centres();
    const Columns values = sampler.values(exprs, places, view.aspect);
    // In the units of the axes, or a tiny vector would be lost when added to its place.
    const double unit = cells.across.length() / std::max({ColourScale(values[0]).axis().range.length(),
                                                          ColourScale(values[1]).axis().range.length()});
    for (std::size_t index = 0; index < places.size(); ++index) {
        if (std::isfinite(values[0][index] + values[1][index])) {
            map.arrows.emplace_back(places[index], places[index] + unit * QPointF(values[0][index], values[1][index]));
        }
    }
    map.arrows_across = cells.size.width();
    map.captions.push_back({QObject::tr("arrows: %1").arg(to_text(vector.name)), Hue::Muted, Stroke::Caption});
}

QLineF cut_in(const Sampler& sampler, const QLineF& fractions) {
    const Axis across = sampler.axis(sampler.slice().across);
    const Axis up = sampler.axis(*sampler.slice().up);
    return {across.value_at(fractions.x1()), up.value_at(fractions.y1()), across.value_at(fractions.x2()),
            up.value_at(fractions.y2())};
}

HeatMap blank_map(const Sampler& sampler, const SolutionView& view, const QString& title) {
    const Slice& slice = sampler.slice();
    return {.title = title,
            .across = sampler.axis(slice.across),
            .up = sampler.axis(*slice.up),
            .to_scale = sampler.is_to_scale(),
            .captions = captions_of(sampler, view)};
}

HeatMap plane_plot(const Sampler& sampler, const SolutionView& view) {
    const Slice& slice = sampler.slice();
    const std::span<const Plottable> shown(view.plottables.data(), 1);
    HeatMap map = blank_map(sampler, view, title_of(shown[0], view.aspect));
    map.points = collocation_points(sampler, view);
    if (view.mesh) {
        map.mesh = mesh_segments(sampler, view.zoom);
    }
    map.cells = lattice(map, view.zoom, affordable_points(sampler, view));
    map.cells.values = std::move(sampler.values(formulas_of(shown), map.cells.centres(), view.aspect).front());
    std::vector<double> spanned = values_over_time(sampler, view, shown, lattice(map, view.zoom, 441).centres());
    spanned.insert(spanned.end(), map.cells.values.begin(), map.cells.values.end());
    map.colours = ColourScale(spanned, !shows_fields(view.aspect));
    map.image = map.cells.coloured(map.colours);
    if (view.cut) {
        map.cut = cut_in(sampler, *view.cut);
    }
    if (view.aspect == Aspect::Residual) {
        map.title = QObject::tr("residual");
        map.captions.push_back({to_text(shown[0].name), Hue::Muted, Stroke::Caption});
    }
    if (!shows_fields(view.aspect)) {
        return map;
    }
    add_contours(map, sampler, view);
    if (map.to_scale && (view.arrows || !shown[0].components.empty())) {
        add_arrows(map, sampler, view);
    }
    map.observations = markers_of(sampler, sampler.problem().observations, shown[0], slice.experiment);
    map.measurements = markers_of(sampler, view.measurements, shown[0], {});
    for (const auto& [markers, caption] : {std::pair(&map.observations, QObject::tr("● observed")),
                                           std::pair(&map.measurements, QObject::tr("■ overlaid"))}) {
        if (!markers->empty()) {
            map.captions.push_back({caption, Hue::Muted, Stroke::Caption});
        }
    }
    return map;
}

Curves attention_on_line(const Sampler& sampler, const SolutionView& view) {
    const Points& points = *sampler.scene().points;
    Curves plot{.across = sampler.axis(sampler.slice().across),
                .up = {.title = QObject::tr("attention"), .logarithmic = true},
                .captions = captions_of(sampler, view),
                .curves = {{{{}, series_hue(0), Stroke::Dots}}}};
    for (const auto& [index, place] : sampler.near_slice(points)) {
        plot.curves.front().points.emplace_back(place.x(), points.weights[index]);
    }
    plot.fit_up();
    return plot;
}

// Dots on a blank domain, with the heaviest on top.
HeatMap attention_on_plane(const Sampler& sampler, const SolutionView& view) {
    const Points& points = *sampler.scene().points;
    HeatMap map = blank_map(sampler, view, QObject::tr("log₁₀ of attention"));
    std::vector<double> decades;
    for (const auto& [index, place] : sampler.near_slice(points)) {
        map.observations.push_back({place, decades.emplace_back(std::log10(points.weights[index]))});
    }
    std::ranges::sort(map.observations, {}, &HeatMap::Marker::value);
    map.colours = ColourScale(decades, true);
    map.cells = lattice(map, view.zoom, 16000);
    map.cells.values = sampler.values(std::array{Expr(0)}, map.cells.centres(), Aspect::Solution).front();
    map.image = map.cells.coloured(map.colours);
    return map;
}

} // namespace

Figure solution_figure(const Sampler& sampler, const SolutionView& view) {
    if (view.aspect == Aspect::Attention) {
        return sampler.slice().up ? Figure{"attention", attention_on_plane(sampler, view)}
                                  : Figure{"attention", attention_on_line(sampler, view)};
    }
    const QString name =
        std::array{"solution", "reference", "error", "residual"}[static_cast<std::size_t>(view.aspect)];
    return sampler.slice().up ? Figure{name, plane_plot(sampler, view)} : Figure{name, line_plot(sampler, view)};
}

Figure cut_figure(const Sampler& sampler, const SolutionView& view) {
    const QLineF cut = cut_in(sampler, *view.cut);
    // Distance means nothing between unlike coordinates, so the one that changes most serves.
    const bool wide = std::abs(view.cut->dx()) >= std::abs(view.cut->dy());
    const bool backwards = (wide ? cut.dx() : cut.dy()) < 0;
    const int samples = view.rough ? 300 : 1000;
    std::vector<QPointF> places;
    std::vector<double> abscissae;
    for (int index = 0; index <= samples; ++index) {
        const QPointF place = cut.pointAt((backwards ? samples - index : index) / static_cast<double>(samples));
        places.push_back(place);
        abscissae.push_back(wide ? place.x() : place.y());
    }
    Curves plot = curves_along(sampler, view, {view.plottables.data(), 1}, places, abscissae);
    const QString along = sampler.axis(wide ? sampler.slice().across : *sampler.slice().up).title;
    plot.across.title = (backwards ? QObject::tr("%1, from B to A") : QObject::tr("%1, from A to B")).arg(along);
    plot.across.fit(abscissae);
    plot.fit_up();
    return {"cut", std::move(plot)};
}

QString probe(const Sampler& sampler, const SolutionView& view, QPointF place) {
    constexpr std::size_t most_values = 8;
    if (view.aspect == Aspect::Attention) {
        return {};
    }
    const Slice& slice = sampler.slice();
    const std::span shown(view.plottables.data(), std::min(view.plottables.size(), slice.up ? 1 : most_values));
    const Columns values = sampler.values(formulas_of(shown), {&place, 1}, view.aspect);
    if (std::isnan(values.front().front())) {
        return {};
    }
    QStringList lines;
    for (std::size_t column = 0; column < values.size(); ++column) {
        lines << (view.aspect == Aspect::Residual ? QObject::tr("residual") : name_in(shown[column], view.aspect)) +
                     " = " +
                     format_value(values[column].front(), unit_for(shown[column], view.aspect),
                                  shows_fields(view.aspect) ? 6 : 3);
    }
    const double magnification = 1 / view.zoom.across.length();
    const int digits = 4 + static_cast<int>(std::log10(magnification));
    lines << QObject::tr("at %1").arg(sampler.describe(slice.across, place.x(), digits));
    if (slice.up) {
        lines.back() += ", " + sampler.describe(*slice.up, place.y(), digits);
    }
    return lines.join('\n');
}

} // namespace pinnate::gui
