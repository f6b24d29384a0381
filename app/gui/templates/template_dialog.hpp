#pragma once

#include <pinnate/problem.hpp>

class QWidget;

namespace pinnate::gui {

// Asks for a template, a shape and a material. The source holds any part's file. Nothing if the user cancels.
std::optional<ProblemSource> ask_for_template(QWidget& parent);

} // namespace pinnate::gui
