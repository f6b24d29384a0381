#pragma once

#include "panels/widgets.hpp"

#include <QWidget>

namespace pinnate::gui {

class Document;
class ProblemEditor;

// The gallery, the problem's text, and what reading it found.
class ProblemPanel : public QWidget {
    Q_OBJECT

public:
    explicit ProblemPanel(Document& document);

    [[nodiscard]] ProblemEditor& editor() const { return *m_editor; }

signals:
    void chosen(const QString& path);

private:
    void show_gallery_choice();
    void show_reading();

    Document& m_document;
    QComboBox* m_gallery;
    ProblemEditor* m_editor;
    QLabel* m_status;
    QTextBrowser* m_notes;
};

} // namespace pinnate::gui
