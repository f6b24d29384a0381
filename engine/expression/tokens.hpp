#pragma once

#include "base/error.hpp"

#include <functional>
#include <string>
#include <string_view>
#include <vector>

namespace pinnate {

// Text that knows where in its file each of its bytes stands.
struct Passage {
    std::string text;
    std::function<Location(std::size_t offset)> locate;

    [[noreturn]] void fail(std::size_t offset, const std::string& reason) const;
};

struct Token {
    enum class Kind { Number, Name, Symbol, End };

    Kind kind = Kind::End;
    std::string text; // a symbol is in its plain spelling, such as "^" for "**"
    double value = 0;
    std::size_t offset = 0;
};

// The last token is End.
std::vector<Token> tokenise(const Passage& passage);

bool is_name(std::string_view text);

// A name with its Greek letters spelt out, so that the letter and "nu" mean the same.
std::string plain_spelling(std::string_view name);

// How many characters UTF-8 text holds.
int character_count(std::string_view text);

} // namespace pinnate
