#pragma once

#include "base/error.hpp"

#include <QPlainTextEdit>

#include <optional>

namespace pinnate::gui {

// A text editor for problem files, with colours, line numbers and one underlined mistake.
class ProblemEditor : public QPlainTextEdit {
    Q_OBJECT

public:
    ProblemEditor();

    void mark_mistake(const std::optional<Location>& location);

protected:
    void resizeEvent(QResizeEvent* event) override;
    bool eventFilter(QObject* watched, QEvent* event) override;

private:
    void fit_gutter();
    void draw_line_numbers();

    QWidget* m_gutter;
};

} // namespace pinnate::gui
