#include "editor/text_editor.hpp"

#include "basics/text.hpp"
#include "basics/theme.hpp"
#include "document/draft.hpp"
#include "editor/mistake_note.hpp"

#include <pinnate/editing.hpp>

#include <QFontDatabase>
#include <QMimeData>
#include <QPainter>
#include <QRegularExpression>
#include <QScopedValueRollback>
#include <QSyntaxHighlighter>
#include <QTextBlock>

namespace pinnate::gui {
namespace {

class Highlighter : public QSyntaxHighlighter {
public:
    using QSyntaxHighlighter::QSyntaxHighlighter;

private:
    void highlightBlock(const QString& line) override {
        // One alternation, so that a # inside a string starts no comment.
        static const QRegularExpression token(
            R"((^\s*\[[\w.]+\])|("[^"]*"?|'[^']*'?)|(#.*)|(\b\w+(?=\s*=))|(\b\d[\d_.]*(?:[eE][-+]?\d+)?))");
        static const QRegularExpression place(R"(\b(?:at|on|where|elsewhere|periodic in)\b)");
        for (const QRegularExpressionMatch& match : token.globalMatch(line)) {
            const int kind = match.lastCapturedIndex();
            const std::array colours{theme::accent, theme::ink, theme::muted, theme::accent, theme::warning};
            QTextCharFormat format;
            format.setForeground(colours[kind - 1]);
            format.setFontWeight(kind == 1 ? QFont::Bold : QFont::Normal);
            setFormat(match.capturedStart(), match.capturedLength(), format);
            for (const QRegularExpressionMatch& word : place.globalMatch(match.captured(2))) {
                setFormat(match.capturedStart() + word.capturedStart(), word.capturedLength(), theme::good);
            }
        }
    }
};

} // namespace

TextEditor::TextEditor(Draft& draft)
    : m_draft(draft), m_gutter(new QWidget(this)), m_note(new MistakeNote("text_mistake", draft)) {
    setObjectName("editor");
    setAccessibleName(tr("Problem text"));
    setPlaceholderText(tr("Type or paste a problem here."));
    setFrameShape(NoFrame);
    setTabChangesFocus(true);
    setUndoRedoEnabled(false); // the document has the history
    QFont fixed = QFontDatabase::systemFont(QFontDatabase::FixedFont);
    fixed.setPointSizeF(font().pointSizeF());
    m_note->setFont(font());
    setFont(fixed);
    m_note->setParent(this);
    m_gutter->installEventFilter(this);
    fit_gutter();

    auto* highlighter = new Highlighter(document());
    theme::on_change(this, [this, highlighter] {
        const QScopedValueRollback following(m_is_following, true);
        highlighter->rehighlight();
        mark_mistake();
    });
    connect(this, &QPlainTextEdit::blockCountChanged, this, &TextEditor::fit_gutter);
    connect(this, &QPlainTextEdit::updateRequest, m_gutter, qOverload<>(&QWidget::update));
    connect(this, &QPlainTextEdit::updateRequest, this, &TextEditor::place_note);
    connect(this, &QPlainTextEdit::textChanged, this, [this] {
        if (const QString text = whole_text(); !m_is_following && text != to_text(m_draft.text()).remove('\r')) {
            m_draft.set_text(text.toStdString(), tr("typing"), objectName());
        }
    });
    connect(&draft, &Draft::edited, this, &TextEditor::show_text);
    connect(&draft, &Draft::read, this, &TextEditor::mark_mistake);
}

// toPlainText() would turn no-break spaces into plain ones.
QString TextEditor::whole_text() const {
    return document()->toRawText().replace(QChar::ParagraphSeparator, '\n').replace(QChar::LineSeparator, '\n');
}

// Only what differs is replaced, so that the view stays where it is and the cursor comes to the change.
void TextEditor::show_text() {
    const QString before = whole_text();
    const QString after = to_text(m_draft.text()).remove('\r');
    if (before != after) {
        const auto start = std::ranges::mismatch(before, after).in1 - before.begin();
        const auto end =
            std::mismatch(before.rbegin(), before.rend() - start, after.rbegin(), after.rend() - start).first -
            before.rbegin();
        const QScopedValueRollback following(m_is_following, true);
        QTextCursor cursor(document());
        cursor.setPosition(static_cast<int>(start));
        cursor.setPosition(static_cast<int>(before.size() - end), QTextCursor::KeepAnchor);
        cursor.insertText(after.mid(start, after.size() - start - end));
        setTextCursor(hasFocus() ? cursor : textCursor());
    }
    if (isVisible()) {
        try {
            m_lexicon = Lexicon(ProblemText(m_draft.text()));
        } catch (const InputError&) {
            return; // the names stay as they last were
        }
    }
}

void TextEditor::showEvent(QShowEvent* event) {
    QPlainTextEdit::showEvent(event);
    show_text();
}

QRegularExpressionMatch TextEditor::string_at_cursor() const {
    static const QRegularExpression string(R"re((\b(?:title|file|scale|system|strategy)\s*=\s*)?"([^"]*)"?|#.*)re");
    const int position = textCursor().positionInBlock();
    const QString line = textCursor().block().text();
    for (const QRegularExpressionMatch& match : string.globalMatch(line)) {
        if (match.capturedLength(1) == 0 && match.capturedStart(2) <= position && position <= match.capturedEnd(2)) {
            return match;
        }
    }
    return {};
}

QString TextEditor::formula_at_cursor() const {
    return string_at_cursor().captured(2);
}

bool TextEditor::event(QEvent* event) {
    return m_completion.takes(*event) || QPlainTextEdit::event(event);
}

void TextEditor::keyPressEvent(QKeyEvent* event) {
    QPlainTextEdit::keyPressEvent(event);
    const QRegularExpressionMatch string = string_at_cursor();
    const QString before = string.hasMatch()
                               ? ' ' + string.captured(2).left(textCursor().positionInBlock() - string.capturedStart(2))
                               : QString();
    m_completion.follow(*event, before, m_lexicon, cursorRect().translated(viewport()->pos()));
}

// Files that are dropped are the window's to open.
bool TextEditor::canInsertFromMimeData(const QMimeData* source) const {
    return !source->hasUrls() && QPlainTextEdit::canInsertFromMimeData(source);
}

void TextEditor::mark_mistake() {
    QList<QTextEdit::ExtraSelection> marks;
    if (const auto& mistake = m_draft.reading().mistake;
        mistake && m_draft.is_in_text(*mistake) && mistake->location().line > 0) {
        const Location& location = mistake->location();
        const QTextBlock block = document()->findBlockByNumber(std::min(location.line, blockCount()) - 1);
        const QString line = block.text();
        const auto [start, end] =
            word_at(line, location.column > 0 ? position_of_character(line, location.column - 1) : line.size(),
                    location.length);
        QTextEdit::ExtraSelection mark{QTextCursor(block), {}};
        mark.cursor.setPosition(block.position() + static_cast<int>(start));
        mark.cursor.setPosition(block.position() + static_cast<int>(end), QTextCursor::KeepAnchor);
        mark.format.setUnderlineStyle(QTextCharFormat::WaveUnderline);
        mark.format.setUnderlineColor(theme::bad);
        mark.format.setBackground(theme::tint(theme::bad));
        marks << mark;
        m_note->show_reason(to_text(mistake->reason()), mark.cursor.selectedText());
    }
    setExtraSelections(marks);
    place_note();
    m_gutter->update();
}

// Beneath the mistake, or above it, so long as it hides nothing that is being typed.
void TextEditor::place_note() {
    if (!extraSelections().isEmpty()) {
        QTextCursor end = extraSelections().constFirst().cursor;
        const int top = cursorRect(end).top();
        end.movePosition(QTextCursor::EndOfBlock);
        const int width = viewport()->width() - 8;
        const int height = m_note->heightForWidth(width);
        for (const int y : {cursorRect(end).bottom() + 3, top - height - 2}) {
            const QRect place(4, y, width, height);
            if (viewport()->rect().contains(place) && !(hasFocus() && place.intersects(cursorRect()))) {
                m_note->setGeometry(place.translated(viewport()->pos()));
                return m_note->show();
            }
        }
    }
    m_note->hide();
}

void TextEditor::reveal_mistake() {
    if (!extraSelections().isEmpty()) {
        setTextCursor(extraSelections().constFirst().cursor);
        centerCursor();
    }
    setFocus();
}

void TextEditor::fit_gutter() {
    const int width = fontMetrics().horizontalAdvance(QString::number(std::max(blockCount(), 10))) + 5;
    setViewportMargins(width, 0, 0, 0);
    m_gutter->setGeometry(0, 0, width, height());
}

void TextEditor::resizeEvent(QResizeEvent* event) {
    QPlainTextEdit::resizeEvent(event);
    fit_gutter();
}

bool TextEditor::eventFilter(QObject* watched, QEvent* event) {
    if (watched == m_gutter && event->type() == QEvent::Paint) {
        draw_line_numbers();
        return true;
    }
    return QPlainTextEdit::eventFilter(watched, event);
}

void TextEditor::draw_line_numbers() {
    QPainter painter(m_gutter);
    painter.setFont(font());
    const int marked = extraSelections().isEmpty() ? -1 : extraSelections().constFirst().cursor.blockNumber();
    for (QTextBlock block = firstVisibleBlock(); block.isValid(); block = block.next()) {
        const double top = blockBoundingGeometry(block).translated(contentOffset()).top();
        if (top > height()) {
            break;
        }
        painter.setPen(block.blockNumber() == marked ? theme::bad : theme::faint);
        painter.drawText(QRectF(0, top, m_gutter->width() - 4, fontMetrics().height()), Qt::AlignRight,
                         QString::number(block.blockNumber() + 1));
    }
}

} // namespace pinnate::gui
