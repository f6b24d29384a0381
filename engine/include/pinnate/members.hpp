#pragma once

// A library's answers for the members of its family, in about a millisecond each and with no training.

#include <pinnate/library.hpp>
#include <pinnate/solve.hpp>

#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

namespace pinnate {

struct MemberAnswer {
    std::vector<double> quantities; // the problem's, in its order
    ExpectedErrors estimate;
    // The least tolerance that the estimates of the fields and of all quantities meet. It is infinite outside the
    // library's ranges, and where there is no answer.
    double least_tolerance = 0;
};

// Threads may share one. Its answers are smooth in the parameters, so they can be differenced.
class Members {
public:
    // Nothing unless the library holds a reduced basis of the problem's family.
    static std::optional<Members> open(const Problem& problem, const std::shared_ptr<const Library>& library);

    // Both take the values of all the problem's parameters, as parameters_with() gives them.
    [[nodiscard]] MemberAnswer answer(std::span<const double> parameters) const;
    // Throws InputError where there is no answer.
    [[nodiscard]] Model model(std::span<const double> parameters) const;

    // The problem's values, with those at `indices` set. Parameters written in terms of these follow.
    [[nodiscard]] std::vector<double> parameters_with(std::span<const int> indices,
                                                      std::span<const double> values) const;

private:
    struct State;
    std::shared_ptr<const State> m_state;
};

// Of all its reduced bases.
struct BasisSize {
    std::size_t modes = 0;
    std::size_t anchors = 0; // the members that were solved in full
};

BasisSize size_of_bases(const Library& library);

// What a library's trials say that it is worth. Times are medians for one member.
struct LibraryWorth {
    std::size_t members = 0; // that it never saw, and that were checked
    std::size_t within_tolerance = 0;
    double member_seconds = 0;
    std::optional<double> scratch_seconds;
    std::optional<double> classical_seconds;
    std::optional<std::size_t> repaid_after; // members; none if it does not pay

    [[nodiscard]] bool pays() const { return repaid_after.has_value(); }
};

// Nothing if it has had no checked trial.
std::optional<LibraryWorth> worth_of(const Library& library);
// In a few sentences.
std::string describe(const LibraryWorth& worth);

} // namespace pinnate
