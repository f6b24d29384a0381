#include "study/surrogate/surrogate_units.hpp"

#include "archive/json.hpp"

#include <pinnate/units.hpp>

#include <nlohmann/json.hpp>

#include <algorithm>

namespace pinnate {
namespace {

// The tensor is [nodes, units, any].
void divide_by_scales(Tensor& tensor, std::span<const Unit> units) {
    for (std::size_t index = 0; index < tensor.values.size(); ++index) {
        tensor.values[index] /= units[index / tensor.shape[2] % units.size()].scale;
    }
}

void convert_part(SurrogatePart& part, std::span<const Unit> space, std::span<const Unit> fields, const Unit& time) {
    for (std::size_t row = 0; row < part.nodes() * space.size(); ++row) { // the first amplitude is 1
        part.motion.values[row * part.amplitudes()] -= space[row % space.size()].offset;
    }
    divide_by_scales(part.motion, space);
    divide_by_scales(part.modes, fields);
    for (std::size_t term = 0; term < part.weights.shape[0]; ++term) {
        for (std::size_t stop = part.first_stop(); stop < part.first_of_rest(); ++stop) {
            part.weights.values[term * part.outputs() + stop] /= time.scale;
        }
    }
}

} // namespace

void convert_units(Surrogate& surrogate, const Problem& family) {
    if (!has_units(family)) {
        return;
    }
    UnitNames names = unit_names(family);
    const auto units_of = [&](const std::vector<std::string>& all) {
        std::vector<Unit> units;
        for (const std::string& name : all) {
            if (!units.emplace_back(unit_of(family, name)).text.empty()) {
                names[name] = units.back().text;
            }
        }
        return units;
    };
    const std::vector<Unit> space = units_of(surrogate.coordinates);
    const std::vector<Unit> fields = units_of(surrogate.fields);
    const Unit time = surrogate.parts.front().stops > 0 ? units_of(surrogate.inputs).back() : Unit{};
    if (time.offset != 0) {
        throw InputError("A family whose time is a temperature can be exported only in K.");
    }
    for (SurrogatePart& part : surrogate.parts) {
        convert_part(part, space, fields, time);
    }
    Interval& last = surrogate.ranges.back();
    last = {time.from_si(last.low), time.from_si(last.high)};
    if (std::ranges::any_of(fields, [](const Unit& unit) { return unit.offset != 0; })) {
        std::ranges::transform(fields, std::back_inserter(surrogate.field_offsets),
                               [](const Unit& unit) { return unit.from_si(0.0); });
    }
    surrogate.metadata["units"] = json_text(names);
}

} // namespace pinnate
