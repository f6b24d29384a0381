#pragma once

#include <charconv>
#include <optional>
#include <string_view>

namespace pinnate::cli {

// Nothing unless all of the text is a decimal number that the type can hold.
template <typename Whole>
std::optional<Whole> whole_number(std::string_view text) {
    Whole number = 0;
    const auto [stop, error] = std::from_chars(text.data(), text.data() + text.size(), number);
    return error == std::errc() && stop == text.data() + text.size() ? std::optional(number) : std::nullopt;
}

} // namespace pinnate::cli
