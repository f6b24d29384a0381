#include "panels/plot_panel.hpp"

#include "document/document.hpp"
#include "theme.hpp"

#include <QLabel>
#include <QStackedWidget>

namespace pinnate::gui {

PlotPanel::PlotPanel(const Document& document)
    : m_document(document), m_canvas(new QStackedWidget), m_words(make_hint()) {
    m_words->setAlignment(Qt::AlignCenter);
    m_words->setMargin(16);
    m_words->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Ignored);
    m_canvas->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Ignored);
    m_canvas->setMinimumSize(270, 190);
    m_canvas->addWidget(m_words);
    connect(&document, &Document::runs_changed, this, &PlotPanel::redraw);
}

QImage PlotPanel::picture() {
    draw_or_explain();
    QWidget* plot = m_canvas->currentWidget();
    if (plot == m_words) {
        return {};
    }
    constexpr int density = 2;
    constexpr int margin = 8;
    QImage image(plot->size().grownBy({margin, margin, margin, margin}) * density, QImage::Format_RGB32);
    image.setDevicePixelRatio(density);
    image.fill(theme::paper);
    plot->render(&image, {margin, margin});
    return image;
}

void PlotPanel::show_plot(QWidget* plot) {
    m_canvas->setCurrentWidget(plot);
}

void PlotPanel::show_words(const QString& words) {
    m_words->setText(words);
    m_canvas->setCurrentWidget(m_words);
}

void PlotPanel::redraw() {
    m_pacer.request_now();
}

void PlotPanel::follow_progress() {
    connect(&m_document, &Document::progressed, this, [this] { m_pacer.request_soon(); });
}

void PlotPanel::showEvent(QShowEvent* /*event*/) {
    redraw();
}

void PlotPanel::draw_or_explain() {
    try {
        draw();
    } catch (const std::exception& failure) {
        show_words(tr("This cannot be drawn: %1").arg(failure.what()));
    }
}

} // namespace pinnate::gui
