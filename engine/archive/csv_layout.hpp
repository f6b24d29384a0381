#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace pinnate {

struct CsvLayout {
    char separator = ',';
    std::vector<std::string> headers;
    int header_line = 0; // the rows are all that follows it
};

// From the start of the text: the separator under which it holds the most numbers below a header.
CsvLayout find_layout(std::string_view text, const std::string& file);

} // namespace pinnate
