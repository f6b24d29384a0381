#pragma once

#include "plots/curves.hpp"
#include "plots/radar_plot.hpp"
#include "study/run.hpp"

// Plain data for the plots, from what runs measured.
namespace pinnate::gui {

enum class Abscissa { Seconds, Iterations };

// `scratch`, which may be empty, is drawn behind.
Curves loss_curves(std::span<const HistoryEntry> history, std::span<const HistoryEntry> scratch, double tolerance,
                   Abscissa abscissa);

Curves unknown_curves(const Problem& problem, std::span<const HistoryEntry> history);

// Either may be null.
Radar cost_radar(const Run* adapted, const Run* scratch);

} // namespace pinnate::gui
