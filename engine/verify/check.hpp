#pragma once

#include "problem/solution.hpp"

#include <stop_token>

namespace pinnate {

enum class Verdict { Verified, Inaccurate, Unchecked };

// "verified", "inaccurate" or "unchecked".
std::string describe(Verdict verdict);

struct QuantityResult {
    std::string name;
    double value = 0;
    std::optional<double> error; // absolute, against the reference
};

struct Assessment {
    Verdict verdict = Verdict::Unchecked;
    // The worst field's |u - reference| / |reference - its mean|, in L2 over space and time.
    std::optional<double> error;
    std::optional<double> plain_error; // the literature's |u - reference| / |reference|
    std::string checked_by;            // "exact", "classical" or "second-solve"; empty for no check
    std::string reason;                // one plain sentence on what was compared, or why nothing could be
    std::vector<QuantityResult> quantities;
};

// An independent answer to one problem, computed once, against which any number of candidates can be judged.
class Check {
public:
    // Finds a reference several times finer than `tolerance`, within `seconds`, which may be infinite: the work is
    // bounded anyway. Failing to find one is no error; assess() then says why.
    Check(const Problem& problem, double tolerance, double seconds, const std::stop_token& stop = {});

    // Null if there is none.
    [[nodiscard]] std::shared_ptr<const Solution> reference() const;
    // A quick estimate from a few thousand points, for live plots and for deciding when to call assess().
    [[nodiscard]] std::optional<double> rough_error(const Solution& candidate) const;
    [[nodiscard]] Assessment assess(const Solution& candidate) const;

private:
    struct State;
    std::shared_ptr<const State> m_state;
};

} // namespace pinnate
