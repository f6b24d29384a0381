#include "archive/workbook.hpp"

#include "archive/csv.hpp"
#include "support/catch.hpp"
#include "support/workbooks.hpp"

#include <pinnate/importing.hpp>

#include <cmath>

using namespace pinnate;
using pinnate::testing::Workbook;

namespace {

constexpr std::size_t ample_text = 1'000'000;
const std::string header_row =
    "<row><c t='inlineStr'><is><t>t</t></is></c><c t='inlineStr'><is><t>u</t></is></c></row>";

std::string with_cells(const std::string& cells) {
    return header_row + "<row>" + cells + "</row>";
}

CsvTable table_of(const Workbook& book, const std::string& sheet = "") {
    return parse_csv(table_text(book.bytes(), ample_text), "log.xlsx", {}, sheet);
}

} // namespace

TEST_CASE("a workbook gives its shared texts, its formulas' values and its rows' numbers") {
    const CsvTable table = table_of(
        {.sheets = {{"name='Log'",
                     "<row r='3'><c r='B3' t='s'><v>1</v></c><c r='C3' t='s'><v>0</v></c></row>"
                     "<row r='4'><c r='B4'><v>1.5</v></c><c r='C4'><f>B4*2</f><v>-2.9999999999999999E-2</v></c></row>"
                     "<row r='7'><c r='B7'><v>2</v></c><c r='C7' t='e'><f>1/0</f><v>#DIV/0!</v></c></row>"
                     "<row r='8'><c r='B8'><v>1.234</v></c></row>"}},
         .strings = "<si><r><t>T, top</t></r><r><t xml:space='preserve'> (°C)</t></r></si><si><t>t</t></si>"});
    CHECK(table.lines == std::vector{4, 7, 8});
    CHECK(*find_column(table, "t") == std::vector{1.5, 2.0, 1.234});
    const std::vector<double>& values = *find_column(table, "T, top");
    CHECK((values[0] == -0.03 && std::isnan(values[1]) && std::isnan(values[2])));
    CHECK(unit_in_file(table, 2) == "°C");
}

TEST_CASE("a workbook's dates and times are told from numbers by their formats") {
    const auto [format, value, properties, text] = GENERATE(table<std::string, std::string, std::string, std::string>({
        {"22", "46085.4168402778", "", "2026-03-04 10:00:15"},
        {"22", "44623.4168402778", "<x:workbookPr date1904='1'/>", "2026-03-04 10:00:15"},
        {"21", "46085.5", "", "2026-03-04 12:00:00"},
        {"21", "0.5000058", "", "12:00:00.501"},
        {"46", "1.5", "", "36:00:00"},
        {"164", "46085", "", "2026-03-04 00:00:00"},
        {"165", "46085", "", "46085"},
    }));
    const std::string styles = "<numFmts><numFmt numFmtId='164' formatCode='[$-407]dd\\.mm\\.yyyy'/>"
                               "<numFmt numFmtId='165' formatCode='[Red]0.0\" days\"\\s'/></numFmts>"
                               "<cellXfs><xf/><xf numFmtId='" +
                               format + "'/></cellXfs>";
    const Workbook book{
        {{"name='Log'", with_cells("<c s='1'><v>" + value + "</v></c><c><v>7</v></c>")}}, "", styles, properties};
    CHECK_THAT(table_text(book.bytes(), ample_text), ContainsSubstring("\n" + text + ",7\n"));
}

TEST_CASE("of several sheets with tables, one must be named") {
    Workbook book{{{"name='Notes'", header_row},
                   {"name='Old' state='hidden'", with_cells("<c><v>1</v></c><c><v>1</v></c>")},
                   {"name='Run 1'", with_cells("<c><v>1</v></c><c><v>2</v></c>")}}};
    CHECK(table_of(book).columns == Columns{{1}, {2}});
    book.sheets.push_back({"name='Run 2'", with_cells("<c><v>1</v></c><c><v>3</v></c>")});
    CHECK_THROWS_WITH(table_of(book), ContainsSubstring("Several sheets hold tables: 'Run 1', 'Run 2'"));
    CHECK(table_of(book, "Run 2").columns == Columns{{1}, {3}});
    CHECK_THROWS_WITH(table_of(book, "Old"), ContainsSubstring("no visible sheet 'Old'"));
    CHECK_THROWS_WITH(parse_csv("t,u\n1,2\n", "log.csv", {}, "Run 2"), ContainsSubstring("no workbook"));
}

TEST_CASE("a workbook that cannot be read is refused with the cause") {
    const auto [rows, message] = GENERATE(table<std::string, std::string>({
        {with_cells("<c><v>1</v></c><c><f>A2</f></c>"), "save it, so that it holds its formulas' values"},
        {with_cells("<c><v>1</v></c><c t='b'><v>1</v></c>"), "found 'TRUE'"},
        {with_cells("<c t='s'><v>4</v></c>"), "a text that it lacks"},
        {with_cells("<c r='B2'/><c r='A2'/>"), "out of order"},
        {with_cells("<c r='ZZZZZZZZZZZZZZZZ2'><v>1</v></c>"), "out of order"},
        {header_row + "<row r='4000000000'/>", "out of order"},
        {header_row + "<row r='1048576'><c><v>1</v></c></row>", "takes more than 1 MB"},
        {"<row>", "damaged, in 'xl/sheets/0.xml'"},
    }));
    CHECK_THROWS_WITH(find_column(table_of({{{"name='Log'", rows}}}), "u"), ContainsSubstring(message));
}

TEST_CASE("other kinds of workbook are named as such") {
    CHECK_THROWS_WITH(table_text("\xd0\xcf\x11\xe0....", ample_text), ContainsSubstring(".xls"));
    CHECK_THROWS_WITH(table_text(ArchiveWriter({"test"}).bytes(), ample_text), ContainsSubstring("nor an .xlsx"));
    CHECK_THROWS_WITH(table_text(Workbook().bytes().substr(0, 300), ample_text), ContainsSubstring("cut off"));
}
