#pragma once

#include <pinnate/editing.hpp>

#include <functional>

class QMenu;
class QString;

namespace pinnate::gui {

// Offers the conditions that a side has and, unless `add` is empty, the usual ones. `add` gets the text of one, and
// `edit` its index.
void fill_side_menu(QMenu& menu, const Sketch::Side& side, const ProblemText& text,
                    const std::function<void(const QString&)>& add, const std::function<void(int)>& edit);

} // namespace pinnate::gui
