#pragma once

#include "problem/points.hpp"

#include <array>
#include <compare>
#include <set>

namespace pinnate {

// Cells that tile a box of up to three dimensions, and lattices of bumps as fine as the cells that asked for them.
class BumpLattice {
public:
    // A place on a grid: along each axis, the box is cut into 2^level steps, and this is step `index`.
    struct Site {
        std::array<int, 3> level{};
        std::array<int, 3> index{};

        auto operator<=>(const Site&) const = default;
    };

    // Bumps wrap round the periodic axes.
    BumpLattice(Box box, std::vector<bool> periodic);

    [[nodiscard]] std::vector<Box> cells() const;
    // Each stands at the low corner of its site, and is about a step wide.
    [[nodiscard]] const std::set<Site>& bumps() const { return m_bumps; }
    [[nodiscard]] Box box_of(const Site& site) const;

    struct Mark {
        std::size_t cell;
        std::array<bool, 3> axes; // along which to halve it
    };

    // Gives each marked cell bumps of its own size or, if it has them, halves it and gives those to its halves. Nearby
    // cells are halved too, until none is too large to see the bumps that reach it. False if nothing was added.
    bool refine(const std::vector<Mark>& marks);

private:
    [[nodiscard]] std::vector<Site> halves(const Site& cell, const std::array<bool, 3>& axes) const;
    bool add_bumps(const Site& cell);
    void resolve_around(const Site& centre);

    Box m_box;
    std::vector<bool> m_periodic;
    std::vector<Site> m_cells;
    std::set<Site> m_bumps;
};

} // namespace pinnate
