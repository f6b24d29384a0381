#include "export/caption.hpp"

#include "archive/json.hpp"

#include <nlohmann/json.hpp>

#include <algorithm>

namespace pinnate {
namespace {

Json problem_of(const Caption& caption) {
    Json ranges = Json::array();
    for (std::size_t input = 0; input < caption.ranges.size(); ++input) {
        const Interval range = caption.shown_range(input);
        ranges.push_back(Json::array({range.low, range.high}));
    }
    return {{"title", caption.title},
            {"coordinates", caption.inputs},
            {"ranges", ranges},
            {"fields", caption.fields},
            {"parameters", caption.parameters}};
}

Json values_of(const Caption& caption, bool varying) {
    Json values = Json::object();
    for (std::size_t index = 0; index < caption.values.size(); ++index) {
        if (const std::string& name = caption.parameters[index];
            (std::ranges::count(caption.varying, name) > 0) == varying) {
            values[name] = json_number(caption.values[index]);
        }
    }
    return values;
}

} // namespace

Interval Caption::shown_range(std::size_t input) const {
    const Unit unit = input < input_units.size() ? input_units[input] : Unit{};
    return {unit.from_si(ranges[input].low), unit.from_si(ranges[input].high)};
}

bool Caption::converts_inputs() const {
    return !std::ranges::all_of(input_units, &Unit::is_si);
}

std::map<std::string, std::string> metadata_of(const Caption& caption) {
    std::map<std::string, std::string> metadata{{"problem", json_text(problem_of(caption))},
                                                {"parameters", json_text(values_of(caption, false))},
                                                {"verdict", caption.verdict},
                                                {"tolerance", json_text(json_number(caption.tolerance))},
                                                {"error", json_text(json_number(caption.error))}};
    if (!caption.units.empty()) {
        metadata["units"] = json_text(caption.units);
    }
    if (!caption.varying.empty()) {
        metadata["member"] = json_text({{"parameters", values_of(caption, true)},
                                        {"verdict", caption.verdict},
                                        {"error", json_number(caption.error)}});
        metadata["verdict"] = caption.verdict == "verified" ? "unchecked" : caption.verdict;
        metadata["error"] = json_text(Json());
    }
    return metadata;
}

} // namespace pinnate
