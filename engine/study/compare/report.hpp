#pragma once

#include "study/compare/study.hpp"

namespace pinnate {

// Text alone, or a number with its text.
struct StudyCell {
    std::string text;             // rounded for reading; empty where there is nothing to measure
    std::optional<double> number; // to sort by, and for CSV; never NaN
};

struct StudyColumn {
    std::string key;     // as in JSON and CSV, such as "median_error"
    std::string heading; // for reading
};

struct StudyTable {
    std::vector<StudyColumn> columns;
    std::vector<std::vector<StudyCell>> rows;
};

// A row for each contender. The first column holds its name.
StudyTable summary_table(const Study& study, TaskZone zone);
// A row for each run.
StudyTable runs_table(const Study& study);
// With a column for each row, which suits a page better.
StudyTable transposed(const StudyTable& table);

// Whatever the cells hold stays text.
std::string to_csv(const StudyTable& table);
std::string to_markdown(const StudyTable& table);
std::string to_latex(const StudyTable& table);

// Which strategy pays, in a few plain sentences.
std::string recommendation(const Study& study);

// What is needed to repeat the study: as names with values, and as a line for a shell.
std::vector<Choice> study_settings(const Study& study);
std::string study_command(const Study& study);

} // namespace pinnate
