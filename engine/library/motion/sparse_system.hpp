#pragma once

#include <memory>
#include <span>

namespace pinnate {

// A positive definite matrix with a row for each vertex of a coarse mesh or so, ready to solve with.
class SparseSystem {
public:
    // Those in one place add up.
    struct Entry {
        int row = 0;
        int column = 0;
        double value = 0;
    };

    SparseSystem(int size, std::span<const Entry> entries);

    void solve(std::span<double> right_side) const;

private:
    struct Factors;
    std::shared_ptr<const Factors> m_factors;
};

} // namespace pinnate
