#pragma once

// Design studies: the best design under limits, the trade-off between two objectives, and sensitivity.
//
//     const DesignOutcome found = optimise(problem, {.objectives = {{"w*H"}}, .limits = {"rise <= 36"}}, {});
//     if (is_verified(found.study)) {
//         const std::map<std::string, double> best = found.study.settings(found.study.best, 0);
//     }

#include <pinnate/data.hpp>
#include <pinnate/problem.hpp>
#include <pinnate/reports.hpp>
#include <pinnate/solve.hpp>
#include <pinnate/units.hpp>

#include <cstddef>
#include <filesystem>
#include <functional>
#include <map>
#include <optional>
#include <stop_token>
#include <string>
#include <vector>

namespace pinnate {

struct SweepCases;

struct DesignObjective {
    std::string formula; // of quantities and parameters
    bool maximise = false;

    bool operator==(const DesignObjective&) const = default;
};

struct DesignRequest {
    // One for an optimum, and two for a front. Sensitivity takes none.
    std::vector<DesignObjective> objectives;
    // Such as "rise <= 36", "w < b" or "30 <= rise <= 36". Sensitivity counts the samples that meet them.
    std::vector<std::string> limits;
    // The parameters that a search may move, each within its range. By default, all that have one and are not set.
    std::vector<std::string> over;
    // For sensitivity: "k=normal(200, 10)", or likewise uniform(a, b) or loguniform(a, b). By default, every range.
    std::vector<std::string> scatter;
    // How many members to sample. By default, many more if a reduced basis answers for them than if each is solved.
    std::optional<std::size_t> samples;
};

enum class DesignKind { Optimum, Front, Sensitivity };

// A limit on one of a study's columns.
struct DesignLimit {
    std::size_t column = 0;
    bool is_upper = true;
    double bound = 0;
    // Where no design meets all limits and none was found to meet even this one, the value that came nearest.
    std::optional<double> nearest_alone;

    [[nodiscard]] bool is_met_by(double value) const { return is_upper ? value <= bound : value >= bound; }
};

// A share of a quantity's variance, with half the width of its 95% confidence interval.
struct SobolIndex {
    double value = 0;
    double uncertainty = 0;
};

// Of one parameter on one quantity. Whatever could not be found is NaN.
struct Influence {
    double derivative = 0; // at the problem's values
    SobolIndex first_order;
    SobolIndex total;
};

// How one quantity is spread as the parameters scatter.
struct QuantitySpread {
    double value = 0; // at the problem's values
    double mean = 0;
    double deviation = 0;
    std::vector<double> quantiles;     // at quantile_shares()
    std::vector<Influence> influences; // by parameter
};

std::vector<double> quantile_shares();

// Where a study's unchecked numbers came from.
struct DesignEffort {
    std::size_t evaluations = 0; // members asked for
    std::size_t solves = 0;      // of those, the ones that the library could not answer for
    std::size_t unconverged = 0; // of the solves, those that ended short of the tolerance
    std::size_t failures = 0;    // members with no answer
    std::size_t checks = 0;      // checked solves, besides
    double largest_estimate = 0; // of the errors in the library's answers that were used
    double library_seconds = 0;  // spent on finding, loading or building it
    double seconds = 0;          // after that
};

// Its tables have a column for each name and a row for each design, with NaN where there is no answer.
struct DesignStudy {
    DesignKind kind = DesignKind::Optimum;
    ProblemSource problem;
    SolveOptions options;
    DesignRequest request; // with the default `over` or `scatter` filled in

    // The parameters that vary, then the quantities, then any other formulas of the objectives and limits.
    std::vector<std::string> names;
    UnitNames units; // of those
    std::size_t parameter_count = 0;
    std::size_t quantity_count = 0;
    std::vector<std::size_t> objectives; // their columns
    std::vector<DesignLimit> limits;

    Columns samples;
    // The optimum, with its checked values, or the front in order of its first objective. If no design meets the
    // limits, the one that comes nearest.
    Columns best;
    std::optional<Assessment> check; // of the optimum

    std::vector<QuantitySpread> spreads;      // by quantity
    std::vector<double> parameter_deviations; // of their scatter

    std::string library; // as used; empty for none
    DesignEffort effort;
    bool stopped = false;
    std::vector<std::string> notes; // what else the user should know

    [[nodiscard]] bool meets_limits(const Columns& table, std::size_t row) const;
    // The varied parameters' values in a design.
    [[nodiscard]] std::map<std::string, double> settings(const Columns& table, std::size_t row) const;
};

inline std::size_t row_count(const Columns& table) {
    return table.empty() ? 0 : table.front().size();
}

struct DesignOutcome {
    DesignStudy study;
    std::optional<Run> run;                     // the checked solve of the optimum
    std::optional<std::filesystem::path> saved; // the library's file, if that was built or has gained a design
};

struct DesignProgress {
    std::string activity; // such as "building the library"
    double done = 0;      // of that activity, from 0 to 1
};

// Called on the study's own thread.
using DesignObserver = std::function<void(const DesignProgress&)>;

// Both use the library of `options`, or else build and install one within its seconds, which also bound each solve.
// With the library "none", they solve every member. Stopping keeps what was found. Both throw InputError.
DesignOutcome optimise(const Problem& problem, const DesignRequest& request, const SolveOptions& options,
                       const DesignObserver& observer = {}, const std::stop_token& stop = {});
DesignOutcome sensitivity(const Problem& problem, const DesignRequest& request, const SolveOptions& options,
                          const DesignObserver& observer = {}, const std::stop_token& stop = {});

// The study before anything is solved. Throws InputError, naming what is wrong with the request.
DesignStudy start_design_study(DesignKind kind, const Problem& problem, const DesignRequest& request,
                               const SolveOptions& options);

// The scatter that a parameter's range stands for, such as "uniform(1, 2)".
std::string default_scatter(const Parameter& parameter);

// Cases that fill the ranges evenly, in their scales. Parameters that are set stay as they are. Throws InputError.
SweepCases sampled_cases(const Problem& problem, std::size_t count, std::uint64_t seed);

// Whether the search has found a design that meets the limits.
bool is_feasible(const DesignStudy& study);
// Whether it is an optimum that meets them, and whose solve the check has verified.
bool is_verified(const DesignStudy& study);
// Whether the study did all that was asked, with no member short of the tolerance among the results.
bool is_complete(const DesignStudy& study);

// The share of the answered samples that meet a limit.
double share_meeting(const DesignStudy& study, const DesignLimit& limit);

// Such as "rise <= 36".
std::string describe(const DesignStudy& study, const DesignLimit& limit);
// A few words, such as "verified optimum" or "no feasible design".
std::string headline(const DesignStudy& study);
// In sentences: what cannot be met, what the numbers rest on, and the notes.
std::vector<std::string> remarks(const DesignStudy& study);

// A row for each design, the best first.
std::string to_csv(const DesignStudy& study);
// All but the samples and the checked solve, as one JSON object.
std::string to_json(const DesignStudy& study);
// One of those two, by the path's ending. Throws InputError for any other.
void export_design_study(const DesignStudy& study, const std::filesystem::path& path);

} // namespace pinnate
