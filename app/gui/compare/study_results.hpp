#pragma once

#include "compare/chart_panels.hpp"

class QAction;
class QMenu;
class QTabWidget;

namespace pinnate::gui {

class FileCommands;
class StudyTablePanel;

// All that a study has found so far: its recommendation, above its charts, tables and settings.
class StudyResults : public QWidget {
    Q_DECLARE_TR_FUNCTIONS(StudyResults)

public:
    StudyResults(const Document& document, FileCommands& files, QAction& write_report);

    // Null for none. The same study again is taken to have grown.
    void show_study(const std::shared_ptr<const Study>& study);

protected:
    void showEvent(QShowEvent* event) override;

private:
    QWidget* make_findings(QAction& write_report);
    QWidget* make_view_choices();
    void add_pages(const Document& document);
    void offer_views();
    void follow_view();
    void show_text();

    StudyInView m_shown;
    std::vector<ChartPanel*> m_charts;
    QTextBrowser* m_findings;
    QTabWidget* m_tabs;
    QComboBox* m_zone;
    QMenu* m_contenders;
    StudyTablePanel* m_summary;
    StudyTablePanel* m_runs;
    QTextBrowser* m_settings;
    Pacer m_pacer{this, [this] { show_text(); }};
};

} // namespace pinnate::gui
