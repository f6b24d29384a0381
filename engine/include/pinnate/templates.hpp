#pragma once

// Templates: data that write an ordinary problem file, and add conditions to it by their usual names.

#include <pinnate/editing.hpp>
#include <pinnate/problem.hpp>

#include <filesystem>
#include <map>
#include <optional>
#include <string>
#include <vector>

namespace pinnate {

// A number to ask the user for.
struct TemplateValue {
    std::string name;
    std::string label;
    std::string usual; // with its unit, such as "20[degC]"
};

// What the user typed, by name. A plain number takes the unit of the usual value, and "5 cm" is "5[cm]".
using TypedValues = std::map<std::string, std::string>;

struct Material {
    std::string name;
    std::string title;
    std::string source;
    std::map<std::string, std::string> properties; // with their units
};

// A ready shape to start on.
struct TemplateShape {
    std::string name;
    std::string title;
    std::string space; // "plane", "axisymmetric" or "solid"
    std::vector<TemplateValue> sizes;
};

// A condition on a side, or else something that a region has of its own, such as a source or a material.
struct TemplateCondition {
    std::string name;
    std::string summary;
    bool is_in_region = false;
    std::vector<TemplateValue> values;
    std::vector<Material> materials; // those that can give the values
};

struct ProblemTemplate {
    std::string name;
    std::string title;
    std::string summary;
    std::vector<std::string> spaces;
    std::vector<TemplateShape> shapes; // those in its spaces; the usual one is first, as in the next
    std::vector<Material> materials;
    std::vector<TemplateCondition> conditions; // in its last space
};

// By title.
std::vector<ProblemTemplate> problem_templates();
std::vector<Material> common_materials();

struct TemplateRequest {
    std::string name;
    // A ready shape's name, or a formula such as "disk(0, 0, 5[mm])". With no part either, the usual shape.
    std::string shape;
    std::optional<std::filesystem::path> part; // a geometry file, as the problem is to name it
    std::string part_unit;                     // for one that states none
    bool is_axisymmetric = false;              // of a plane formula or part, whose first coordinate is then the radius
    std::string material;                      // by default, the usual one
    TypedValues values;                        // of the sizes, and of the template's other parameters
};

// A problem file that lacks only its conditions, and names its template in a comment. A part is read from `folder`.
// Throws InputError for a request that does not fit the template.
std::string write_from_template(const TemplateRequest& request, const std::filesystem::path& folder = {});

// Those of the template that wrote this text; none for any other text.
std::vector<TemplateCondition> template_conditions(const ProblemText& text);

struct ConditionRequest {
    std::string name;
    // For a side, as a condition writes it, or "near [0, 7[mm], 10[mm]]". For a region, "in" and a shape's name or
    // formula.
    std::string place;
    TypedValues values;
    std::string material;
};

// From text such as "convection at x = L: h = 25, ambient = 20[degC]" or "material in core: copper".
ConditionRequest parse_condition_request(std::string_view text);

// The text of `source` with the condition, its values as parameters and its usual results as quantities, in place of
// any other at that place. Throws InputError if it does not fit there.
std::string with_condition(ProblemSource source, const std::optional<std::filesystem::path>& folder,
                           const ConditionRequest& request);

} // namespace pinnate
