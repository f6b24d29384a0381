#pragma once

#include "study/run.hpp"

namespace pinnate {

// These two stand beside the strategies of every study. Gains are measured against the first.
inline constexpr const char* scratch_contender = "scratch";
inline constexpr const char* classical_contender = "classical";

// What ends a run, besides the bounds on its seconds and iterations.
enum class StudyBudget {
    UntilTolerance,
    UntilLoss,
    EqualTime,      // nothing else; needs a bound on seconds
    EqualIterations // likewise, on iterations
};

// What a study can hand out in several amounts, to show how the error depends on it.
enum class Resource { Points, Observations, TrainingTasks };

struct StudyPlan {
    std::vector<std::string> strategies; // with any options
    int tasks = 5;                       // inside the ranges. A fit, or a problem with no range, is its own one task
    int outside_tasks = 2;
    std::vector<std::string> held; // parameters that keep the problem's value in every task, though they have a range
    int seeds = 3;                 // counted up from options.seed
    SolveOptions options;          // for each run; the strategy and the three that a run does not keep are ignored
    StudyBudget budget = StudyBudget::UntilTolerance;
    double loss_goal = 0.05;              // for StudyBudget::UntilLoss
    std::optional<std::string> optimiser; // these two, for every run in place of those in [training]
    std::optional<int> points;
    // For each part that no library holds. With neither, ten times a run's bound, and at most 60 seconds.
    std::optional<double> pretrain_seconds;
    std::optional<int> pretrain_iterations;
    int snapshot_epochs = 100; // after which the solutions are set side by side; 0 for none
    // The tasks inside the ranges are run again with each of these amounts.
    Resource resource = Resource::Points;
    std::vector<int> amounts;
    std::map<std::string, double> truth; // of a fit's unknown numbers, where it is known
};

// The survey's own rule: Adam, until the loss is 0.05 or for 1,200 epochs.
StudyPlan with_survey_rule(StudyPlan plan);

// Throws InputError, naming the setting, its value and the rule broken.
void validate(const StudyPlan& plan);

// Whether a run ends once it reaches the tolerance or the loss, rather than use up its bound.
bool ends_at_goal(const StudyPlan& plan);

// 'scratch', the other strategies in their order, then the classical solver.
std::vector<std::string> contenders(const StudyPlan& plan);

// As on the command line, such as "training-tasks".
const char* resource_name(Resource resource);

} // namespace pinnate
