#pragma once

#include "typeset/math_box.hpp"

#include <QStringList>

namespace pinnate {
struct Problem;
class ProblemText;
} // namespace pinnate

namespace pinnate::gui {

// What is needed to tell a derivative, such as u_xx, from a name with a subscript.
struct Notation {
    QStringList fields;
    QStringList coordinates;
    QStringList vectors;
    QStringList declared; // which take the place of `normal` and `identity`

    bool operator==(const Notation&) const = default;
};

Notation notation_of(const ProblemText& text);

// A formula, an equation or a condition as it was written, in pieces between which a line may break. None if it does
// not parse, or is too long to be read as a picture.
std::vector<MathBox> typeset(const QString& formula, const Notation& notation);

// The pieces in lines of at most `width`, but for any that is wider alone.
MathBox break_lines(const std::vector<MathBox>& pieces, double width);

} // namespace pinnate::gui
