#include "study/project.hpp"

#include "model/model_file.hpp"
#include "model/source_file.hpp"
#include "study/run_record.hpp"

#include <nlohmann/json.hpp>

namespace pinnate {
namespace {

constexpr Format project_format{.name = "project", .version = 1};
constexpr const char* index_entry = "project.json";
constexpr const char* record_entry = "/run.json";

std::string run_folder(std::size_t index) {
    return "runs/" + std::to_string(index);
}

void write_run(ArchiveWriter& archive, const std::string& folder, const Run& run) {
    Json record = write_run_record(run);
    record["problem"] = write_source(archive, run.problem);
    archive.add(folder + record_entry, json_text(record));
    write_model(archive, folder, *run.model);
}

Run read_run(ArchiveReader& archive, const std::string& folder) {
    const JsonView record(archive.read(folder + record_entry));
    Run run = read_run_record(record);
    run.problem = read_source(archive, record["problem"]);
    run.model = std::make_shared<Model>(read_model(archive, folder));
    return run;
}

} // namespace

void save_project(const Project& project, const std::filesystem::path& path) {
    ArchiveWriter archive(project_format);
    archive.add(index_entry,
                json_text({{"problem", write_source(archive, project.problem)}, {"runs", project.runs.size()}}));
    for (std::size_t i = 0; i < project.runs.size(); ++i) {
        write_run(archive, run_folder(i), project.runs[i]);
    }
    archive.save(path);
}

Project load_project(const std::filesystem::path& path) {
    Project project;
    ArchiveReader::open(path, project_format, [&](ArchiveReader& archive) {
        const JsonView index(archive.read(index_entry));
        project.problem = read_source(archive, index["problem"]);
        ModelMatcher matcher;
        for (std::size_t i = 0; i < index["runs"].count(); ++i) {
            const Run& run = project.runs.emplace_back(read_run(archive, run_folder(i)));
            matcher.require_match(*run.model, run.problem);
        }
    });
    return project;
}

} // namespace pinnate
