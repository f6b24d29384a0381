#pragma once

// What a run reports: its progress as it trains, how it ended, and the verdict of the check.

#include <pinnate/data.hpp>
#include <pinnate/model.hpp>

#include <cstddef>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

namespace pinnate {

// Why training ended. Each ending keeps the best weights so far, and none says that they are right: the verdict does.
enum class Ending { Converged, OutOfTime, OutOfIterations, Stalled, Diverged, Stopped };

// A few words for the user, such as "out of time".
std::string describe(Ending ending);

struct TermLoss {
    std::string name; // the equation or condition as written
    double loss = 0;  // a weighted mean square, in scaled units
};

// The state of training at one iteration.
struct HistoryEntry {
    int iteration = 0;
    double seconds = 0;
    double loss = 0;
    std::vector<TermLoss> terms;
    std::optional<double> error;  // once the check has a reference
    std::vector<double> unknowns; // the unknown numbers, in the problem's order
};

// An immutable snapshot of a run, which may be handed to another thread.
struct Progress {
    std::string activity; // such as "Levenberg-Marquardt" or "checking"
    HistoryEntry now;
    std::shared_ptr<const Model> model;        // never null
    std::shared_ptr<const Points> points;      // where the equations are enforced; may be null
    std::shared_ptr<const Solution> reference; // the check's, once it has one; for showing alone
};

// Called on the training thread, about 25 times a second at most.
using Observer = std::function<void(const Progress&)>;

// Something that was decided automatically, such as "network" and "3 x 20, tanh".
struct Choice {
    std::string name;
    std::string value;
};

// A word for scripts, such as "out-of-time".
const char* ending_name(Ending ending);

// Verified is within the tolerance, and Inaccurate is beyond it. Unchecked means that nothing could tell.
enum class Verdict { Verified, Inaccurate, Unchecked };

// "verified", "inaccurate" or "unchecked".
std::string describe(Verdict verdict);

// One of the problem's [quantities].
struct QuantityResult {
    std::string name;
    double value = 0;
    std::optional<double> error; // a bound on its distance from the truth
    bool verified = false;
    bool diverges = false;           // so that the value means nothing
    std::optional<double> deviation; // in a fit, the standard deviation that the unknowns' own give it
    std::string unit;                // of all three; empty for none
};

// The first part of the time, over which an answer is within the tolerance although no reference holds for all of it.
struct VerifiedPart {
    double until = 0;
    std::string span; // such as "up to t = 37.5"
};

// What the check, which is independent of training, says of a model.
struct Assessment {
    Verdict verdict = Verdict::Unchecked;
    // The worst field's |u - reference| / |reference - its mean|, in L2 over space and time, or L1 with shocks.
    std::optional<double> error;
    std::optional<double> plain_error; // the literature's |u - reference| / |reference|
    std::string checked_by;            // "exact", "classical", "second-solve" or "balance"; empty for no check
    std::string reason;                // one plain sentence on what was compared, or why nothing could be
    std::vector<QuantityResult> quantities;
    // Whether all that the check can judge is within the tolerance, even if some quantity is beyond it. Not stored.
    bool satisfied = false;
    bool has_shocks = false;                   // so that both errors are in L1
    std::optional<VerifiedPart> verified_part; // as in chaos; never beside Verdict::Verified
};

// With only the digits that its error supports: "48.43 ± 0.02 K", "48.43 (unchecked)" or "does not converge".
std::string describe(const QuantityResult& quantity);

// The model's values less those observed.
struct SensorMisfit {
    std::string name;
    std::string position; // such as "x = 0.25"; empty for the whole column
    std::size_t count = 0;
    double misfit = 0; // the root mean square
    double bias = 0;   // the mean
    std::string unit;  // of both; empty for none

    bool operator==(const SensorMisfit&) const = default;
};

} // namespace pinnate
