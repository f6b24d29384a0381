#include "problem/units/dimension_solver.hpp"

#include "expression/units.hpp"

#include <cmath>

namespace pinnate {

Powers Powers::times(const Powers& other, double power) const {
    constexpr double rounding = 1e-9;
    Powers product{combined(known, other.known, power), open};
    for (const auto& [index, own] : other.open) {
        product.open[index] += power * own;
        if (std::abs(product.open[index]) < rounding) {
            product.open.erase(index);
        }
    }
    return product;
}

Powers DimensionSolver::add_open() {
    m_solved.emplace_back();
    return {.open = {{static_cast<int>(m_solved.size()) - 1, 1}}};
}

Powers DimensionSolver::reduced(const Powers& powers) const {
    Powers result{powers.known};
    for (const auto& [index, power] : powers.open) {
        result = result.times(m_solved[index].value_or(Powers{.open = {{index, 1}}}), power);
    }
    return result;
}

bool DimensionSolver::equate(const Powers& a, const Powers& b) {
    Powers ratio = reduced(a.times(b, -1));
    if (ratio.open.empty()) {
        return ratio.known == Dimension{};
    }
    const auto [index, power] = *ratio.open.rbegin();
    ratio.open.erase(index);
    m_solved[index] = Powers{}.times(ratio, -1 / power);
    for (std::optional<Powers>& other : m_solved) {
        if (other && other->open.contains(index)) {
            other = reduced(*other);
        }
    }
    return true;
}

std::optional<Dimension> DimensionSolver::settled(const Powers& powers) const {
    const Powers result = reduced(powers);
    return result.open.empty() ? std::optional(result.known) : std::nullopt;
}

void DimensionSolver::close() {
    for (int index = 0; index < std::ssize(m_solved); ++index) {
        if (!m_solved[index]) {
            equate({.open = {{index, 1}}}, {});
        }
    }
}

} // namespace pinnate
