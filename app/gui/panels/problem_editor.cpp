#include "panels/problem_editor.hpp"

#include "theme.hpp"

#include <QFontDatabase>
#include <QPainter>
#include <QRegularExpression>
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
        static const QRegularExpression place(R"(\b(?:at|on|where|periodic in)\b)");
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

// The word or sign at a column, which counts characters from 1; the whole line if the column is not on one.
std::pair<qsizetype, qsizetype> span_at(const QString& line, int column) {
    qsizetype start = 0;
    for (int passed = 1; passed < column && start < line.size(); ++passed) {
        start += line[start].isHighSurrogate() ? 2 : 1;
    }
    static const QRegularExpression word(R"(\G(?:"[^"]*"|\w+|\S))");
    const QRegularExpressionMatch match = word.match(line, start);
    if (column == 0 || !match.hasMatch()) {
        return {0, line.size()};
    }
    return {start, match.capturedEnd()};
}

} // namespace

ProblemEditor::ProblemEditor() : m_gutter(new QWidget(this)) {
    setObjectName("editor");
    setAccessibleName(tr("Problem text"));
    setPlaceholderText(tr("Type a problem here, or choose one above."));
    setFrameShape(NoFrame);
    setTabChangesFocus(true);
    QFont fixed = QFontDatabase::systemFont(QFontDatabase::FixedFont);
    fixed.setPointSizeF(font().pointSizeF());
    setFont(fixed);
    new Highlighter(document());
    m_gutter->installEventFilter(this);
    connect(this, &QPlainTextEdit::blockCountChanged, this, &ProblemEditor::fit_gutter);
    connect(this, &QPlainTextEdit::updateRequest, m_gutter, qOverload<>(&QWidget::update));
    fit_gutter();
}

void ProblemEditor::mark_mistake(const std::optional<Location>& location) {
    QList<QTextEdit::ExtraSelection> marks;
    if (location && location->line > 0) {
        const QTextBlock block = document()->findBlockByNumber(std::min(location->line, blockCount()) - 1);
        const auto [start, end] = span_at(block.text(), location->column);
        QTextEdit::ExtraSelection mark{QTextCursor(block), {}};
        mark.cursor.setPosition(block.position() + start);
        mark.cursor.setPosition(block.position() + end, QTextCursor::KeepAnchor);
        mark.format.setUnderlineStyle(QTextCharFormat::WaveUnderline);
        mark.format.setUnderlineColor(theme::bad);
        mark.format.setBackground(theme::tint(theme::bad));
        marks << mark;
    }
    setExtraSelections(marks);
    m_gutter->update();
}

void ProblemEditor::fit_gutter() {
    const int width = fontMetrics().horizontalAdvance(QString::number(std::max(blockCount(), 10))) + 5;
    setViewportMargins(width, 0, 0, 0);
    m_gutter->setGeometry(0, 0, width, height());
}

void ProblemEditor::resizeEvent(QResizeEvent* event) {
    QPlainTextEdit::resizeEvent(event);
    fit_gutter();
}

bool ProblemEditor::eventFilter(QObject* watched, QEvent* event) {
    if (watched == m_gutter && event->type() == QEvent::Paint) {
        draw_line_numbers();
        return true;
    }
    return QPlainTextEdit::eventFilter(watched, event);
}

void ProblemEditor::draw_line_numbers() {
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
