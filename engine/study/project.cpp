#include "study/project.hpp"

#include "archive/files.hpp"
#include "model/model_file.hpp"
#include "model/source_file.hpp"
#include "study/run_record.hpp"

#include <nlohmann/json.hpp>

#include <algorithm>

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

Project load_or_start(const std::filesystem::path& path) {
    try {
        return has_contents(path) ? load_project(path) : Project();
    } catch (const InputError& error) {
        throw InputError(error.reason() + " It is left as it is: save under another name.", error.location());
    }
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

void require_room_for_run(const std::filesystem::path& path) {
    require_writable(path);
    load_or_start(path);
}

void add_run(const Run& run, const std::filesystem::path& path) {
    update_exclusively(path, [&] {
        Project project = load_or_start(path);
        // An edited text that was never run exists nowhere else, so it stays.
        const auto holds_text = [&](const Run& earlier) { return earlier.problem.text == project.problem.text; };
        if (project.problem.text.empty() || std::ranges::any_of(project.runs, holds_text)) {
            project.problem = run.problem;
        }
        project.runs.push_back(run);
        save_project(project, path);
    });
}

} // namespace pinnate
