#pragma once

#include <QWidget>

class QListWidget;

namespace pinnate::gui {

class Document;

// The project's runs, oldest first.
class RunsPanel : public QWidget {
    Q_OBJECT

public:
    explicit RunsPanel(Document& document);

private:
    void refresh();

    Document& m_document;
    QListWidget* m_list;
};

} // namespace pinnate::gui
