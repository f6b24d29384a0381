#include "study/project.hpp"

#include "archive/files.hpp"
#include "archive/json.hpp"
#include "expression/tape.hpp"
#include "model/model_file.hpp"
#include "study/evaluation.hpp"

#include <nlohmann/json.hpp>

namespace pinnate {
namespace {

Json describe_problem(const Problem& problem) {
    Json description{{"title", problem.title}, {"parameters", Json::array()}};
    const std::vector<double> values = problem.parameter_values();
    for (const Coordinate& coordinate : problem.coordinates) {
        description["coordinates"].push_back(coordinate.name);
        description["ranges"].push_back(
            Json::array({value_of(coordinate.low, values), value_of(coordinate.high, values)}));
    }
    for (const Field& solved : problem.fields) {
        description["fields"].push_back(solved.name);
    }
    for (const Parameter& parameter : problem.parameters) {
        description["parameters"].push_back(parameter.name);
    }
    return description;
}

std::string to_safetensors(const Run& run) {
    const StoredModel stored = store_model(*run.model);
    return encode_safetensors(stored.tensors, {{"format", "pinnate-model"},
                                               {"version", "1"},
                                               {"problem", json_text(describe_problem(solved_problem(run)))},
                                               {"model", stored.description},
                                               {"verdict", describe(run.assessment.verdict)}});
}

struct Exporter {
    std::string_view ending;
    std::string (*encode)(const Run&);
};

constexpr auto exporters = std::to_array<Exporter>({{".safetensors", to_safetensors}});

} // namespace

void export_run(const Run& run, const std::filesystem::path& path) {
    std::string supported;
    for (const Exporter& exporter : exporters) {
        if (path.extension() == exporter.ending) {
            write_file(path, exporter.encode(run));
            return;
        }
        supported.append(supported.empty() ? "" : ", ").append(exporter.ending);
    }
    throw InputError("The file's ending chooses the format, and these are supported: " + supported, {path.string()});
}

} // namespace pinnate
