#include "archive/text.hpp"
#include "problem/entry.hpp"
#include "problem/problem.hpp"

#include <toml++/toml.h>

#include <algorithm>
#include <sstream>
#include <utility>

namespace pinnate {
namespace {

using Source = std::shared_ptr<const ProblemSource>;

constexpr int deepest_table = 8;

std::string_view text_of(const ProblemSource& source) {
    return std::string_view(source.text).substr(start_of_text(source.text));
}

Location location_at(const ProblemSource& source, std::size_t offset) {
    const std::string_view before = text_of(source).substr(0, offset);
    return {source.name, 1 + static_cast<int>(std::ranges::count(before, '\n')),
            1 + character_count(before.substr(before.rfind('\n') + 1))};
}

// Where the character after the one at `offset` starts.
std::size_t next_character(std::string_view text, std::size_t offset) {
    do {
        ++offset;
    } while (offset < text.size() && (text[offset] & 0xc0) == 0x80);
    return std::min(offset, text.size());
}

std::size_t offset_at(std::string_view text, const toml::source_position& position) {
    std::size_t offset = 0;
    for (std::size_t line = 1; line < position.line; ++line) {
        offset = text.find('\n', offset) + 1;
    }
    for (std::size_t column = 1; column < position.column; ++column) {
        offset = next_character(text, offset);
    }
    return offset;
}

std::string_view opening_quotes(std::string_view text) {
    return text.substr(0, text.starts_with(R"(""")") || text.starts_with("'''") ? 3 : 1);
}

// How far into `spelling`, which starts with a TOML string, the given character of its value stands.
std::size_t offset_in_string(std::string_view spelling, int character) {
    const bool escapes = spelling.starts_with('"');
    const auto starts = [&](std::size_t at, std::string_view text) {
        return spelling.substr(std::min(at, spelling.size())).starts_with(text);
    };
    std::size_t offset = opening_quotes(spelling).size();
    offset += starts(offset, "\r\n") ? 2 : starts(offset, "\n") ? 1 : 0;
    while (offset + 1 < spelling.size()) {
        const bool escaped = escapes && spelling[offset] == '\\';
        if (const std::size_t word = spelling.find_first_not_of(" \t\r\n", offset + 1); escaped && word > offset + 1) {
            offset = std::min(word, spelling.size()); // a continued line
        } else if (character-- == 0) {
            break;
        } else if (escaped) {
            offset += starts(offset, "\\u") ? 6 : starts(offset, "\\U") ? 10 : 2;
        } else {
            offset = starts(offset, "\r\n") ? offset + 2 : next_character(spelling, offset);
        }
    }
    return offset;
}

std::size_t end_of_string(std::string_view text, std::size_t offset) {
    const std::string_view quotes = opening_quotes(text.substr(offset));
    for (offset += quotes.size(); offset < text.size(); ++offset) {
        if (text.substr(offset).starts_with(quotes)) {
            // One or two more quotation marks belong to a multi-line string.
            return quotes.size() == 1 ? offset : std::min(text.find_first_not_of(quotes[0], offset), text.size()) - 1;
        }
        offset += quotes[0] == '"' && text[offset] == '\\' ? 1 : 0;
    }
    return text.size();
}

// toml++ overflows the stack on a key of very many parts.
void refuse_long_keys(const ProblemSource& source) {
    const std::string_view text = text_of(source);
    int dots = 0;
    for (std::size_t offset = 0; offset < text.size(); ++offset) {
        const char c = text[offset];
        if (c == '"' || c == '\'') {
            offset = end_of_string(text, offset);
        } else if (c == '#') {
            offset = std::min(text.find('\n', offset), text.size()) - 1;
        } else if (c == '\n' || c == ',' || c == '=') {
            dots = 0;
        } else if (c == '.' && ++dots > deepest_table) {
            throw InputError("This key has too many parts.", location_at(source, offset));
        }
    }
}

Location location_of(const ProblemSource& source, const toml::source_region& region) {
    return {source.name, static_cast<int>(region.begin.line), static_cast<int>(region.begin.column)};
}

Passage passage_of(const Source& source, const toml::value<std::string>& string) {
    return {string.get(), [source, start = string.source().begin, value = string.get()](std::size_t offset) {
                const std::string_view text = text_of(*source);
                const std::size_t quote = offset_at(text, start);
                const int character = character_count(std::string_view(value).substr(0, offset));
                return location_at(*source, quote + offset_in_string(text.substr(quote), character));
            }};
}

Entry convert(const Source& source, const toml::node& node, std::string_view key, const Location& key_location,
              int depth) {
    constexpr std::size_t longest_key = 256;
    Entry entry{.key = std::string(key), .key_location = key_location, .location = location_of(*source, node.source())};
    if (depth > deepest_table || key.size() > longest_key) {
        entry.fail_at_key("This entry is nested too deeply, or its key is too long.");
    }
    if (const toml::table* table = node.as_table()) {
        for (const auto& [name, item] : *table) {
            entry.items.push_back(convert(source, item, name.str(), location_of(*source, name.source()), depth + 1));
        }
        std::ranges::sort(entry.items, {}, [](const Entry& item) {
            return std::pair(item.key_location.line, item.key_location.column);
        });
    } else if (const toml::array* array = node.as_array()) {
        entry.kind = Entry::Kind::List;
        for (const toml::node& item : *array) {
            entry.items.push_back(convert(source, item, key, key_location, depth + 1));
        }
    } else if (const toml::value<std::string>* string = node.as_string()) {
        entry.kind = Entry::Kind::Text;
        entry.passage = passage_of(source, *string);
    } else if (node.is_boolean()) {
        entry.kind = Entry::Kind::Boolean;
        entry.number = node.as_boolean()->get() ? 1 : 0;
    } else if (node.is_number()) {
        entry.kind = Entry::Kind::Number;
        entry.number =
            node.is_integer() ? static_cast<double>(node.as_integer()->get()) : node.as_floating_point()->get();
    } else {
        entry.kind = Entry::Kind::Date;
        std::ostringstream spelling;
        node.visit([&](const auto& value) { spelling << value; });
        entry.passage.text = spelling.str();
    }
    return entry;
}

std::string_view syntax_hint(std::string_view reason, std::string_view rest) {
    if (rest.starts_with("“") || rest.starts_with("”") || rest.starts_with("‘") || rest.starts_with("’")) {
        return " Use straight quotation marks.";
    }
    if (rest.starts_with("```")) {
        return " Remove the lines of ``` around the problem.";
    }
    if (rest.starts_with("\u00a0")) {
        return " This is a no-break space: type a plain one.";
    }
    if (reason.find("after '\\r'") != std::string_view::npos) {
        return " Save the file with Unix or Windows line endings.";
    }
    if (reason.find("redefine") != std::string_view::npos) {
        return "";
    }
    if (reason.find("escape sequence") != std::string_view::npos) {
        return " Write a path with '/', and a formula without backslashes.";
    }
    if (!rest.empty() && (rest[0] & 0x80) != 0) {
        return " A key or a value with characters beyond ASCII needs quotation marks.";
    }
    return " Formulas need quotation marks, lists need commas, and numbers are written as 0.5 or 1e3.";
}

} // namespace

Entry parse_toml(const Source& source) {
    refuse_long_keys(*source);
    const std::string_view text = text_of(*source);
    try {
        return convert(source, toml::parse(text), "", {source->name}, 0);
    } catch (const toml::parse_error& error) {
        const std::string_view hint =
            syntax_hint(error.description(), text.substr(offset_at(text, error.source().begin)));
        throw InputError(std::string(error.description()) + "." + std::string(hint),
                         location_of(*source, error.source()));
    }
}

} // namespace pinnate
