#include "language/editing/idle_conditions.hpp"
#include "language/templates/catalogue.hpp"
#include "language/templates/side_survey.hpp"

#include <pinnate/files.hpp>

#include <fmt/core.h>

#include <algorithm>

namespace pinnate {
namespace {

std::vector<std::string> split_outside_brackets(std::string_view text) {
    std::vector<std::string> items(1);
    int depth = 0;
    for (const char c : text) {
        depth += static_cast<int>(c == '(' || c == '[') - static_cast<int>(c == ')' || c == ']');
        c == ',' && depth == 0 ? void(items.emplace_back()) : items.back().push_back(c);
    }
    return names_of(items, [](const std::string& item) { return std::string(trimmed(item)); });
}

// The first word, and the rest.
std::pair<std::string, std::string> split_word(std::string_view text) {
    text = trimmed(text);
    const std::size_t cut = std::min(text.find_first_of(" ["), text.size());
    return {std::string(text.substr(0, cut)), std::string(trimmed(text.substr(cut)))};
}

std::string without_spaces(std::string text) {
    std::erase(text, ' ');
    return text;
}

// As a whole word, after whatever declares it.
bool is_used_again(const std::string& text, const std::string& name) {
    const auto continues = [&](std::size_t at) {
        return at < text.size() && (std::isalnum(static_cast<unsigned char>(text[at])) != 0 || text[at] == '_');
    };
    int count = 0;
    for (std::size_t at = text.find(name); at != std::string::npos; at = text.find(name, at + 1)) {
        count += continues(at - 1) || continues(at + name.size()) ? 0 : 1;
    }
    return count > 1;
}

class ConditionWriter {
public:
    ConditionWriter(ProblemText& text, const TemplateFile& file, const ConditionRequest& request)
        : m_text(text), m_file(file), m_request(request), m_words(file.words()) {
        require_known(request.name, names_of(file.conditions(), &TemplateCondition::name), "condition");
        const Entry* on_side = file.entry().require("conditions").find(request.name);
        m_entry = on_side != nullptr ? on_side : &file.entry().require("regions").require(request.name);
        m_condition = file.describe(*m_entry, on_side == nullptr, request.material);
        if (!request.material.empty() && m_condition.materials.empty()) {
            throw InputError(fmt::format("'{}' takes no material.", request.name));
        }
        for (const auto& [name, typed] : request.values) {
            require_known(name, names_of(m_condition.values, &TemplateValue::name), "value");
        }
    }

    [[nodiscard]] bool is_in_region() const { return m_condition.is_in_region; }

    // Each value is a parameter of the template, which becomes a definition that tells the regions apart.
    void add_in_region() {
        const auto [word, shape] = split_word(m_request.place);
        if (word != "in" || shape.empty()) {
            throw InputError(
                fmt::format("'{}' needs a region, such as 'in core' or 'in disk(0, 0, 5[mm])'.", m_request.name));
        }
        const std::string region = is_name(shape) ? shape : unused_name(m_text, {"region"});
        if (!is_name(shape)) {
            m_text.set({"shapes", region}, toml_string(shape));
        }
        for (const TemplateValue& value : m_condition.values) {
            const std::string own = value.name + '_' + region;
            const bool is_new = !m_text.has({"parameters", own});
            m_text.set({"parameters", own}, spelling_of(value));
            if (is_new && m_text.has({"parameters", value.name})) {
                const std::string rest = unused_name(m_text, {value.name + "_else"});
                m_text.rename({"parameters", value.name}, rest);
                m_text.set({"define", value.name}, toml_string(rest));
            }
            if (is_new) {
                m_text.set({"define", value.name}, toml_string(fmt::format("if(inside({}), {}, {})", region, own,
                                                                           m_text.value({"define", value.name}))));
            }
        }
    }

    // A side that is picked by a point gets an entry in [boundaries].
    std::string named_place() {
        const auto [word, point] = split_word(m_request.place);
        if (word != "near") {
            // Zero needs no unit, and a side must have one spelling.
            const std::string place(trimmed(m_request.place));
            const std::size_t zero = word == "at" ? place.find("= 0[") : std::string::npos;
            return zero != std::string::npos && place.find(']', zero) == place.size() - 1 ? place.substr(0, zero + 3)
                                                                                          : place;
        }
        const bool is_list = point.starts_with('[') && point.ends_with(']');
        const std::vector<std::string> typed =
            split_outside_brackets(is_list ? point.substr(1, point.size() - 2) : point);
        const std::string near = toml_list(names_of(
            typed, [](const std::string& each) { return value_spelling(each, {.label = "near", .usual = "10[mm]"}); }));
        const std::vector<std::string> named = names_in(m_text, {"boundaries"});
        const auto same = std::ranges::find(
            named, near, [&](const std::string& name) { return m_text.spelling({"boundaries", name, "near"}); });
        std::string name = same != named.end() ? *same : "";
        for (int number = 1; name.empty(); ++number) {
            const std::string wish = fmt::format("face{}", number);
            name = std::ranges::count(named, wish) == 0 && unused_name(m_text, {wish}) == wish ? wish : "";
        }
        m_text.set({"boundaries", name}, "{ near = " + near + " }");
        return "on " + name;
    }

