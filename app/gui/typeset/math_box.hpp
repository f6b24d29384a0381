#pragma once

#include <QPolygonF>
#include <QString>

#include <vector>

class QPainter;

namespace pinnate::gui {

// A piece of mathematics, laid out in units of the font's size. Its origin is the left end of its baseline, and y runs
// downwards.
struct MathBox {
    struct Run {
        QString text;
        bool italic = false;
        QPointF origin;
        double size = 1;
        double stretch = 1; // of its height, for brackets
        bool bold = false;
    };

    std::vector<Run> runs;
    std::vector<QPolygonF> strokes;
    double width = 0;
    double ascent = 0;
    double descent = 0;

    [[nodiscard]] double height() const { return ascent + descent; }
    // Adds `other` with its origin at `where`, and grows to hold it.
    void place(const MathBox& other, QPointF where, double scale = 1);
    MathBox& operator+=(const MathBox& next);
    // In the painter's pen colour, with the font `em` pixels large.
    void paint(QPainter& painter, QPointF origin, double em) const;
};

MathBox operator+(MathBox left, const MathBox& right);

namespace math {

MathBox upright(const QString& text);
MathBox italic(const QString& text);
// Upright, as vectors and tensors are.
MathBox bold(const QString& text);
MathBox space(double width);
MathBox fraction(const MathBox& numerator, const MathBox& denominator);
// Either script may be empty.
MathBox scripts(MathBox base, const MathBox& below, const MathBox& above);
// Between signs as tall as it is. Either may be empty.
MathBox fenced(const QString& open, const MathBox& inside, const QString& close);
MathBox root(const MathBox& inside);
// A sign such as the integral's, taller than the line.
MathBox large(const QString& sign, double height);
// Left-aligned, and centred on the line as a whole.
MathBox stack(const std::vector<MathBox>& lines);

// Rows of equal length, with each column centred.
MathBox grid(const std::vector<std::vector<MathBox>>& rows);

} // namespace math
} // namespace pinnate::gui
