#pragma once

#include "archive/json.hpp"

#include <pinnate/sweep.hpp>

#include <algorithm>

namespace pinnate {

template <typename Item, typename Write, typename Array = Json>
Array write_each(const std::vector<Item>& items, Write write) {
    Array array = Array::array();
    std::ranges::transform(items, std::back_inserter(array), write);
    return array;
}

template <typename Read>
auto read_each(const JsonView& array, Read read) {
    std::vector<decltype(read(array))> items;
    std::ranges::transform(array.items(), std::back_inserter(items), read);
    return items;
}

Json write_assessment(const Assessment& assessment);
Assessment read_assessment(const JsonView& view);

Json write_options(const SolveOptions& options);
SolveOptions read_options(const JsonView& view);

// All of a run but its problem and its model, as a project stores it.
Json write_run_record(const Run& run);
Run read_run_record(const JsonView& record);

// All of a sweep but its problem.
Json write_sweep_record(const Sweep& sweep);
Sweep read_sweep_record(const JsonView& record);

Json write_unit_names(const UnitNames& units);
// The record's "units", which an older one lacks.
UnitNames read_unit_names(const JsonView& record);

Ending read_ending(const JsonView& view);

} // namespace pinnate
