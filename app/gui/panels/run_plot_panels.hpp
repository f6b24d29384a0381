#pragma once

#include "panels/plot_panel.hpp"

#include <QCoreApplication>

// The plots of what training measured.
namespace pinnate::gui {

class OverlaidRuns;

class LossPanel : public PlotPanel {
    Q_DECLARE_TR_FUNCTIONS(LossPanel)

public:
    LossPanel(const Document& document, const OverlaidRuns& overlaid);

protected:
    void draw() override;

private:
    const OverlaidRuns& m_overlaid;
    QComboBox* m_abscissa;
};

class UnknownsPanel : public PlotPanel {
    Q_DECLARE_TR_FUNCTIONS(UnknownsPanel)

public:
    explicit UnknownsPanel(const Document& document);

protected:
    void draw() override;

private:
    QComboBox* m_shown; // one of the laws, or the numbers
};

class ComparisonPanel : public PlotPanel {
    Q_DECLARE_TR_FUNCTIONS(ComparisonPanel)

public:
    ComparisonPanel(const Document& document, QAction& compare);

protected:
    void draw() override;
};

} // namespace pinnate::gui
