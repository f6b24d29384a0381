#include "geometry/body/bounds_tree.hpp"

#include "geometry/vectors.hpp"

namespace pinnate {

BoundsTree::BoundsTree(std::span<const Bounds> boxes) {
    std::vector<std::pair<Bounds, int>> numbered;
    for (const Bounds& box : boxes) {
        numbered.emplace_back(box, numbered.size());
    }
    m_branches.reserve(2 * boxes.size());
    if (!numbered.empty()) {
        add_branch(numbered);
    }
}

void BoundsTree::add_branch(std::span<std::pair<Bounds, int>> boxes) {
    Bounds bounds = boxes.front().first;
    for (const auto& [own, box] : boxes) {
        bounds = bounds_of_both(bounds, own);
    }
    const std::size_t index = m_branches.size();
    m_branches.push_back({.bounds = bounds, .box = boxes.size() == 1 ? boxes.front().second : -1});
    if (boxes.size() > 1) {
        const int axis = std::ranges::max({0, 1, 2}, {}, [&](int c) { return bounds[c].length(); });
        const std::size_t half = boxes.size() / 2;
        std::ranges::nth_element(boxes, boxes.begin() + half, {},
                                 [axis](const auto& box) { return box.first[axis].middle(); });
        add_branch(boxes.first(half));
        add_branch(boxes.subspan(half));
    }
    m_branches[index].after = static_cast<int>(m_branches.size());
}

int BoundsTree::box_near(const Vector3& point) const {
    const auto gap = [&](std::size_t branch) { return squared_distance(m_branches[branch].bounds, point); };
    std::size_t branch = 0;
    while (m_branches[branch].box < 0) {
        const std::size_t second = m_branches[branch + 1].after;
        branch = gap(second) < gap(branch + 1) ? second : branch + 1;
    }
    return m_branches[branch].box;
}

} // namespace pinnate
