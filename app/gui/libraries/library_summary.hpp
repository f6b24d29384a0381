#pragma once

#include <pinnate/library.hpp>

#include <QString>

namespace pinnate::gui {

class TextTable;

// Rich text on its conditions, ranges, contents, cost and accuracy.
// `modes` counts those of its reduced bases; 0 if that is not known.
QString summary_html(const Library& library, const Problem& family, std::size_t modes);

void tabulate_anchors(TextTable& table, const std::shared_ptr<const Library>& library, const Problem& family);
void tabulate_trials(TextTable& table, const std::shared_ptr<const Library>& library, const Problem& family);

} // namespace pinnate::gui
