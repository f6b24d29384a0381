#pragma once

#include "panels/pacer.hpp"
#include "panels/widgets.hpp"

#include <QWidget>

class QStackedWidget;

namespace pinnate::gui {

class Document;

// A view of the document as one plot, or as words while there is nothing to plot. It draws only while it can be seen.
class PlotPanel : public QWidget {
    Q_OBJECT

public:
    // The plot as it is on the screen, at twice the resolution; null if there is none.
    [[nodiscard]] QImage picture();

protected:
    explicit PlotPanel(const Document& document);

    // Ends by calling show_plot() or show_words(), or throws.
    virtual void draw() = 0;

    [[nodiscard]] const Document& document() const { return m_document; }
    [[nodiscard]] QStackedWidget* canvas() const { return m_canvas; }
    void show_plot(QWidget* plot);
    void show_words(const QString& words);
    void redraw();
    void follow_progress();
    void showEvent(QShowEvent* event) override;

private:
    void draw_or_explain();

    const Document& m_document;
    QStackedWidget* m_canvas;
    QLabel* m_words;
    Pacer m_pacer{[this] {
        if (isVisible() && !window()->isMinimized()) {
            draw_or_explain();
        }
    }};
};

} // namespace pinnate::gui
