#include "plots/slice.hpp"

#include "text.hpp"
#include "theme.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

namespace pinnate::gui {
namespace {

constexpr double slice_half_thickness = 0.05; // of each other coordinate's range
constexpr std::size_t most_points_shown = 5000;

Model in_experiment(Model model, const Problem& problem, int experiment) {
    if (problem.experiments.size() > 1) {
        for (const auto& [index, value] : problem.experiments[experiment]) {
            model.parameters[index] = value;
        }
    }
    return model;
}

// A fit moves the unknowns, and a library's tasks move the parameters; the domain may depend on either.
Problem at_parameters(Problem problem, const Model& model) {
    for (std::size_t index = 0; index < std::min(problem.parameters.size(), model.parameters.size()); ++index) {
        problem.parameters[index].value = model.parameters[index];
    }
    return problem;
}

} // namespace

std::vector<Plottable> list_plottables(const Problem& problem) {
    std::vector<Plottable> plottables;
    plottables.reserve(problem.fields.size());
    for (const Field& each : problem.fields) {
        plottables.push_back({each.name, field({.field = static_cast<int>(plottables.size())})});
    }
    for (const Observations& observations : problem.observations) {
        if (std::ranges::find(plottables, observations.expr, &Plottable::expr) == plottables.end()) {
            plottables.push_back({observations.name, observations.expr});
        }
    }
    return plottables;
}

SliceSampler::SliceSampler(Problem problem, Model model, Slice slice)
    : m_slice(std::move(slice)), m_model(in_experiment(std::move(model), problem, m_slice.experiment)),
      m_problem(at_parameters(std::move(problem), m_model)), m_domain(m_problem) {
    const std::vector<Plottable> all = list_plottables(m_problem);
    for (const std::size_t index : m_slice.plottables) {
        m_plottables.push_back(all[index]);
    }
    for (std::size_t index = 0; index < m_problem.coordinates.size(); ++index) {
        m_origin.push_back(axis(index).value_at(m_slice.fractions[index]));
    }
}

Axis SliceSampler::axis(std::size_t coordinate) const {
    return {to_text(m_problem.coordinates[coordinate].name), m_domain.box()[coordinate]};
}

Columns SliceSampler::values_at(const std::vector<QPointF>& places) const {
    Points points{.coordinates = Columns(m_origin.size())};
    std::vector<std::size_t> inside;
    std::vector<double> point = m_origin;
    for (std::size_t index = 0; index < places.size(); ++index) {
        // On a curve both are the one coordinate, and the place's height means nothing.
        point[m_slice.up] = places[index].y();
        point[m_slice.across] = places[index].x();
        if (m_domain.contains(point)) {
            inside.push_back(index);
            for (std::size_t coordinate = 0; coordinate < point.size(); ++coordinate) {
                points.coordinates[coordinate].push_back(point[coordinate]);
            }
        }
    }

    Columns values(m_plottables.size(), std::vector(places.size(), std::numeric_limits<double>::quiet_NaN()));
    std::vector<Expr> exprs(m_plottables.size());
    std::ranges::transform(m_plottables, exprs.begin(), &Plottable::expr);
    const Columns found = inside.empty() ? Columns() : evaluate(exprs, points, m_problem, m_model);
    for (std::size_t column = 0; column < found.size(); ++column) {
        for (std::size_t index = 0; index < inside.size(); ++index) {
            values[column][inside[index]] = found[column][index];
        }
    }
    return values;
}

std::vector<std::pair<std::size_t, QPointF>> SliceSampler::near_slice(const Points& points) const {
    std::vector<std::pair<std::size_t, QPointF>> near;
    for (std::size_t index = 0; index < points.size(); ++index) {
        bool close = true;
        for (std::size_t other = 0; close && other < m_origin.size(); ++other) {
            close = other == m_slice.across || other == m_slice.up ||
                    std::abs(points.coordinates[other][index] - m_origin[other]) <=
                        slice_half_thickness * m_domain.box()[other].length();
        }
        if (close) {
            near.emplace_back(
                index, QPointF(points.coordinates[m_slice.across][index], points.coordinates[m_slice.up][index]));
        }
    }
    const std::size_t stride = near.size() / most_points_shown + 1;
    std::vector<std::pair<std::size_t, QPointF>> shown;
    for (std::size_t index = 0; index < near.size(); index += stride) {
        shown.push_back(near[index]);
    }
    return shown;
}

std::vector<HeatMap::Observation> SliceSampler::observed(const Plottable& plottable) const {
    std::vector<HeatMap::Observation> found;
    for (const Observations& observations : m_problem.observations) {
        if (observations.expr == plottable.expr && observations.experiment == m_slice.experiment) {
            for (const auto& [index, place] : near_slice(observations.points)) {
                found.push_back({place, observations.values[index]});
            }
        }
    }
    return found;
}

Curves SliceSampler::curves(int samples, const Points* collocation) const {
    Curves plot{.across = axis(m_slice.across)};
    std::vector<QPointF> places(samples);
    for (int index = 0; index < samples; ++index) {
        places[index].setX(plot.across.value_at(index / (samples - 1.0)));
    }
    const Columns values = values_at(places);
    for (std::size_t column = 0; column < values.size(); ++column) {
        const QString name = to_text(m_plottables[column].name);
        const QColor colour = theme::series(m_slice.plottables[column]);
        Curve fit{{name, colour}, places};
        for (int index = 0; index < samples; ++index) {
            fit.points[index].setY(values[column][index]);
        }
        plot.curves.push_back(std::move(fit));

        Curve data{{QObject::tr("%1 observed").arg(name), colour, Stroke::Dots}};
        for (const auto& [place, value] : observed(m_plottables[column])) {
            data.points.emplace_back(place.x(), value);
        }
        if (!data.points.empty()) {
            plot.curves.push_back(std::move(data));
        }
    }
    if (collocation != nullptr) {
        for (const auto& [index, place] : near_slice(*collocation)) {
            plot.marks.push_back(place.x());
        }
    }
    plot.up.title = values.size() == 1 ? to_text(m_plottables.front().name) : QObject::tr("value");
    plot.fit_up();
    return plot;
}

HeatMap SliceSampler::heat_map(QSize cells, const Points* collocation) const {
    const auto is_time = [&](std::size_t coordinate) { return m_problem.time == static_cast<int>(coordinate); };
    HeatMap map{.title = to_text(m_plottables.front().name),
                .across = axis(m_slice.across),
                .up = axis(m_slice.up),
                .to_scale = !is_time(m_slice.across) && !is_time(m_slice.up),
                .cells = cells,
                .observations = observed(m_plottables.front())};
    std::vector<QPointF> places;
    for (int row = 0; row < cells.height(); ++row) {
        for (int column = 0; column < cells.width(); ++column) {
            places.emplace_back(map.across.value_at((column + 0.5) / cells.width()),
                                map.up.value_at((row + 0.5) / cells.height()));
        }
    }
    map.values = std::move(values_at(places).front());
    if (collocation != nullptr) {
        for (const auto& [index, place] : near_slice(*collocation)) {
            map.points.push_back(place);
        }
    }
    return map;
}

QString SliceSampler::probe(QPointF place) const {
    const Columns values = values_at({place});
    if (std::isnan(values.front().front())) {
        return {};
    }
    QStringList found;
    for (std::size_t column = 0; column < values.size(); ++column) {
        found << to_text(m_plottables[column].name) + " = " + format_number(values[column].front(), 6);
    }
    QString where = axis(m_slice.across).title + " = " + format_number(place.x());
    if (m_slice.up != m_slice.across) {
        where += ", " + axis(m_slice.up).title + " = " + format_number(place.y());
    }
    return QObject::tr("%1 at %2").arg(found.join(", "), where);
}

} // namespace pinnate::gui
