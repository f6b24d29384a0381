#pragma once

#include <cstddef>
#include <string_view>

// All of these take UTF-8.
namespace pinnate {

// Where the first character stands: past the byte-order mark, if there is one.
std::size_t start_of_text(std::string_view text);

// Without the spaces around it, including the invisible ones that come along when text is pasted.
std::string_view trimmed(std::string_view text);

bool equal_but_for_case(std::string_view a, std::string_view b);

} // namespace pinnate
