#include "plots/sweep_plots.hpp"

#include "basics/text.hpp"
#include "plots/run_plots.hpp"

#include <pinnate/data.hpp>

#include <QObject>

#include <algorithm>
#include <cmath>

namespace pinnate::gui {
namespace {

constexpr std::size_t most_lines = 24;

QString describe_others(const Sweep& sweep, const std::vector<double>& values, std::size_t parameter) {
    QStringList named;
    for (std::size_t index = 0; index < values.size(); ++index) {
        if (index != parameter) {
            const std::string& name = sweep.cases.parameters[index];
            named << to_text(name) + " = " + format_value(values[index], unit_in(sweep.units, name));
        }
    }
    return named.join(", ");
}

} // namespace

QStringList list_measures(const Sweep& sweep) {
    QStringList names;
    std::ranges::transform(sweep.quantities, std::back_inserter(names), to_text);
    return names << QObject::tr("error") << QObject::tr("seconds");
}

std::optional<double> measure_of(const Sweep& sweep, const SweepRow& row, std::size_t measure) {
    if (measure >= sweep.quantities.size()) {
        return measure == sweep.quantities.size() ? row.assessment.error : row.train_seconds;
    }
    const std::vector<QuantityResult>& found = row.assessment.quantities;
    return measure < found.size() && !found[measure].diverges ? std::optional(found[measure].value) : std::nullopt;
}

Curves sweep_curves(const Sweep& sweep, std::size_t parameter, std::size_t measure) {
    const auto title = [&](const std::string& name) { return format_name(name, unit_in(sweep.units, name)); };
    Curves plot{.across = {title(sweep.cases.parameters[parameter])},
                .up = {.title = measure < sweep.quantities.size()
                                    ? title(sweep.quantities[measure])
                                    : list_measures(sweep).at(static_cast<qsizetype>(measure)),
                       .logarithmic = measure >= sweep.quantities.size()}};
    std::map<Verdict, std::vector<QPointF>> markers;
    std::map<std::vector<double>, std::vector<QPointF>> lines;
    for (const SweepRow& row : sweep.rows) {
        if (const std::optional<double> value = measure_of(sweep, row, measure)) {
            std::vector<double> others = sweep.cases.rows[row.index];
            const QPointF point(std::exchange(others[parameter], 0), *value);
            markers[row.assessment.verdict].push_back(point);
            lines[others].push_back(point);
        }
    }
    // By shape as well as colour, and with what is not verified in front.
    for (const auto& [verdict, stroke] :
         {std::pair(Verdict::Inaccurate, Stroke::Crosses), std::pair(Verdict::Unchecked, Stroke::Rings),
          std::pair(Verdict::Verified, Stroke::Dots)}) {
        if (markers.contains(verdict)) {
            plot.curves.push_back({{name_of(verdict).toLower(), hue_of(verdict), stroke}, markers[verdict]});
        }
    }
    std::erase_if(lines, [](const auto& line) { return line.second.size() < 2; });
    std::size_t colour = 0;
    for (auto& [others, points] : lines) {
        if (lines.size() <= most_lines) {
            std::ranges::sort(points, {}, &QPointF::x);
            plot.curves.push_back({{describe_others(sweep, others, parameter), series_hue(colour++)}, points});
        }
    }
    // Over every case, so that the axis keeps still as they come in.
    std::vector<double> values(sweep.cases.rows.size());
    std::ranges::transform(sweep.cases.rows, values.begin(), [&](const auto& row) { return row[parameter]; });
    plot.across.logarithmic = suits_logarithm(values);
    plot.across.fit_closely(values);
    if (measure == sweep.quantities.size()) {
        plot.add_level({QObject::tr("tolerance"), Hue::Muted, Stroke::Dotted}, sweep.options.tolerance);
    }
    plot.fit_up();
    return plot;
}

} // namespace pinnate::gui
