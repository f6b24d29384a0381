#pragma once

#include "compute/kernels.hpp"

#include <array>
#include <vector>

namespace pinnate {

// The derivatives that a pass carries, a channel each: those wanted, and the lower ones that they are made of.
// A derivative is an ascending list of coordinates.
struct JetPlan {
    explicit JetPlan(const std::vector<std::vector<int>>& wanted);

    [[nodiscard]] std::size_t size() const { return derivatives.size(); }
    [[nodiscard]] int channel_of(const std::vector<int>& derivative) const;

    std::vector<std::vector<int>> derivatives; // by ascending order, so the value comes first
    std::vector<Channel> channels;
    std::array<int, highest_order + 1> order_end{};
    std::vector<LeibnizTerm> leibniz;
    std::vector<int> leibniz_end;
};

} // namespace pinnate
