#pragma once

#include "geometry/csg/face.hpp"

#include <algorithm>
#include <span>
#include <vector>

namespace pinnate {

// A tree of boxes in three dimensions, for searches that allocate nothing.
class BoundsTree {
public:
    BoundsTree() = default;
    explicit BoundsTree(std::span<const Bounds> boxes);

    // Visits each box that passes `may_hold`, as must all boxes around it, until `visit` returns true. Says if it did.
    template <typename Test, typename Visit>
    bool search(Test may_hold, Visit visit) const {
        for (std::size_t index = 0; index < m_branches.size();) {
            const Branch& branch = m_branches[index];
            const bool passes = may_hold(branch.bounds);
            if (passes && branch.box >= 0 && visit(branch.box)) {
                return true;
            }
            index = passes ? index + 1 : branch.after;
        }
        return false;
    }

    // A box that is near the point, though perhaps not the nearest. There must be one.
    [[nodiscard]] int box_near(const Vector3& point) const;

private:
    // In depth-first order.
    struct Branch {
        Bounds bounds{};
        int after = 0; // the first branch that is no descendant
        int box = -1;  // of a leaf
    };

    void add_branch(std::span<std::pair<Bounds, int>> boxes);

    std::vector<Branch> m_branches;
};

// 0 inside.
inline double squared_distance(const Bounds& bounds, const Vector3& point) {
    double total = 0;
    for (int axis = 0; axis < 3; ++axis) {
        const double gap = std::max(std::max(bounds[axis].low - point[axis], point[axis] - bounds[axis].high), 0.0);
        total += gap * gap;
    }
    return total;
}

} // namespace pinnate
