#pragma once

#include "editor/cell_edit.hpp"

#include <pinnate/editing.hpp>

namespace pinnate::gui {

// One part of a problem file as a form: a row for each entry, with a cell for each column.
struct Section {
    struct Column {
        const char* name; // of its widgets
        QString label;
        Cell cell;
        int stretch = 1;
        CellEdit::Style style = CellEdit::Style::Plain;
        QString example;
        QStringList choices; // if there are any, the first holds while none is written
    };

    struct Addition {
        const char* name;
        QString label;
        std::function<KeyPath(ProblemText&)> add; // returns the new entry
    };

    // Something to do to an entry, besides removing it.
    struct Change {
        QString label;
        std::function<void(ProblemText&, const std::string& name)> make;
    };

    enum class Rows {
        Entries, // of the table or list at `path`
        Coordinates,
        Typed,     // among the shapes
        Files,     // the others there
        Numbers,   // among the parameters or the unknowns
        Functions, // the others there
        Fixed,     // `path` itself, always
        Itself,    // `path` itself, if it is written
    };

    enum class Display { None, Typeset, Numbered }; // a formula typeset beneath, or a condition's number before

    const char* name;
    QString title; // empty for a section that continues the one before
    KeyPath path;
    std::vector<Column> columns;
    std::vector<Addition> additions;
    Rows rows = Rows::Entries;
    Display display = Display::None;
    std::optional<Change> change;
    bool is_rare = false; // and so hidden while it is empty

    [[nodiscard]] std::vector<KeyPath> entries_in(const ProblemText& text) const;
};

// In the form's order.
std::vector<Section> problem_sections();

} // namespace pinnate::gui
