// Checksums keep changes to a whole file from reaching its XML, so the input is that: rows, strings and styles, with a
// bar between each two.
#include "support/workbooks.hpp"

#include "archive/csv.hpp"
#include "archive/workbook.hpp"
#include "fuzz/fuzzer.hpp"

#include <algorithm>
#include <array>

using namespace pinnate;

void read_input(std::string_view bytes) {
    constexpr std::size_t longest_text = 2'000'000;
    std::array<std::string, 3> parts;
    for (std::string& part : parts) {
        part = bytes.substr(0, bytes.find('|'));
        bytes.remove_prefix(std::min(part.size() + 1, bytes.size()));
    }
    const std::string text =
        table_text(testing::Workbook{{{"name='Log'", parts[0]}}, parts[1], parts[2]}.bytes(), longest_text);
    require(sheets_in(text).size() == 1, "No cell starts a sheet.");
    const CsvTable table = parse_csv(text, "table.xlsx");
    require(std::ranges::is_sorted(table.lines), "Rows keep their order.");
}
