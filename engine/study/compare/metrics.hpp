#pragma once

#include "study/compare/study.hpp"

// What a study's runs add up to, as docs/comparing.md defines it. Everything here takes an unfinished study too.
// A figure is NaN where there is nothing to measure, and a failed run counts with an infinite error and loss.
namespace pinnate {

// Each seed has its median over the tasks. These are the median, the least and the greatest of those.
struct SeedSpread {
    double median = 0;
    double low = 0;
    double high = 0;
};

// Each task has its median over the seeds. These are the five numbers of a candlestick of those.
struct TaskSpread {
    double least = 0;
    double lower_quartile = 0;
    double median = 0;
    double upper_quartile = 0;
    double greatest = 0;
};

// One contender on the tasks of one zone.
struct ContenderSummary {
    std::string name;
    std::size_t runs = 0;
    std::size_t reached = 0;
    std::size_t failed = 0;
    std::string failure;   // the first reason
    std::string optimiser; // all that its runs ended with

    // The seven spokes of the radar chart.
    SeedSpread epochs;
    SeedSpread trained_parameters;
    SeedSpread points;
    SeedSpread macs; // its complexity
    SeedSpread seconds;
    SeedSpread loss;
    SeedSpread error;

    TaskSpread task_errors;
    TaskSpread task_losses;
    double worst_error = 0; // the worst are of any one run
    double worst_loss = 0;
    double relative_l2 = 0; // the rest are medians, as in SeedSpread
    double worst_relative_l2 = 0;
    double absolute_error = 0;
    double worst_absolute_error = 0;
    double disparity = 0;
    double parameters = 0;
    double training_macs = 0;
    double observations = 0;
    double seconds_to_tolerance = 0; // infinite if most runs never got there

    // Against 'scratch'. The first three are percentages, and the fourth is a share of the tasks.
    double accuracy_improvement = 0;
    double epoch_speed_up = 0;
    double time_speed_up = 0;
    double negative_transfer = 0;

    // N tasks cost pretrain_seconds + N * seconds_per_task.
    double pretrain_seconds = 0;
    double pretrain_tasks = 0;
    double seconds_per_task = 0;
    std::optional<double> break_even_tasks; // a whole number; none for never
};

ContenderSummary summarise(const Study& study, const std::string& contender, TaskZone zone);
// In the order of contenders().
std::vector<ContenderSummary> summarise(const Study& study, TaskZone zone);

// A median, with the least and the greatest value, at one place along a chart.
struct BandPoint {
    double at = 0;
    double median = 0;
    double low = 0;
    double high = 0;
};

// Over all of its runs, from the time when each has an error. One that has ended keeps its last.
std::vector<BandPoint> error_against_time(const Study& study, const std::string& contender, TaskZone zone);
// Over seeds. `at` is the index of the task, for each that has a run.
std::vector<BandPoint> error_by_task(const Study& study, const std::string& contender);
// As in SeedSpread. `at` is the amount of the plan's resource; empty if the contender has no use for that.
std::vector<BandPoint> error_against_amount(const Study& study, const std::string& contender);

} // namespace pinnate
