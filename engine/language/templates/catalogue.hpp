#pragma once

#include "problem/entry.hpp"

#include <pinnate/templates.hpp>

#include <algorithm>

namespace pinnate {

// What stands for each ${name} in a template's text.
using Words = std::map<std::string, std::string>;

inline constexpr std::string_view template_comment = "# Template: ";

// A file of resources/templates, read for one space. Wherever it has a table by spaces, that space's entry counts.
class TemplateFile {
public:
    // Throws InputError if there is no such template.
    explicit TemplateFile(const std::string& name, std::string space = {});

    [[nodiscard]] const Entry& entry() const { return m_entry; }
    [[nodiscard]] const std::string& space() const { return m_space; }
    [[nodiscard]] std::vector<std::string> spaces() const;
    // Null if the entry is for other spaces.
    [[nodiscard]] const Entry* pick(const Entry& entry) const;
    // The file's own, the space's, and the properties of the material, which is by default the usual one.
    [[nodiscard]] Words words(const std::string& material = {}) const;
    [[nodiscard]] std::vector<Material> materials() const;
    [[nodiscard]] TemplateCondition describe(const Entry& condition, bool is_in_region,
                                             const std::string& material = {}) const;
    [[nodiscard]] std::vector<TemplateCondition> conditions() const;

private:
    Entry m_entry;
    std::string m_space;
};

// The template that a problem's text names, in the problem's space.
std::optional<TemplateFile> template_of(const ProblemText& text);

// With their texts.
Entry read_ready_shapes();
TemplateShape describe_shape(const Entry& shape);

// Leaves the words that it does not know.
std::string filled(std::string text, const Words& words);
bool holds_word(std::string_view text, const std::string& word);

// A typed value as a parameter's TOML. Throws InputError if it is a number of another dimension than the usual one.
std::string value_spelling(const std::string& typed, const TemplateValue& value);

// Throws InputError unless `name` is among `known`. `what` is a noun such as "shape".
void require_known(const std::string& name, const std::vector<std::string>& known, std::string_view what);

template <typename Items, typename Projection>
std::vector<std::string> names_of(const Items& items, Projection name) {
    std::vector<std::string> names;
    std::ranges::transform(items, std::back_inserter(names), name);
    return names;
}

} // namespace pinnate
