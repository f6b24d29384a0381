#pragma once

#include "explore/exploration.hpp"
#include "widgets/widgets.hpp"

#include <QFrame>

class QGridLayout;
class QScrollArea;

namespace pinnate::gui {

class ParameterSlider;

// A card with a slider for each parameter that has a range, and a button for each random function. It hides itself if
// there is neither.
class SlidersPanel : public QFrame {
    Q_OBJECT

public:
    SlidersPanel(const Document& document, Exploration& exploration, QAction& build_library);

private:
    struct Row {
        std::size_t parameter;
        ParameterSlider* slider;
        QLabel* value;
    };

    void follow_problem();
    void make_rows(const Problem& problem);
    void add_slider(QGridLayout& grid, int line, const Problem& problem, std::size_t index);
    void draw_anew(const std::string& function);
    void show_state();

    const Document& m_document;
    Exploration& m_exploration;
    QScrollArea* m_area;
    QLabel* m_hint;
    QLabel* m_caution;
    QWidget* m_build;
    QStringList m_offered; // the ranged parameters that the rows were made for
    std::vector<Row> m_rows;
    QTimer m_keys_resting; // keys have no letting go
};

} // namespace pinnate::gui
