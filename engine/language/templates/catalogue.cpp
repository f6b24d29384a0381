#include "language/templates/catalogue.hpp"

#include "base/suggestion.hpp"

#include <pinnate/files.hpp>
#include <pinnate/units.hpp>

#include <fmt/core.h>

#include <algorithm>
#include <set>

namespace pinnate {
namespace {

constexpr std::size_t largest_template = 1 << 20;

std::filesystem::path template_folder() {
    return resource_folder() / "templates";
}

Entry read_template_file(const std::filesystem::path& path) {
    return parse_toml(std::make_shared<const ProblemSource>(
        ProblemSource{.name = path.string(), .text = read_file(path, largest_template)}));
}

std::vector<std::string> template_names() {
    return names_of(list_files(template_folder(), ".toml"), [](const auto& path) { return path.stem().string(); });
}

Entry read_template(const std::string& name) {
    require_known(name, template_names(), "template");
    Entry own = read_template_file(template_folder() / (name + ".toml"));
    if (const Entry* like = own.find("like")) {
        for (Entry& inherited : read_template_file(template_folder() / (like->text().text + ".toml")).items) {
            if (own.find(inherited.key) == nullptr) {
                own.items.push_back(std::move(inherited));
            }
        }
    }
    return own;
}

std::string text_at(const Entry& table, std::string_view key) {
    const Entry* entry = table.find(key);
    return entry != nullptr ? entry->text().text : "";
}

TemplateValue value_from(const std::string& name, const Entry& pair, const Words& words) {
    return {name, filled(pair.list().front().text().text, words), filled(pair.list().back().text().text, words)};
}

// Those that have every property that the text asks for; none if it asks for none.
std::vector<Material> materials_for(std::string_view text) {
    std::vector<Material> materials = common_materials();
    std::set<std::string> wanted;
    for (const Material& material : materials) {
        for (const auto& [property, value] : material.properties) {
            if (holds_word(text, property)) {
                wanted.insert(property);
            }
        }
    }
    std::erase_if(materials, [&](const Material& material) {
        return wanted.empty() || !std::ranges::all_of(wanted, [&](const auto& property) {
                   return material.properties.contains(property);
               });
    });
    return materials;
}

template <typename Item>
void put_first(std::vector<Item>& items, const std::string& name) {
    std::ranges::stable_partition(items, [&](const Item& item) { return item.name == name; });
}

} // namespace

TemplateFile::TemplateFile(const std::string& name, std::string space)
    : m_entry(read_template(name)), m_space(space.empty() ? spaces().back() : std::move(space)) {}

std::vector<std::string> TemplateFile::spaces() const {
    return names_of(m_entry.require("spaces").list(), [](const Entry& each) { return each.text().text; });
}

const Entry* TemplateFile::pick(const Entry& entry) const {
    return entry.kind == Entry::Kind::Table ? entry.find(m_space) : &entry;
}

std::vector<Material> TemplateFile::materials() const {
    std::vector<Material> materials = materials_for(text_at(m_entry, "text"));
    put_first(materials, text_at(m_entry, "material"));
    return materials;
}

Words TemplateFile::words(const std::string& material) const {
    const bool has_axis = m_space == "axisymmetric";
    Words words{{"first", has_axis ? "r" : "x"},
                {"second", has_axis ? "z" : "y"},
                {"per_depth", m_space == "plane" ? "/m" : ""}};
    for (const Entry& word : m_entry.section("words")) {
        words[word.key] = pick(word)->text().text;
    }
    const std::vector<Material> known = materials();
    if (!material.empty()) {
        require_known(material, names_of(known, &Material::name), "material");
    }
    if (!known.empty()) {
        const Material& chosen =
            material.empty() ? known.front() : *std::ranges::find(known, material, &Material::name);
        words.insert(chosen.properties.begin(), chosen.properties.end());
        words["material"] = chosen.title;
    }
    return words;
}

TemplateCondition TemplateFile::describe(const Entry& condition, bool is_in_region, const std::string& material) const {
    TemplateCondition result{condition.key, text_at(condition, "summary"), is_in_region};
    const Words known = words(material);
    std::string written;
    for (const Entry& value : condition.section("values")) {
        if (const Entry* pair = pick(value)) {
            result.values.push_back(value_from(value.key, *pair, known));
            written += pair->list().back().text().text;
        }
    }
    if (!materials_for(written).empty()) {
        result.materials = materials();
    }
    return result;
}

std::vector<TemplateCondition> TemplateFile::conditions() const {
    std::vector<TemplateCondition> all;
    for (const bool is_in_region : {false, true}) {
        for (const Entry& condition : m_entry.section(is_in_region ? "regions" : "conditions")) {
            all.push_back(describe(condition, is_in_region));
        }
    }
    return all;
}

std::optional<TemplateFile> template_of(const ProblemText& text) {
    const std::string lines = '\n' + text.text() + '\n';
    const std::size_t mark = lines.find('\n' + std::string(template_comment));
    if (mark == std::string::npos) {
        return {};
    }
    const std::size_t first = mark + 1 + template_comment.size();
    const std::string name(trimmed(std::string_view(lines).substr(first, lines.find_first_of("\r\n", first) - first)));
    if (std::ranges::count(template_names(), name) == 0) {
        return {};
    }
    std::vector<std::string> coordinates = declared_names(text);
    std::ranges::move(names_in(text, {"domain", "coordinates"}), std::back_inserter(coordinates));
    const bool has_axis = text.value({"domain", "system"}) == "cylindrical";
    const bool has_depth = std::ranges::count(coordinates, "z") > 0;
    TemplateFile file(name, has_axis ? "axisymmetric" : has_depth ? "solid" : "plane");
    return std::ranges::count(file.spaces(), file.space()) > 0 ? std::optional(std::move(file)) : std::nullopt;
}

Entry read_ready_shapes() {
    return read_template_file(template_folder() / "tables" / "shapes.toml");
}

TemplateShape describe_shape(const Entry& shape) {
    TemplateShape result{shape.key, text_at(shape, "title"), text_at(shape, "space")};
    for (const Entry& size : shape.section("sizes")) {
        result.sizes.push_back(value_from(size.key, size, {}));
    }
    return result;
}

std::string filled(std::string text, const Words& words) {
    for (std::size_t mark = text.find("${"); mark != std::string::npos; mark = text.find("${", mark)) {
        const std::size_t end = text.find('}', mark);
        const auto word = words.find(text.substr(mark + 2, end - mark - 2));
        if (word != words.end()) {
            text.replace(mark, end - mark + 1, word->second);
        }
        mark += word != words.end() ? word->second.size() : 2;
    }
    return text;
}

bool holds_word(std::string_view text, const std::string& word) {
    return text.find("${" + word + "}") != std::string_view::npos;
}

std::string value_spelling(const std::string& typed, const TemplateValue& value) {
    const std::string text(trimmed(typed));
    if (text.empty()) {
        throw InputError(fmt::format("'{}' needs a value, such as {}.", value.label, value.usual));
    }
    const std::string_view usual_unit = split_unit(value.usual).second;
    const std::size_t cut = std::min(text.find_first_not_of("0123456789.+-eE"), text.size());
    const std::string number = text.substr(0, cut);
    std::string_view unit = trimmed(std::string_view(text).substr(cut));
    const bool is_bracketed = unit.starts_with('[') && unit.find(']') == unit.size() - 1;
    if (!plain_number(number) ||
        (!is_bracketed && (unit.find_first_of("*/+-^[") == 0 || unit.find('[') < unit.size()))) {
        return toml_string(text); // a formula, which reading the problem checks
    }
    if (unit.starts_with(',')) {
        throw InputError(fmt::format("In '{}', write a decimal point and no commas.", text));
    }
    unit = is_bracketed ? unit.substr(1, unit.size() - 2) : unit.empty() ? usual_unit : unit;
    if (unit.empty()) {
        return toml_number(*plain_number(number));
    }
    if (parse_unit(unit).dimension != (usual_unit.empty() ? Dimension() : parse_unit(usual_unit).dimension)) {
        throw InputError(
            fmt::format("'{}' takes a value such as {}, and not one in {}.", value.label, value.usual, unit));
    }
    return toml_string(fmt::format("{}[{}]", number, unit));
}

void require_known(const std::string& name, const std::vector<std::string>& known, std::string_view what) {
    if (std::ranges::count(known, name) == 0) {
        throw InputError(fmt::format("There is no {} '{}' here{}.{}", what, name,
                                     known.empty() ? "" : ", only " + listed(known, "and"), did_you_mean(name, known)));
    }
}

std::vector<Material> common_materials() {
    const Entry file = read_template_file(template_folder() / "tables" / "materials.toml");
    std::vector<Material> materials;
    for (const Entry& each : file.table()) {
        Material& material = materials.emplace_back(each.key, text_at(each, "title"), text_at(each, "source"));
        for (const Entry& property : each.table()) {
            if (property.key != "title" && property.key != "source") {
                material.properties[property.key] = property.text().text;
            }
        }
    }
    return materials;
}

std::vector<ProblemTemplate> problem_templates() {
    const Entry shapes = read_ready_shapes();
    std::vector<ProblemTemplate> templates;
    for (const std::string& name : template_names()) {
        const TemplateFile file(name);
        ProblemTemplate& each = templates.emplace_back(name, text_at(file.entry(), "title"),
                                                       text_at(file.entry(), "summary"), file.spaces());
        for (const Entry& shape : shapes.table()) {
            if (std::ranges::count(each.spaces, text_at(shape, "space")) > 0) {
                each.shapes.push_back(describe_shape(shape));
            }
        }
        put_first(each.shapes, text_at(file.entry(), "shape"));
        each.materials = file.materials();
        each.conditions = file.conditions();
    }
    std::ranges::sort(templates, {}, &ProblemTemplate::title);
    return templates;
}

std::vector<TemplateCondition> template_conditions(const ProblemText& text) {
    const std::optional<TemplateFile> file = template_of(text);
    return file ? file->conditions() : std::vector<TemplateCondition>();
}

} // namespace pinnate
