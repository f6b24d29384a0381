#pragma once

#include "typeset/typeset.hpp"

class QCompleter;
class QEvent;
class QKeyEvent;
class QWidget;

namespace pinnate::gui {

// What a problem's formulas may use.
struct Lexicon {
    Notation notation;
    QStringList words; // a function's ends in its opening bracket

    Lexicon() = default;
    explicit Lexicon(const ProblemText& text);
};

// The bounds of the word or sign at `position` of `line`, or of so many characters from there.
std::pair<qsizetype, qsizetype> word_at(const QString& line, qsizetype position, int length = 0);
// The position in `line` of its `count`th character, from 0. Some characters take two.
qsizetype position_of_character(const QString& line, int count);

bool asks_for_completion(const QKeyEvent& key);

// Offers to finish the word that is being typed in an editor. Return or Tab takes the offer.
class Completion {
public:
    // `insert` types its text at the cursor.
    Completion(QWidget& editor, std::function<void(const QString&)> insert);

    // For the editor's event(), before it acts. True if the event is not for the editor: it takes an offer, or is
    // the key for undoing, which is the document's to do.
    bool takes(QEvent& event);
    // After it has acted on a key. `before` is the formula up to the cursor, or null outside formulas.
    void follow(const QKeyEvent& pressed, const QString& before, const Lexicon& lexicon, const QRect& cursor);

private:
    void accept(const QString& word);
    [[nodiscard]] bool is_open() const;

    QWidget& m_editor;
    std::function<void(const QString&)> m_insert;
    QCompleter* m_completer = nullptr;
};

} // namespace pinnate::gui
