#pragma once

#include "panels/widgets.hpp"
#include "plots/slice.hpp"

#include <QObject>

class QScrollArea;
class QSlider;

namespace pinnate::gui {

// The widgets that choose a Slice: a row of boxes, and a slider for each coordinate that is on neither axis.
class SliceControls : public QObject {
    Q_OBJECT

public:
    explicit SliceControls(QObject* parent);

    // For the owner to place.
    [[nodiscard]] QWidget* boxes() const { return m_boxes; }
    [[nodiscard]] QWidget* sliders() const;

    // Keeps the user's choices if the problem offers the same ones as the last.
    void offer(const std::shared_ptr<const Problem>& problem);
    [[nodiscard]] Slice slice() const;

signals:
    void changed();

private:
    struct SliderRow {
        QWidget* row;
        QSlider* slider;
        QLabel* label;
    };

    void offer_axes();
    void keep_axes_apart(const QComboBox& chosen, QComboBox& other);
    void show_sliders();

    std::shared_ptr<const Problem> m_problem;
    QWidget* m_boxes;
    QComboBox* m_field;
    QComboBox* m_experiment;
    QComboBox* m_across;
    QComboBox* m_up;
    QScrollArea* m_slider_area;
    std::vector<SliderRow> m_sliders; // one per coordinate
    QStringList m_coordinates;
};

} // namespace pinnate::gui
