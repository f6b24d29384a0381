#include "language/templates/catalogue.hpp"

#include <pinnate/parts.hpp>
#include <pinnate/units.hpp>

#include <fmt/format.h>

#include <algorithm>

namespace pinnate {
namespace {

struct StartingShape {
    std::string space;
    std::string text; // what follows the heading [domain]
    std::vector<TemplateValue> sizes;
};

std::vector<std::string> coordinates_of_space(const std::string& space) {
    if (space == "solid") {
        return {"x", "y", "z"};
    }
    return space == "plane" ? std::vector<std::string>{"x", "y"} : std::vector<std::string>{"r", "z"};
}

// Its ranges follow from it.
StartingShape own_shape(const TemplateRequest& request, bool is_solid, const std::string& spelling) {
    if (is_solid && request.is_axisymmetric) {
        throw InputError("A body of revolution is given by its plane section, but this shape is a solid.");
    }
    const std::string space = is_solid ? "solid" : request.is_axisymmetric ? "axisymmetric" : "plane";
    return {space, fmt::format("coordinates = {}\n{}shape = \"part\"\n\n[shapes]\npart = {}\n",
                               toml_list(names_of(coordinates_of_space(space), toml_string)),
                               request.is_axisymmetric ? "system = \"cylindrical\"\n" : "", spelling)};
}

StartingShape shape_from_part(const TemplateRequest& request, const std::filesystem::path& folder) {
    if (!request.shape.empty()) {
        throw InputError("Give a shape or a part, not both.");
    }
    const PartSummary part = summarise_part(folder / *request.part);
    std::string spelling = "{ file = " + toml_string(request.part->string());
    if (!request.part_unit.empty()) {
        metres_in(request.part_unit);
        spelling += ", unit = " + toml_string(request.part_unit);
    } else if (part.unit.empty()) {
        throw InputError(fmt::format("'{}' does not state its unit of length. Give one, such as mm.",
                                     request.part->filename().string()));
    }
    return own_shape(request, part.dimensions == 3, spelling + " }");
}

StartingShape starting_shape(const TemplateRequest& request, const std::filesystem::path& folder) {
    if (request.part) {
        return shape_from_part(request, folder);
    }
    if (!request.part_unit.empty()) {
        throw InputError("A unit of length is for a part from a file. Write a typed shape's sizes as 5[mm].");
    }
    if (request.shape.find('(') != std::string::npos) {
        const auto calls = [&](const char* name) { return request.shape.find(name) != std::string::npos; };
        return own_shape(request, calls("ball") || calls("cuboid") || calls("cylinder"), toml_string(request.shape));
    }
    const Entry shapes = read_ready_shapes();
    const std::string name =
        request.shape.empty() ? TemplateFile(request.name).entry().require("shape").text().text : request.shape;
    require_known(name, names_of(shapes.table(), &Entry::key), "shape");
    const TemplateShape ready = describe_shape(shapes.require(name));
    if (request.is_axisymmetric && ready.space != "axisymmetric") {
        throw InputError(fmt::format("The shape '{}' has no axis. Choose one that has, or type its section.", name));
    }
    return {ready.space, shapes.require(name).require("text").text().text, ready.sizes};
}

} // namespace

std::string write_from_template(const TemplateRequest& request, const std::filesystem::path& folder) {
    const StartingShape shape = starting_shape(request, folder);
    const TemplateFile file(request.name, shape.space);
    if (std::ranges::count(file.spaces(), shape.space) == 0) {
        throw InputError(fmt::format("The template '{}' takes shapes that are {}, but this one is {}.", request.name,
                                     fmt::join(file.spaces(), " or "), shape.space));
    }
    Words words = file.words(request.material);
    words["geometry"] = "[domain]\n" + shape.text;
    words["sizes"] = "";
    for (const TemplateValue& size : shape.sizes) {
        words["sizes"] += fmt::format("{} = {}\n", size.name, toml_string(size.usual));
    }
    for (const std::string& name : coordinates_of_space(shape.space)) {
        words["lengths"] += name + " = \"mm\"\n";
    }
    ProblemText text(fmt::format("{}{}\n{}title = {}\n{}", template_comment, request.name,
                                 words.contains("material") ? "# Material: " + words["material"] + '\n' : "",
                                 toml_string(file.entry().require("title").text().text),
                                 filled(file.entry().require("text").text().text, words)));
    for (const auto& [name, typed] : request.values) {
        require_known(name, names_in(text, {"parameters"}), "parameter");
        const auto size = std::ranges::find(shape.sizes, name, &TemplateValue::name);
        text.set({"parameters", name},
                 value_spelling(typed, size != shape.sizes.end()
                                           ? *size
                                           : TemplateValue{name, name, text.value({"parameters", name})}));
    }
    return text.text();
}

} // namespace pinnate
