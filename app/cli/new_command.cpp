#include "commands.hpp"
#include "terminal.hpp"

#include <pinnate/files.hpp>
#include <pinnate/templates.hpp>

#include <fmt/format.h>

namespace pinnate::cli {
namespace {

namespace fs = std::filesystem;

TemplateRequest request_from(const NewArguments& asked, const std::vector<std::string>& settings,
                             const fs::path& folder) {
    TemplateRequest request{.name = asked.name,
                            .shape = asked.shape,
                            .part_unit = asked.part_unit,
                            .is_axisymmetric = asked.is_axisymmetric,
                            .material = asked.material};
    if (asked.part) {
        request.part = fs::path(*asked.part).is_absolute() ? fs::path(*asked.part) : fs::proximate(*asked.part, folder);
    }
    for (const std::string& setting : settings) {
        const std::size_t equals = setting.find('=');
        if (equals == std::string::npos) {
            throw InputError(fmt::format("--set takes NAME=VALUE, but has '{}'.", setting));
        }
        request.values[std::string(trimmed(setting.substr(0, equals)))] = setting.substr(equals + 1);
    }
    return request;
}

} // namespace

Status new_command(const Arguments& arguments) {
    const fs::path out = arguments.out.value_or("");
    if (arguments.out && has_contents(out)) {
        throw InputError(fmt::format("'{}' exists already. Remove it, or name another file.", out.string()));
    }
    const fs::path folder = out.has_parent_path() ? out.parent_path() : ".";
    ProblemSource source{.name = arguments.out.value_or("new problem")};
    source.text = write_from_template(request_from(arguments.start, arguments.problem.settings, folder), folder);
    for (const std::string& condition : arguments.start.conditions) {
        try {
            source.text = with_condition(source, folder, parse_condition_request(condition));
        } catch (const InputError& mistake) {
            throw InputError(fmt::format("In '{}': {}", condition, mistake.reason()));
        }
    }
    try {
        sketch_problem(source, folder);
    } catch (const InputError& mistake) {
        throw InputError(mistake.reason()); // its place is in a file that was never written
    }
    arguments.out ? write_file(out, source.text) : fmt::print("{}", source.text);
    try {
        read_problem(source, folder);
    } catch (const InputError& mistake) {
        tell(fmt::format("It is not ready to solve yet. {}", mistake.reason()));
    }
    return Status::Done;
}

} // namespace pinnate::cli
