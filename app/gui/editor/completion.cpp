#include "editor/completion.hpp"

#include "basics/text.hpp"

#include <pinnate/editing.hpp>
#include <pinnate/formula.hpp>

#include <QAbstractItemView>
#include <QCompleter>
#include <QKeyEvent>
#include <QRegularExpression>
#include <QStringListModel>

namespace pinnate::gui {

bool asks_for_completion(const QKeyEvent& key) {
    return key.key() == Qt::Key_Space && key.modifiers() == Qt::ControlModifier;
}

Lexicon::Lexicon(const ProblemText& text) : notation(notation_of(text)) {
    std::ranges::transform(declared_names(text), std::back_inserter(words), to_text);
    for (const QString& field : notation.fields) {
        for (const QString& by : notation.coordinates.mid(0, 8)) {
            words << field + '_' + by << field + '_' + by + by;
        }
        words << field + "_n";
    }
    for (const std::string& function : function_names()) {
        words << to_text(function) + '(';
    }
    words << QString("diff( grad( div( laplacian( dot( normal( delta( if( sech( integral( mean( maximum( minimum( sum( "
                     "product( conj( inside( pi at on where elsewhere and or not boundary box periodic disk( ellipse( "
                     "rectangle( polygon( ball( cuboid( cylinder(")
                 .split(' ');
    words << QString("transpose( trace( det( inverse( ddot( cross( outer( curl( norm( identity normal").split(' ');
    words.removeDuplicates();
}

std::pair<qsizetype, qsizetype> word_at(const QString& line, qsizetype position, int length) {
    if (length > 0) {
        return {position, position + position_of_character(line.mid(position), length)};
    }
    static const QRegularExpression word(R"(\G(?:"[^"]*"|\w+|\S))", QRegularExpression::UseUnicodePropertiesOption);
    const QRegularExpressionMatch match = word.match(line, position);
    return match.hasMatch() ? std::pair(position, match.capturedEnd()) : std::pair(qsizetype(0), line.size());
}

qsizetype position_of_character(const QString& line, int count) {
    qsizetype position = 0;
    for (; count > 0 && position < line.size(); --count) {
        position += line[position].isHighSurrogate() ? 2 : 1;
    }
    return position;
}

Completion::Completion(QWidget& editor, std::function<void(const QString&)> insert)
    : m_editor(editor), m_insert(std::move(insert)) {}

bool Completion::is_open() const {
    return m_completer != nullptr && m_completer->popup()->isVisible();
}

void Completion::accept(const QString& word) {
    m_completer->popup()->hide();
    m_insert(word.mid(m_completer->completionPrefix().size()));
}

bool Completion::takes(QEvent& event) {
    if (event.type() == QEvent::ShortcutOverride) {
        const auto& key = static_cast<QKeyEvent&>(event);
        const bool is_the_windows = key.matches(QKeySequence::Undo) || key.matches(QKeySequence::Redo);
        event.ignore();
        return is_the_windows;
    }
    const int key = event.type() == QEvent::KeyPress ? static_cast<QKeyEvent&>(event).key() : 0;
    if (!is_open() || (key != Qt::Key_Return && key != Qt::Key_Enter && key != Qt::Key_Tab)) {
        return false;
    }
    accept(m_completer->popup()->currentIndex().data().toString());
    event.accept();
    return true;
}

void Completion::follow(const QKeyEvent& pressed, const QString& before, const Lexicon& lexicon, const QRect& cursor) {
    static const QRegularExpression last_word(R"((?<![\w.])[^\W\d]\w*$)",
                                              QRegularExpression::UseUnicodePropertiesOption);
    const QString start = last_word.match(before).captured();
    const bool is_unfinished = start.size() > 1 && !lexicon.words.contains(start);
    const bool is_typing = is_open() || (!pressed.text().isEmpty() && pressed.text()[0].isPrint());
    const bool wanted = !before.isNull() && (asks_for_completion(pressed) || (is_unfinished && is_typing));
    if (wanted && m_completer == nullptr) {
        m_completer = new QCompleter(QStringList(), &m_editor);
        m_completer->setWidget(&m_editor);
        QObject::connect(m_completer, qOverload<const QString&>(&QCompleter::activated), &m_editor,
                         [this](const QString& word) { accept(word); });
    }
    if (wanted) {
        static_cast<QStringListModel*>(m_completer->model())->setStringList(lexicon.words);
        m_completer->setCompletionPrefix(start);
        m_completer->complete(QRect(cursor.topLeft(), QSize(150, cursor.height())));
        m_completer->popup()->setCurrentIndex(m_completer->completionModel()->index(0, 0));
    } else if (is_open()) {
        m_completer->popup()->hide();
    }
}

} // namespace pinnate::gui