    void add_on_side(const std::string& place, const SideSurvey& side) {
        const auto [word, rest] = split_word(place);
        const bool is_named = word == "on" && is_name(rest);
        const std::string label = is_named ? rest : side.word.empty() ? "side" : side.word;
        remove_conditions(place, label);
        m_words.insert({{"across", side.across}, {"profile", side.profile}});
        for (const TemplateValue& value : m_condition.values) {
            m_words[value.name] = unused_name(m_text, {value.name + '_' + label});
            m_text.set({"parameters", m_words[value.name]}, spelling_of(value));
        }
        for (const Entry& constant : m_entry->section("constants")) {
            if (!m_text.has({"define", constant.key})) {
                m_text.set({"define", constant.key}, toml_string(constant.text().text));
            }
        }
        for (const Entry& line : m_file.pick(m_entry->require("lines"))->list()) {
            add_line(line.text().text, place, side);
        }
        for (const Entry& result : m_entry->section("results")) {
            const std::string name = unused_name(m_text, {result.key + '_' + label});
            const std::span<const Entry> pair = m_file.pick(result)->list();
            m_text.set({"quantities", name}, toml_string(filled(pair.front().text().text, m_words) + ' ' + place));
            m_text.set({"units", name}, toml_string(filled(pair.back().text().text, m_words)));
        }
        if (const Entry* withdrawn = m_entry->find("withdraws")) {
            std::ranges::for_each(withdrawn->list(), [this](const Entry& name) { remove_quantity(name.text().text); });
        }
    }

private:
    [[nodiscard]] std::string spelling_of(const TemplateValue& value) const {
        const auto typed = m_request.values.find(value.name);
        return value_spelling(typed != m_request.values.end() ? typed->second : value.usual, value);
    }

    void add_line(const std::string& line, const std::string& place, const SideSurvey& side) {
        const bool repeats = holds_word(line, "along");
        if ((repeats || holds_word(line, "across") || holds_word(line, "profile")) && side.across.empty()) {
            throw InputError(
                fmt::format("'{}' needs a flat side that faces along a coordinate, which the side {} is not.",
                            m_request.name, place));
        }
        if (holds_word(line, "profile") && side.profile.empty()) {
            throw InputError(fmt::format("'{}' needs a side that is one whole segment or rectangle, which the side {} "
                                         "is not.",
                                         m_request.name, place));
        }
        for (const std::string& along : repeats ? side.along : std::vector<std::string>(1)) {
            m_words["along"] = along;
            m_text.append({"conditions"}, toml_string(filled(line, m_words) + ' ' + place));
        }
    }

    void remove_quantity(const std::string& name) {
        m_text.remove({"quantities", name});
        m_text.remove({"units", name});
    }

    // With the results and the values that the template would have given them.
    void remove_conditions(const std::string& place, const std::string& label) {
        const auto is_there = [&](const KeyPath& entry) {
            return without_spaces(m_text.value(entry)).ends_with(without_spaces(place));
        };
        for (std::vector<KeyPath> entries = m_text.entries({"conditions"}); !entries.empty(); entries.pop_back()) {
            if (is_there(entries.back())) {
                m_text.remove(entries.back());
            }
        }
        for (const Entry& condition : m_file.entry().section("conditions")) {
            for (const Entry& result : condition.section("results")) {
                if (const std::string name = result.key + '_' + label; is_there({"quantities", name})) {
                    remove_quantity(name);
                }
            }
        }
        for (const Entry& condition : m_file.entry().section("conditions")) {
            for (const Entry& value : condition.section("values")) {
                if (const std::string name = value.key + '_' + label; !is_used_again(m_text.text(), name)) {
                    m_text.remove({"parameters", name});
                }
            }
        }
    }

    ProblemText& m_text;
    const TemplateFile& m_file;
    const ConditionRequest& m_request;
    Words m_words;
    const Entry* m_entry = nullptr;
    TemplateCondition m_condition;
};

} // namespace

ConditionRequest parse_condition_request(std::string_view text) {
    const std::size_t colon = std::min(text.find(':'), text.size());
    auto [name, place] = split_word(text.substr(0, colon));
    ConditionRequest request{std::move(name), std::move(place)};
    for (const std::string& item : split_outside_brackets(text.substr(std::min(colon + 1, text.size())))) {
        const std::size_t equals = item.find('=');
        const std::string key(trimmed(std::string_view(item).substr(0, equals)));
        if (equals != std::string::npos && !request.values.contains(key)) {
            request.values[key] = item.substr(equals + 1);
        } else if (equals == std::string::npos && request.material.empty() &&
                   (item.empty() || std::isalpha(static_cast<unsigned char>(item[0])) != 0)) {
            request.material = item;
        } else {
            throw InputError(
                fmt::format("After the colon, give each value once and by its name, as in 'h = 25', with a "
                            "decimal point. '{}' is not so.",
                            item));
        }
    }
    return request;
}

std::string with_condition(ProblemSource source, const std::optional<std::filesystem::path>& folder,
                           const ConditionRequest& request) {
    ProblemText text(source.text);
    const std::optional<TemplateFile> file = template_of(text);
    if (!file) {
        throw InputError("This problem was not written from a template, so its conditions have no names.");
    }
    ConditionWriter writer(text, *file, request);
    if (writer.is_in_region()) {
        writer.add_in_region();
    } else {
        const std::string place = writer.named_place();
        if (const std::string word = split_word(place).first; word != "at" && word != "on") {
            throw InputError(
                fmt::format("'{}' needs a side, such as 'at x = 0', 'on hole' or 'near [0, 7[mm]]'.", request.name));
        }
        source.text = text.text();
        writer.add_on_side(place, survey_side(source, folder, place));
    }
    source.text = text.text();
    // This also refuses a value or a region that means nothing.
    for (std::vector<int> idle = idle_conditions(source, folder); !idle.empty(); idle.pop_back()) {
        text.remove({"conditions", std::to_string(idle.back())});
    }
    return text.text();
}

} // namespace pinnate
