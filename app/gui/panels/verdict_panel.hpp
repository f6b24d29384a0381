#pragma once

#include "panels/pacer.hpp"
#include "panels/widgets.hpp"
#include "verify/check.hpp"

#include <QWidget>

namespace pinnate::gui {

class Document;

QColor colour_of(Verdict verdict);
QString name_of(Verdict verdict);

// How the work in hand is going, or else the selected run's verdict and findings.
class VerdictPanel : public QWidget {
    Q_OBJECT

public:
    explicit VerdictPanel(const Document& document);

private:
    void refresh();

    const Document& m_document;
    QWidget* m_banner;
    QLabel* m_title;
    QLabel* m_error;
    QLabel* m_figures;
    QTextBrowser* m_details;
    QColor m_colour;
    QString m_html;
    Pacer m_pacer{[this] { refresh(); }};
};

} // namespace pinnate::gui
