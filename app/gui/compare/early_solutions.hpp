#pragma once

#include "compare/study_plots.hpp"

#include <stop_token>

namespace pinnate::gui {

// The task at which a study sets its solutions side by side. Finding it may take a classical solve.
struct ShownTask {
    std::shared_ptr<const Problem> problem;
    std::shared_ptr<const Solution> reference; // may be null
};

ShownTask find_shown_task(const Study& study, const std::stop_token& stop = {});

struct EarlyView {
    std::set<std::string> hidden; // contenders
    std::size_t field = 0;
    bool errors = false; // in place of the solutions; needs the reference

    bool operator==(const EarlyView&) const = default;
};

// Each strategy's answer after the same number of epochs: heat maps on one colour scale, or curves on one pair of axes.
// It evaluates networks, so the window makes it in the background.
StudyChart early_solutions(const Study& study, const ShownTask& task, const EarlyView& view,
                           const std::stop_token& stop = {});

} // namespace pinnate::gui
