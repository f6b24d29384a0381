#pragma once

#include "compare/early_solutions.hpp"
#include "document/background.hpp"
#include "panels/plot_panel.hpp"

#include <QCoreApplication>

class QHBoxLayout;

namespace pinnate::gui {

// The study that the user has selected, and how they wish to see it.
struct StudyInView {
    std::shared_ptr<const Study> study; // may be null
    StudyView view;
};

// One chart of the study in view, under any boxes that choose what it shows.
class ChartPanel : public PlotPanel {
    Q_DECLARE_TR_FUNCTIONS(ChartPanel)

public:
    using Maker = StudyChart (*)(const Study&, const StudyView&);

    ChartPanel(const Document& document, const StudyInView& shown, const char* name, const QString& title,
               Maker make = nullptr);

    // For a change of the study or of the view, and for a study that has only grown.
    void start_afresh();
    void follow_growth() { pacer().request_soon(); }

protected:
    void draw() final;
    virtual void draw_study(const Study& study, const StudyView& view);
    void show_chart(StudyChart chart);
    QComboBox* add_choice(const char* name, const QString& label);
    [[nodiscard]] const StudyInView& shown() const { return m_shown; }

private:
    const StudyInView& m_shown;
    Maker m_make;
    QHBoxLayout* m_choices;
};

class RangePanel : public ChartPanel {
public:
    RangePanel(const Document& document, const StudyInView& shown);

protected:
    void draw_study(const Study& study, const StudyView& view) override;

private:
    QComboBox* m_parameter = add_choice("study_parameter", tr("Parameter"));
};

// Its chart takes a classical solve and many evaluations, so it waits while any training is being timed.
class EarlySolutionsPanel : public ChartPanel {
public:
    EarlySolutionsPanel(const Document& document, const StudyInView& shown);

protected:
    void draw_study(const Study& study, const StudyView& view) override;

private:
    void give_way_to_training();
    void start_drawing(const Study& study, const EarlyView& wanted);

    QComboBox* m_aspect = add_choice("study_aspect", tr("What to show"));
    QComboBox* m_field = add_choice("study_field", tr("Field"));
    // What was last asked for, so that it is not drawn twice. No snapshots means that it must be asked for again.
    std::shared_ptr<const Study> m_study;
    std::size_t m_snapshots = 0;
    EarlyView m_view;
    ShownTask m_task; // of that study, once found
    Background m_drawing{this};
};

} // namespace pinnate::gui
