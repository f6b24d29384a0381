#include "language/reading/parts.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace pinnate {
namespace {

constexpr std::size_t most_named_boundaries = 256;
constexpr std::size_t most_points_per_boundary = 256;

// Pieces of one name make one side.
void lift_sides(Shape& shape, std::vector<NamedSide>& sides) {
    for (NamedSide& side : std::exchange(shape.sides, {})) {
        side.name = side.name.empty() ? "" : usable_name(side.name);
        const auto known = std::ranges::find_if(
            sides, [&](const NamedSide& each) { return side.name.empty() ? each == side : each.name == side.name; });
        if (known == sides.end()) {
            sides.push_back(std::move(side));
        } else if (*known != side) {
            std::ranges::move(side.pieces, std::back_inserter(known->pieces));
        }
    }
    std::ranges::for_each(shape.parts, [&](Shape& part) { lift_sides(part, sides); });
}

std::vector<Expr> read_near_point(Draft& draft, const Entry& point) {
    const std::size_t dimensions = draft.problem.space().size();
    if (point.kind != Entry::Kind::List || point.items.size() != dimensions) {
        point.fail(fmt::format("Expected a point, such as {}, or a list of points.",
                               dimensions == 2 ? "[0, 5]" : "[0, 5, 10]"));
    }
    std::vector<Expr> position;
    position.reserve(dimensions);
    for (const Entry& each : point.items) {
        position.push_back(draft.formulas.size(each));
    }
    return position;
}

NamedSide read_boundary(Draft& draft, const Entry& entry) {
    if (!is_name(entry.key) || entry.key == "box" || entry.key == "boundary") {
        entry.fail_at_key(fmt::format("'{}' cannot name a boundary. Choose another name.", entry.key));
    }
    if (std::ranges::count(draft.file.section("shapes"), entry.key, &Entry::key) > 0) {
        entry.fail_at_key(fmt::format("'{}' already names a shape. Choose another name.", entry.key));
    }
    if (const std::size_t dimensions = draft.problem.space().size(); dimensions != 2 && dimensions != 3) {
        entry.fail_at_key("[boundaries] needs 2 or 3 space coordinates. Write a side as 'at x = 0'.");
    }
    if (entry.kind != Entry::Kind::Table) {
        entry.fail(fmt::format("Write a boundary as {} = {{ near = [0, 5] }}.", entry.key));
    }
    entry.allow_keys({"near"});
    const Entry& near = entry.require("near");
    NamedSide side{.name = entry.key, .location = near.location};
    const bool has_several = !near.items.empty() && near.items.front().kind == Entry::Kind::List;
    if (near.items.size() > most_points_per_boundary) {
        near.fail(fmt::format("A boundary is limited to {} points.", most_points_per_boundary));
    }
    for (const Entry& point : has_several ? std::span(near.items) : std::span(&near, 1)) {
        side.near.push_back(read_near_point(draft, point));
    }
    return side;
}

} // namespace

void gather_sides(Draft& draft, Shape& whole) {
    std::vector<NamedSide> sides;
    lift_sides(whole, sides);
    std::erase_if(sides, [&](const NamedSide& side) {
        return std::ranges::count(draft.file.section("shapes"), side.name, &Entry::key) > 0;
    });
    const std::span<const Entry> entries = draft.file.section("boundaries");
    if (entries.size() > most_named_boundaries) {
        entries.back().fail_at_key(fmt::format("[boundaries] is limited to {} names.", most_named_boundaries));
    }
    for (const Entry& entry : entries) {
        if (std::erase_if(sides, [&](const NamedSide& side) { return side.name == entry.key; }) > 0) {
            draft.note(
                fmt::format("'{}' is the entry of [boundaries], and not the side of that name in a file.", entry.key));
        }
        sides.push_back(read_boundary(draft, entry));
    }
    whole.sides = std::move(sides);
}

} // namespace pinnate
