#pragma once

#include "editor/completion.hpp"
#include "typeset/formula_view.hpp"

#include <QLineEdit>

namespace pinnate::gui {

// One line of a form.
class CellEdit : public QLineEdit {
public:
    enum class Style {
        Plain,
        Formula, // with completion
        Typeset, // and shown typeset until it has the focus
    };

    // `lexicon` outlives this.
    CellEdit(Style style, const Lexicon& lexicon);

    void show_value(const QString& value);
    // Underlines the word at a character, or else everything.
    void mark_mistake(std::optional<int> character, int length = 0);
    void clear_mistake();
    [[nodiscard]] QString marked_text() const { return text().mid(m_marked.first, m_marked.second - m_marked.first); }

protected:
    bool event(QEvent* event) override;
    void keyPressEvent(QKeyEvent* event) override;
    void paintEvent(QPaintEvent* event) override;
    void resizeEvent(QResizeEvent* event) override;

private:
    void typeset_text();
    void fit_height();
    void set_mistake(bool mistake);
    void underline(QPainter& painter) const;

    Style m_style;
    const Lexicon& m_lexicon;
    Completion m_completion{*this, [this](const QString& rest) { insert(rest); }};
    FormulaPicture m_picture;
    bool m_is_typeset = false;
    std::pair<qsizetype, qsizetype> m_marked;
};

} // namespace pinnate::gui
