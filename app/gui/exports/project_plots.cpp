#include "exports/project_plots.hpp"

#include "basics/text.hpp"
#include "compare/study_report.hpp"
#include "design/design_plots.hpp"
#include "document/comparison.hpp"
#include "document/document.hpp"
#include "plots/run_plots.hpp"
#include "plots/solution_plots.hpp"
#include "plots/sweep_plots.hpp"
#include "widgets/form_dialog.hpp"

#include <pinnate/compare.hpp>
#include <pinnate/files.hpp>
#include <pinnate/plotting.hpp>

#include <QRegularExpression>

namespace pinnate::gui {
namespace {

// A user's name as a part of a file's.
QString plain(const QString& name) {
    static const QRegularExpression other("\\W+", QRegularExpression::UseUnicodePropertiesOption);
    return name.split(other, Qt::SkipEmptyParts).join('-').left(40);
}

// On a line one figure holds all the view's formulas, and on a plane each has its own.
void add_figures(std::vector<Figure>& figures, const Sampler& sampler, SolutionView view) {
    const std::vector<Plottable> all = view.plottables;
    if (all.size() == 1 || (!all.empty() && !sampler.slice().up)) {
        figures.push_back(solution_figure(sampler, view));
        return;
    }
    for (std::size_t index = 0; index < all.size(); ++index) {
        view.plottables = {all[index]};
        const QString which =
            view.aspect == Aspect::Residual ? QString::number(index + 1) : plain(to_text(all[index].name));
        figures.emplace_back(solution_figure(sampler, view)).name += '-' + which;
    }
}

std::vector<Figure> model_figures(const RecordedRun& recorded, std::vector<Observations> measurements) {
    const Problem& problem = *recorded.problem;
    const Sampler sampler({recorded.problem, recorded.run.model, find_reference(recorded)}, default_slice(problem));
    SolutionView view{
        .contours = true,
        .arrows = find_flow(problem).has_value(),
        .captions = {{describe_member(problem, recorded.run.model->parameters), Hue::Ink, Stroke::Caption}},
        .measurements = std::move(measurements)};
    std::vector<Figure> figures;
    for (const Aspect aspect : {Aspect::Solution, Aspect::Reference, Aspect::Error, Aspect::Residual}) {
        view.aspect = aspect;
        view.plottables = aspect == Aspect::Residual ? list_residuals(problem) : list_fields(problem);
        if (sampler.scene().reference || aspect == Aspect::Solution || aspect == Aspect::Residual) {
            add_figures(figures, sampler, view);
        }
    }
    if (cell_count(*recorded.run.model) > 0) {
        const SolutionView meshed{
            .plottables = {list_fields(problem).front()}, .mesh = true, .captions = view.captions};
        figures.emplace_back(solution_figure(sampler, meshed)).name = "mesh";
    }
    return figures;
}

std::vector<Figure> training_figures(const std::vector<RunPointer>& runs, const RunPointer& recorded) {
    const std::vector<HistoryEntry> history = whole_history(recorded->run);
    const auto [adapted, scratch] = compare(runs, recorded);
    const auto behind = scratch && scratch != recorded ? whole_history(scratch->run) : std::vector<HistoryEntry>();
    std::vector<Figure> figures{
        {"loss", loss_curves(history, behind, {}, recorded->run.options.tolerance, Abscissa::Seconds)},
        {"cost", cost_radar(adapted ? &adapted->run : nullptr, scratch ? &scratch->run : nullptr)}};
    if (recorded->problem) {
        number_terms(std::get<Curves>(figures.front().plot), *recorded->problem);
    }
    if (recorded->problem && !recorded->run.unknowns.empty()) {
        figures.push_back({"unknowns", unknown_curves(*recorded->problem, history)});
    }
    for (const LawResult& law : recorded->run.fit.laws) {
        figures.push_back({"law-" + plain(QString::fromStdString(law.name)), law_curves(law)});
    }
    return figures;
}

std::vector<Figure> sweep_figures(const Sweep& sweep) {
    std::vector<Figure> figures;
    const QStringList measures = list_measures(sweep);
    for (int index = 0; index < measures.size() && !sweep.rows.empty() && !sweep.cases.parameters.empty(); ++index) {
        figures.push_back({plain(measures[index]), sweep_curves(sweep, 0, index)});
    }
    return figures;
}

} // namespace

std::vector<std::filesystem::path> export_all_plots(const Document& document, const std::filesystem::path& folder,
                                                    const PictureOptions& options) {
    const std::vector<RunPointer>& runs = document.runs();
    if (runs.empty() && document.sweeps().empty() && document.studies().empty() && document.designs().empty()) {
        throw InputError(QObject::tr("There is no run, sweep or study, so there is nothing to plot.").toStdString());
    }
    if (std::error_code error; !std::filesystem::create_directories(folder, error) && error) {
        throw InputError(QObject::tr("Cannot make this folder: %1.").arg(to_text(error.message())).toStdString(),
                         {folder.string()});
    }
    std::vector<std::filesystem::path> files;
    QSet<QString> taken; // in lower case, for file systems that do not tell t from T
    const auto write = [&](const QString& prefix, const std::vector<Figure>& figures) {
        for (const Figure& figure : figures) {
            QString name = prefix + figure.name;
            while (taken.contains(name.toLower())) {
                name += '_';
            }
            taken << name.toLower();
            write_file(files.emplace_back(folder / to_path(name + options.ending())), encode_figure(figure, options));
        }
    };
    for (std::size_t index = 0; index < runs.size(); ++index) {
        const QString prefix = QString("run-%1-").arg(index + 1);
        if (const RecordedRun& recorded = *runs[index]; recorded.problem) {
            std::vector<Figure> figures;
            keep_drawing_during(
                [&, overlay = document.overlay(*recorded.problem)] { figures = model_figures(recorded, overlay); });
            write(prefix, figures);
        }
        write(prefix, training_figures(runs, runs[index]));
    }
    for (std::size_t index = 0; index < document.sweeps().size(); ++index) {
        write(QString("sweep-%1-").arg(index + 1), sweep_figures(document.sweeps()[index]));
    }
    for (std::size_t index = 0; index < document.studies().size(); ++index) {
        std::vector<Figure> figures;
        keep_drawing_during([&, study = *document.studies()[index]] { figures = study_figures(study); });
        write(QString("study-%1-").arg(index + 1), figures);
    }
    for (std::size_t index = 0; index < document.designs().size(); ++index) {
        std::vector<Figure> figures = design_figures(*document.designs()[index]);
        std::ranges::for_each(figures, [](Figure& figure) { figure.name = plain(figure.name); });
        write(QString("design-%1-").arg(index + 1), figures);
    }
    return files;
}

} // namespace pinnate::gui
