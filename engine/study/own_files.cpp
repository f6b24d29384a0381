#include <pinnate/files.hpp>
#include <pinnate/project.hpp>

#include <fmt/core.h>

namespace pinnate {
namespace {

namespace fs = std::filesystem;

bool is_same_file(const fs::path& one, const fs::path& other) {
    std::error_code missing;
    return fs::equivalent(one, other, missing);
}

bool holds_text(const fs::path& file, const std::string& text) {
    return fs::file_size(file) == text.size() && read_file(file, text.size()) == text;
}

} // namespace

void require_other_file(const fs::path& out, const fs::path& input) {
    if (is_same_file(out, input)) {
        throw InputError("The export is made from this file, and would replace it. Choose another name.",
                         {out.string()});
    }
}

void require_not_own_table(const fs::path& out, const Project& project, const fs::path& folder) {
    if (std::error_code missing; !fs::is_regular_file(out, missing)) {
        return;
    }
    const fs::path target = fs::canonical(out);
    const auto require_none_of = [&](const std::map<std::string, std::string>& tables) {
        for (const auto& [name, text] : tables) {
            const fs::path file = fs::path(name).filename();
            const bool is_named = is_same_file(out, out.parent_path() / file) || target.filename() == file ||
                                  is_same_file(out, folder / name);
            if (is_named || holds_text(target, text)) {
                throw InputError(fmt::format("The project reads '{}', and the export would replace it. Choose another "
                                             "name or, if this is some other file, delete it first.",
                                             name),
                                 {out.string()});
            }
        }
    };
    require_none_of(project.problem.files);
    require_none_of(project.overlays);
    const auto require_none_in = [&](const auto& results) {
        for (const auto& each : results) {
            require_none_of(each.problem.files);
        }
    };
    require_none_in(project.runs);
    require_none_in(project.sweeps);
    require_none_in(project.studies);
    require_none_in(project.designs);
}

} // namespace pinnate
