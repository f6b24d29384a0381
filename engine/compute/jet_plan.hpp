#pragma once

#include "compute/kernels.hpp"

#include <array>
#include <vector>

namespace pinnate {

// A first or second derivative in a weighted sum.
struct Summand {
    std::vector<int> derivative;
    double factor = 1;
};

// The derivatives that a pass carries, a channel each: those wanted, and the lower ones that they are made of.
// A derivative is an ascending list of coordinates. A sum takes one more channel, the last, however many its summands.
struct JetPlan {
    explicit JetPlan(const std::vector<std::vector<int>>& wanted, std::vector<Summand> summands = {});

    [[nodiscard]] std::size_t size() const { return derivatives.size() + (sum.empty() ? 0 : 1); }
    [[nodiscard]] int channel_of(const std::vector<int>& derivative) const;

    std::vector<std::vector<int>> derivatives; // by ascending order, so the value comes first
    std::vector<Summand> sum;
    std::vector<Channel> channels;
    std::vector<SecondSummand> second_summands;
    std::array<int, highest_order + 1> order_end{};
    std::vector<LeibnizTerm> leibniz;
    std::vector<int> leibniz_end;
};

} // namespace pinnate
