#pragma once

#include "plots/curves.hpp"
#include "plots/radar.hpp"

#include <pinnate/solve.hpp>

// Plain data for the plots, from what runs measured.
namespace pinnate::gui {

enum class Abscissa { Seconds, Iterations };

// Ends with the model that was kept, which need not be the last one tried, and with its checked error.
std::vector<HistoryEntry> whole_history(const Run& run);

struct OtherHistory {
    LegendEntry key;
    std::vector<HistoryEntry> entries;
};

// `scratch`, which may be empty, and the others are drawn behind.
Curves loss_curves(std::span<const HistoryEntry> history, std::span<const HistoryEntry> scratch,
                   std::span<const OtherHistory> others, double tolerance, Abscissa abscissa);

// Lets a crowded legend call equations and conditions by their numbers in the forms.
void number_terms(Curves& losses, const Problem& problem);

Curves unknown_curves(const Problem& problem, std::span<const HistoryEntry> history);

// With a band of one standard deviation, if that is known.
Curves law_curves(const LawResult& law);

// Either may be null.
Radar cost_radar(const Run* adapted, const Run* scratch);

QString name_of(Verdict verdict);
Hue hue_of(Verdict verdict);

} // namespace pinnate::gui
