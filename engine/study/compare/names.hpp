#pragma once

#include "archive/json.hpp"
#include "study/compare/study.hpp"

#include <array>

// The words that projects, tables and the command line share.
namespace pinnate {

inline constexpr auto budget_names =
    std::to_array<StoredName<StudyBudget>>({{StudyBudget::UntilTolerance, "tolerance"},
                                            {StudyBudget::UntilLoss, "loss"},
                                            {StudyBudget::EqualTime, "time"},
                                            {StudyBudget::EqualIterations, "iterations"}});

inline constexpr auto resource_names =
    std::to_array<StoredName<Resource>>({{Resource::Points, "points"},
                                         {Resource::Observations, "observations"},
                                         {Resource::TrainingTasks, "training-tasks"}});

inline constexpr auto zone_names =
    std::to_array<StoredName<TaskZone>>({{TaskZone::Inside, "inside"}, {TaskZone::Outside, "outside"}});

} // namespace pinnate
