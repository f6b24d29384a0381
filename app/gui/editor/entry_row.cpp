#include "editor/entry_row.hpp"

#include "basics/text.hpp"
#include "editor/sketch_view.hpp"
#include "widgets/parts.hpp"
#include "widgets/widgets.hpp"

#include <QBoxLayout>
#include <QMenu>
#include <QToolButton>

namespace pinnate::gui {

EntryRow::EntryRow(const Section& section, int index, const Lexicon& lexicon, Editor editor)
    : m_section(section), m_lexicon(lexicon), m_editor(std::move(editor)) {
    setObjectName(QString("%1_%2").arg(section.name).arg(index));
    auto* line = new QHBoxLayout;
    line->setSpacing(spacing);
    if (section.display == Section::Display::Numbered) {
        line->addWidget(make_condition_badge(index));
    }
    for (const Section::Column& column : section.columns) {
        QWidget* cell = m_cells.emplace_back(column.choices.isEmpty() ? make_cell(column) : make_choice(column));
        cell->setObjectName(objectName() + '_' + column.name);
        cell->setAccessibleName(section.title.isEmpty()
                                    ? column.label
                                    : tr("%1, row %2: %3").arg(section.title).arg(index + 1).arg(column.label));
        line->addWidget(cell, column.stretch);
    }
    if (section.rows != Section::Rows::Fixed) {
        line->addWidget(make_entry_button());
    }
    QVBoxLayout* lines = make_column(this);
    lines->setSpacing(0);
    lines->addLayout(line);
    if (section.display == Section::Display::Typeset) {
        m_typeset = new FormulaView;
        lines->addWidget(m_typeset);
    }
}

void EntryRow::write(const Section::Column& column, const QString& typed, const QString& source) {
    m_editor(
        tr("typing"), [&](ProblemText& text) { write_cell(text, m_entry, column.cell, typed.toStdString()); }, source);
}

QWidget* EntryRow::make_cell(const Section::Column& column) {
    auto* cell = new CellEdit(column.style, m_lexicon);
    cell->setPlaceholderText(column.example);
    connect(cell, &QLineEdit::textEdited, this,
            [=, this, &column] { write(column, cell->text(), cell->objectName()); });
    connect(cell, &QLineEdit::editingFinished, this, &EntryRow::cell_left);
    return cell;
}

QWidget* EntryRow::make_choice(const Section::Column& column) {
    QToolButton* button = make_quiet_button({}, {}, column.label);
    button->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Fixed);
    button->setMenu(new QMenu(button));
    for (const QString& choice : column.choices) {
        const QString written = choice == column.choices.front() ? QString() : choice;
        button->menu()
            ->addAction(choice, this, [=, this, &column] { write(column, written, {}); })
            ->setObjectName(objectName() + '_' + column.name + '_' + choice);
    }
    return button;
}

QWidget* EntryRow::make_entry_button() {
    const auto remove = [this] {
        m_editor(tr("removing an entry"), [this](ProblemText& text) { remove_entry(text, m_entry); }, {});
    };
    const auto& change = m_section.change;
    QToolButton* button = change
                              ? make_quiet_button(objectName() + "_more", "⋯", tr("%1, or remove").arg(change->label))
                              : make_quiet_button(objectName() + "_remove", "×", tr("Remove"));
    button->setFixedWidth(button_width);
    if (!change) {
        connect(button, &QToolButton::clicked, this, remove);
        return button;
    }
    button->setMenu(new QMenu(button));
    button->menu()
        ->addAction(change->label, this,
                    [this, &change] {
                        m_editor(tr("moving an entry"), [&](ProblemText& text) { change->make(text, m_entry.back()); },
                                 {});
                    })
        ->setObjectName(objectName() + "_change");
    button->menu()->addAction(tr("Remove"), this, remove);
    return button;
}

void EntryRow::show_entry(const ProblemText& text, KeyPath entry, const QString& typing) {
    m_entry = std::move(entry);
    for (std::size_t index = 0; index < m_cells.size(); ++index) {
        const Section::Column& column = m_section.columns[index];
        const QString value = to_text(read_cell(text, m_entry, column.cell));
        if (auto* button = qobject_cast<QToolButton*>(m_cells[index])) {
            button->setText((value.isEmpty() ? column.choices[0] : QString(value).replace('&', "&&")) + " ▾");
        } else if (m_cells[index]->objectName() != typing) {
            static_cast<CellEdit*>(m_cells[index])->show_value(value);
        }
    }
    if (m_typeset != nullptr) {
        m_typeset->show_formulas({to_text(text.value(m_entry))}, m_lexicon.notation);
    }
}

CellEdit* EntryRow::cell_at(const ProblemText& text, const ProblemText::Position& position) const {
    for (std::size_t index = 0; index < m_cells.size(); ++index) {
        const Cell& cell = m_section.columns[index].cell;
        const KeyPath path = path_of(text, m_entry, cell);
        const bool is_name = cell.kind == Cell::Kind::Name;
        const bool is_list = cell.kind == Cell::Kind::Names || cell.kind == Cell::Kind::Points;
        const bool holds = is_list ? starts_with(position.path, path) : position.path == path;
        if (holds && is_name == position.in_key && m_section.columns[index].choices.isEmpty()) {
            return static_cast<CellEdit*>(m_cells[index]);
        }
    }
    return nullptr;
}

CellEdit& EntryRow::main_cell() const {
    const bool names_a_formula =
        m_cells.size() == 2 || (m_cells.size() > 2 && m_cells[1]->objectName().endsWith("_formula"));
    return static_cast<CellEdit&>(*m_cells[names_a_formula ? 1 : 0]);
}

} // namespace pinnate::gui
