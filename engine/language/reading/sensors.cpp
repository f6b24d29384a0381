#include "language/reading/sensors.hpp"

#include "archive/csv_layout.hpp"

#include <pinnate/importing.hpp>

#include <fmt/core.h>

#include <algorithm>

namespace pinnate {
namespace {

constexpr std::size_t most_sensors = 2000;

Sensor read_sensor(Draft& draft, const std::string& header, const Passage& passage, const Location& location) {
    Parser parser(passage);
    draft.formulas.real(parser.formula());
    const Place place = read_place(draft, parser);
    if (place.surface != Place::Surface::None || place.where) {
        throw InputError("A sensor stands at a point, as in \"T at x = 0.02\". For a mean over a place, fit a field of "
                         "its own.",
                         location);
    }
    return {header, split_sensor(passage.text).first, place.fixed, location};
}

} // namespace

std::vector<Sensor> read_sensors(Draft& draft, const Entry& data, const CsvTable& table) {
    const std::span<const Entry> stated = data.section("sensors");
    std::vector<Sensor> sensors;
    const auto require_room = [&] {
        if (sensors.size() == most_sensors) {
            data.fail(fmt::format("A problem is limited to {} sensors.", most_sensors));
        }
    };
    for (const Entry& entry : stated) {
        require_room();
        sensors.push_back(
            located(entry.location, [&] { return read_sensor(draft, entry.key, entry.text(), entry.location); }));
    }
    const Vocabulary& vocabulary = draft.vocabulary;
    const Location& file = data.require("file").location;
    for (const std::string& header : stated.empty() ? table.headers : std::vector<std::string>()) {
        const std::string name(without_unit(header));
        const std::string place = place_in_header(header, vocabulary.names(Symbol::Kind::Coordinate));
        if (place.empty() || (vocabulary.find(name) == nullptr && !vocabulary.as_derivative(name)) ||
            std::ranges::count(sensors, header, &Sensor::header) > 0) {
            continue;
        }
        require_room();
        const Passage passage{fmt::format("{} at {}", name, place), [&](std::size_t /*offset*/) { return file; }};
        try {
            if (std::ranges::count(place, '[') != (vocabulary.has_units ? std::ranges::count(place, '=') : 0)) {
                throw InputError("The place has units only if the problem has.");
            }
            sensors.push_back(read_sensor(draft, header, passage, file));
        } catch (const InputError& mistake) {
            throw InputError(fmt::format("The header '{}' cannot be read as a sensor. {} Say what it is, as in "
                                         "sensors = {{ {} = \"{} at ...\" }}.",
                                         header, mistake.reason(), toml_string(header), name),
                             file);
        }
    }
    return sensors;
}

} // namespace pinnate
