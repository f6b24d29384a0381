#pragma once

#include "design/design_panels.hpp"

#include <QAction>

class QTextBrowser;

namespace pinnate::gui {

class TextTable;

// What one design study found, in words and in the plots that suit its kind.
class DesignResults : public QWidget {
    Q_OBJECT

public:
    explicit DesignResults(const Document& document);

    // It may be null.
    void show_study(std::shared_ptr<const DesignStudy> study);

signals:
    void design_wanted(const std::map<std::string, double>& settings);

private:
    QWidget* make_findings();
    void show_findings();
    void open(const DesignRow& design);

    DesignInView m_shown;
    QAction m_open{tr("Open")};
    QLabel* m_headline;
    QComboBox* m_quantity;
    QTextBrowser* m_findings;
    TextTable* m_front;
    std::vector<DesignPanel*> m_panels;
    std::vector<std::pair<QWidget*, DesignKind>> m_cards; // that show for one kind alone
};

} // namespace pinnate::gui
