#pragma once

// Solving one problem for many values of its parameters.

#include <pinnate/problem.hpp>
#include <pinnate/reports.hpp>
#include <pinnate/solve.hpp>
#include <pinnate/units.hpp>

#include <cstddef>
#include <filesystem>
#include <functional>
#include <span>
#include <stop_token>
#include <string>
#include <vector>

namespace pinnate {

class Communicator;

// The parameter values to solve for: a row per case, and a column per name.
struct SweepCases {
    std::vector<std::string> parameters;
    std::vector<std::vector<double>> rows;
    std::vector<std::string> notes; // on how their file was read; not stored
};

// `count` values from `low` to `high`, spaced by the parameter's scale.
struct Variation {
    std::string parameter;
    double low = 0;
    double high = 0;
    std::size_t count = 0;
};

// Every combination, with the last variation changing fastest. Both throw InputError.
SweepCases grid_of_cases(const Problem& problem, std::span<const Variation> variations);
SweepCases read_cases(const Problem& problem, const std::filesystem::path& csv);

struct SweepRow {
    std::size_t index = 0; // among the cases
    Assessment assessment; // with the quantities; a case that cannot be solved is unchecked, with the reason
    std::string strategy;
    double train_seconds = 0;
    double check_seconds = 0;
    std::optional<ExpectedErrors> estimate; // as in a Run
};

struct Sweep {
    ProblemSource problem;
    SolveOptions options;
    SweepCases cases;
    std::vector<std::string> quantities; // the problem's, then its unknown numbers
    std::vector<SweepRow> rows;          // in the cases' order; fewer than those if it was stopped
    UnitNames units;                     // of the parameters and quantities
};

// Solves each case, starting from the library and from the cases already solved. `on_row` is called on the training
// thread as each one ends, in whichever order they are taken. A case that cannot be solved has no strategy, and its run
// no model; if none can, InputError is thrown. A communicator's processes share the cases.
// `earlier` are the rows of the same sweep when it was interrupted, which are not solved again; the leader's count.
Sweep sweep(const Problem& problem, const SweepCases& cases, const SolveOptions& options,
            const std::function<void(const SweepRow&, const Run&)>& on_row = {}, const Observer& observer = {},
            const std::stop_token& stop = {}, Communicator* communicator = nullptr,
            std::span<const SweepRow> earlier = {});

// That sweep, before any case is solved.
Sweep start_sweep(const Problem& problem, const SweepCases& cases, const SolveOptions& options);

// Among `sweeps`, the unfinished one of the same problem, cases and options but for the threads. Null if there is none.
const Sweep* find_unfinished(std::span<const Sweep> sweeps, const Sweep& like);
// Adds a sweep, with its rows in order, at the end or in place of that one, whose other rows it keeps.
void add_or_continue(std::vector<Sweep>& sweeps, Sweep sweep);

// A row for each case that has ended.
std::string to_csv(const Sweep& sweep);

} // namespace pinnate
