#pragma once

#include "design/design_plots.hpp"
#include "document/background.hpp"
#include "document/recorded_run.hpp"
#include "panels/plot_panel.hpp"

#include <QCoreApplication>

namespace pinnate::gui {

// The design study that the user has selected, and the quantity whose sensitivity is shown.
struct DesignInView {
    std::shared_ptr<const DesignStudy> study; // may be null
    std::size_t quantity = 0;
};

using DesignOpener = std::function<void(const DesignRow&)>;

// One plot of that study, under a heading and any `controls`.
class DesignPanel : public PlotPanel {
public:
    void start_afresh();

protected:
    DesignPanel(const Document& document, const DesignInView& shown, const char* name, const QString& title);

    void lay_out(std::initializer_list<QWidget*> controls);
    [[nodiscard]] const DesignInView& shown() const { return m_shown; }

private:
    const DesignInView& m_shown;
};

// A tornado, Sobol's indices or a histogram.
class SpreadPanel : public DesignPanel {
public:
    using Maker = Curves (*)(const DesignStudy&, std::size_t quantity);

    // `if_empty` is shown in place of a plot with no bars.
    SpreadPanel(const Document& document, const DesignInView& shown, const char* name, const QString& title, Maker make,
                QString if_empty);

protected:
    void draw() override;

private:
    Maker m_make;
    QString m_if_empty;
};

// Any of the study's columns against any other. A click on a design opens it.
class ScatterPanel : public DesignPanel {
    Q_DECLARE_TR_FUNCTIONS(ScatterPanel)

public:
    ScatterPanel(const Document& document, const DesignInView& shown, DesignOpener open);

protected:
    void draw() override;

private:
    [[nodiscard]] DesignAxes axes() const;
    [[nodiscard]] std::optional<DesignRow> design_at(QPointF place) const;
    void probe();

    QComboBox* m_up;
    QComboBox* m_across;
    std::shared_ptr<const DesignStudy> m_drawn;
};

// The solution of the optimum, from its run among the project's.
class OptimumPanel : public DesignPanel {
    Q_DECLARE_TR_FUNCTIONS(OptimumPanel)

public:
    OptimumPanel(const Document& document, const DesignInView& shown);

protected:
    void draw() override;

private:
    Background m_drawing{this};
};

} // namespace pinnate::gui
