#pragma once

#include <string>
#include <string_view>

namespace pinnate {

// A format of ASCII, as an editor may have saved it again: without its byte order mark, and from UTF-16 too.
inline std::string plain_text_of(std::string_view bytes) {
    if (const bool is_little = bytes.starts_with("\xFF\xFE"); is_little || bytes.starts_with("\xFE\xFF")) {
        std::string text;
        for (std::size_t at = 2; at + 1 < bytes.size(); at += 2) {
            text += bytes[at + (is_little ? 1 : 0)] == 0 ? bytes[at + (is_little ? 0 : 1)] : '?';
        }
        return text;
    }
    constexpr std::string_view mark = "\xEF\xBB\xBF";
    return std::string(bytes.substr(bytes.starts_with(mark) ? mark.size() : 0));
}

} // namespace pinnate
