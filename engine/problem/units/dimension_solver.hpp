#pragma once

#include <pinnate/units.hpp>

#include <map>
#include <optional>
#include <vector>

namespace pinnate {

// A dimension that may still depend on others that are being inferred: known*(open 1)^power*(open 2)^power...
struct Powers {
    Dimension known;
    std::map<int, double> open;

    // This times other^power.
    [[nodiscard]] Powers times(const Powers& other, double power = 1) const;
};

// Infers dimensions from equations between them, which are linear in the powers, by Gauss-Jordan elimination.
class DimensionSolver {
public:
    Powers add_open();
    // False if they cannot be equal.
    bool equate(const Powers& a, const Powers& b);
    // Nothing while it is still open.
    [[nodiscard]] std::optional<Dimension> settled(const Powers& powers) const;
    // Whatever is still open has none.
    void close();

private:
    [[nodiscard]] Powers reduced(const Powers& powers) const;

    std::vector<std::optional<Powers>> m_solved; // in terms of those that are not
};

} // namespace pinnate
