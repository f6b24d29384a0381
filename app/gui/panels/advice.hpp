#pragma once

#include "document/recorded_run.hpp"

namespace pinnate::gui {

// What to try next, most promising first. Nothing for a verified run.
QStringList advise(const RecordedRun& recorded);

} // namespace pinnate::gui
