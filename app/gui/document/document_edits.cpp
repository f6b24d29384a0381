// The changes to a document, other than to its problem's text, that can be undone.

#include "document/document.hpp"

#include <pinnate/editing.hpp>

#include <QScopeGuard>

namespace pinnate::gui {
namespace {

class Step : public QUndoCommand {
public:
    Step(const QString& name, std::function<void()> forward, std::function<void()> back)
        : QUndoCommand(name), m_forward(std::move(forward)), m_back(std::move(back)) {}

    void redo() override { m_forward(); }
    void undo() override { m_back(); }

private:
    std::function<void()> m_forward;
    std::function<void()> m_back;
};

// What training adds goes at the end, so an index stays true while the step is in the history.
template <typename Item>
Step* removal(const QString& name, std::vector<Item>& items, std::size_t index, const std::function<void()>& changed) {
    return new Step(
        name,
        [&items, index, changed] {
            items.erase(items.begin() + index);
            changed();
        },
        [&items, index, changed, item = items.at(index)] {
            items.insert(items.begin() + index, item);
            changed();
        });
}

} // namespace

void Document::swap_run(const RunPointer& old_run, const RunPointer& new_run) {
    std::ranges::replace(m_runs, old_run, new_run);
    select(m_selected == old_run ? new_run : m_selected);
}

void Document::rename_run(const RunPointer& run, const std::string& name) {
    if (name != run->run.name) {
        auto renamed = std::make_shared<RecordedRun>(*run);
        renamed->run.name = name;
        m_history.push(new Step(
            tr("renaming a run"), [=, this] { swap_run(run, renamed); }, [=, this] { swap_run(renamed, run); }));
    }
}

void Document::remove_run(const RunPointer& run) {
    const auto is_kept = [this](const RunPointer& each) { return std::ranges::count(m_runs, each) > 0; };
    const auto reselect = [=, this] {
        if (is_kept(run)) { // the removal was undone
            select(run);
        } else if (is_kept(m_selected)) {
            select(m_selected);
        } else {
            select(m_runs.empty() ? nullptr : m_runs.back());
        }
    };
    m_history.push(removal(tr("deleting a run"), m_runs, std::ranges::find(m_runs, run) - m_runs.begin(), reselect));
}

void Document::remove_sweep(std::size_t index) {
    m_history.push(removal(tr("deleting a sweep"), m_sweeps, index, [this] { emit sweeps_changed(); }));
}

void Document::remove_study(std::size_t index) {
    m_history.push(removal(tr("deleting a study"), m_studies, index, [this] { emit studies_changed(); }));
}

void Document::remove_design(std::size_t index) {
    m_history.push(removal(tr("deleting a design study"), m_designs, index, [this] { emit designs_changed(); }));
}

void Document::adopt_fitted_values(const RunPointer& run) {
    ProblemText text(m_draft.text());
    for (const UnknownResult& found : run->run.unknowns) {
        if (text.has({"unknowns", found.name})) {
            make_parameter(text, found.name);
            set_parameter_value(text, found.name, QString::number(found.value, 'g', 7).toDouble(), found.unit);
        }
    }
    if (text.text() == m_draft.text()) {
        throw InputError(tr("The problem has none of this run's unknown numbers.").toStdString());
    }
    const QString step = tr("using the fitted values");
    m_history.beginMacro(step);
    const auto end = qScopeGuard([this] { m_history.endMacro(); });
    const Problem* problem = run->problem.get();
    const bool is_one_experiment =
        problem != nullptr && problem->experiments.size() == 1 && problem->experiments[0].empty();
    const bool stands_without_data = is_one_experiment && !problem->data_replace_conditions && !text.has({"unknowns"});
    if (stands_without_data && !is_of_earlier_version(run->run)) {
        add_overlay(std::filesystem::path(text.value({"data", "file"})).filename().string(),
                    observations_csv(*problem));
        text.remove({"data"});
    }
    m_draft.set_text(text.text(), step);
}

std::vector<Observations> Document::overlay(const Problem& problem) const {
    std::vector<Observations> series;
    for (const Overlay& each : m_overlays) {
        std::ranges::move(observations_in(*each.table, problem), std::back_inserter(series));
    }
    return series;
}

void Document::add_overlay(const std::string& name, std::string csv) {
    Overlay added{name, {}, std::make_shared<const CsvTable>(parse_csv(csv, name))};
    added.csv = std::move(csv);
    for (int number = 2; std::ranges::count(m_overlays, added.name, &Overlay::name) > 0; ++number) {
        added.name = name + " (" + std::to_string(number) + ')';
    }
    m_history.push(new Step(
        tr("adding a reference"),
        [this, added] {
            m_overlays.push_back(added);
            emit overlays_changed();
        },
        [this] {
            m_overlays.pop_back();
            emit overlays_changed();
        }));
}

void Document::remove_overlay(std::size_t index) {
    m_history.push(removal(tr("removing a reference"), m_overlays, index, [this] { emit overlays_changed(); }));
}

} // namespace pinnate::gui
