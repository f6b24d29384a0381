#include "archive/csv.hpp"

#include "support/catch.hpp"

#include <pinnate/error.hpp>

#include <fmt/core.h>
#include <rapidcheck.h>

#include <cmath>

using namespace pinnate;
using Numbers = std::vector<double>;

namespace {

Numbers column(const std::string& text, const std::string& name) {
    const CsvTable table = parse_csv(text, "data.csv", {name});
    const Numbers* found = find_column(table, name);
    return found ? *found : Numbers{};
}

} // namespace

TEST_CASE("a table reads the same however it was saved") {
    const std::string text = GENERATE(
        as<std::string>(), "x,T\n0.5,-20\n1.25,300\n", "x,T\r\n0.5,-20\r\n1.25,300", "x,T\r0.5,-20\r1.25,300\r",
        "\ufeff\"x\",\"T\"\n\"0.5\",\"-20\"\n\"1.25\",\"300\"\n", "x;T\n0,5;-20\n1,25;300\n",
        "sep=;\nx;T\n0.5;-20\n1.25;300\n", "x\tT\n0,5\t-20\n1,25\t300\n", "  x    T\n 0.5  -20 \n 1.25\t300\n",
        "x T\n0,5 -20\n1,25 300\n", "x, T\n0.5, -20\n1.25, 300\n", "x,T\n\"0,5\",-20\n\"1,25\",300\n",
        "\n\nx,T\n\n0.5,-20\n,\n1.25,300\n\n\n", "Rod test, second try\n\nx,T\n0.5,-20\n1.25,300\n",
        "The 5\" rod\nx,T\n0.5,-20\n1.25,300\n", "Rod,A\nRate,100\nx,T\n0.5,-20\n1.25,300\n",
        "2024\nx,T\n0.5,-20\n1.25,300\n", "Rod test 3\nx T\n0.5 -20\n1.25 300\n", "X (m),T [K]\n0.5,-20\n1.25,300\n",
        "x,T\n(m),(K)\n0.5,-20\n1.25,300\n", "x,T\n-,-\n0.5,-20\n1.25,300\n", ",x,T\n0,0.5,-20\n1,1.25,300\n",
        "x,T,\n0.5,-20,\n1.25,300,\n", "x,T,note\n0.5,-20,\"cold,\nvery\"\n1.25,300\n",
        "sensor,x,T\n#1,0.5,-20\nB,1.25,300\n", "# x T\n5e-1 -2.0D+01\n# moved\n+1.25 3E2\n",
        "x,T\nm,°C\n0.5,-20\n1.25,300\n", "x,T\nmm,\n0.5,-20\n1.25,300\n", "x,T\n0.5,-20\n1.25,300\nEnd of data\n",
        "x,T\n.5,−20\n1.25\u00a0,300.\n",
        "% Model:   rod.mph\n% Dimension:  1\n% Length unit: m\n% X      T (deg C)\n0.5   -20\n1.25   300\n");
    CAPTURE(text);
    CHECK(column(text, "x") == Numbers{0.5, 1.25});
    CHECK(column(text, "T") == Numbers{-20, 300});
}

TEST_CASE("a single column may have decimal commas") {
    CHECK(column("t\n0,5\n1\n1,5\n", "t") == Numbers{0.5, 1, 1.5});
    CHECK(column("t\n1\n2\n2,5\n", "t") == Numbers{1, 2, 2.5});
}

TEST_CASE("digits may be grouped by spaces") {
    CHECK(column("t;u\n1;1 550,5\n2;-12\u00a0000\u00a0300\n3;4'000\n", "u") == Numbers{1550.5, -12000300, 4000});
    CHECK(column("t u\n1 550\n2 300\n", "u") == Numbers{550, 300});
}

TEST_CASE("digits may be grouped by commas or points where the file leaves no doubt") {
    const std::string text =
        GENERATE(as<std::string>(), "x;u\n0,5;900\n1,5;1.200\n", "x,u\n0.5,900\n1.5,\"1,200\"\n",
                 "x\tu\n1\t900.0\n2\t1,200.0\n", "x;u\n1.234.567;900\n2;1.200\n", "x;u\n1;900,00\n2;1.200,00\n");
    CAPTURE(text);
    CHECK(column(text, "u") == Numbers{900, 1200});
    CHECK(column("x;u\n1;-1,234,567.25\n", "u") == Numbers{-1234567.25});
}

TEST_CASE("a footer is passed over, and its line is kept") {
    const std::string footer =
        GENERATE(as<std::string>(), "MEAN:,1.5\n", "Min,1\nMax,2\nRange,1\n", "Stopped at 10:15\n",
                 "Samples: 2\n\nOperator,Ada,2026\n", "Stopped,2026-03-04 10:15:00\n");
    CAPTURE(footer);
    const CsvTable table = parse_csv("t,u\n1,1\n2,2\n" + footer, "data.csv");
    CHECK(*find_column(table, "t") == Numbers{1, 2});
    CHECK(*find_column(table, "u") == Numbers{1, 2});
    CHECK(table.footer_line == 4);
    CHECK(column(",t,u\n,1,1\n,2,2\n,Mean,1.5\n", "u") == Numbers{1, 2});
}

TEST_CASE("a spreadsheet's error cells are gaps, and are counted") {
    const CsvTable table = parse_csv("t,u\n1,#DIV/0!\n2,5\n3,#WERT!\n4,Err:502\n5,#NAME?\n", "data.csv");
    const Numbers& u = *find_column(table, "u");
    CHECK(std::ranges::count_if(u, [](double value) { return std::isnan(value); }) == 4);
    CHECK(u[1] == 5);
    CHECK_THAT(table.remarks[1], ContainsSubstring("4 in all"));
}

TEST_CASE("gaps keep their rows and rows know their lines") {
    const CsvTable table = parse_csv("Title\nx,u\n1,\n\n2,NaN\n#N/A,7\n4,8\n", "data.csv");
    CHECK(table.lines == std::vector{3, 5, 6, 7});
    const Numbers& u = *find_column(table, "u");
    CHECK((std::isnan(u[0]) && std::isnan(u[1]) && u[2] == 7));
    CHECK(std::isnan(find_column(table, "x")->at(2)));
}

TEST_CASE("what is malformed or ambiguous is refused with its line") {
    const auto [text, message] = GENERATE(table<std::string, std::string>({
        {"x,u\n1,2\n3,high\n", "data.csv:3: Expected a plain, finite number in the column 'u', but found 'high'"},
        {"x,u\n1,high\n3,4\n5,6\n", "data.csv:2: Expected a plain"},
        {"x,u\n1,2\n3,inf\n", "data.csv:3: Expected a plain"},
        {"x,u\n1,2\n3,1e999\n", "data.csv:3: Expected a plain"},
        {"x,u\n1,2\nx,u\n3,4\n", "data.csv:3: Expected a plain"},
        {"x,u\n1,2\n3,4\n5,6,7\n", "data.csv:4: This row has 3 cells"},
        {"x,u\n1,2\n3,4\n5\n", "data.csv:4: This row ends before"},
        {"x t u\n1 2 3\n4 5 6\n7 8\n", "data.csv:4: This row has 2 cells"},
        {"x,u\n1,2\n3,\"4\n5,6\n", "data.csv:3: A quotation mark"},
        {"x,u\n1.5,2\n# moved, \"left\n3.5,4\n5.5,6\n", "data.csv:3: A quotation mark"},
        {"x u\n1 2\n# \"left\n3 4\n# \"right\n5 6\n", "data.csv:3: A quotation mark"},
        {"x;u\n1;1,234\n2;12,500\n", "data.csv:2: In '1,234'"},
        {"x;u\n0,5;1.100\n1,5;1.200\n", "data.csv:2: In '1.100'"},
        {"x,u\n0.5,\"21,375\"\n1.5,\"21,500\"\n", "data.csv:2: In '21,375'"},
        {"x;u\n0,5;1900\n1,5;1.200\n", "data.csv:3: In '1.200'"},
        {"x,u\n1,900\n2,\"1,200\"\n", "data.csv:3: In '1,200'"},
        {"x;u\n1;2\n2;1,23,456\n", "data.csv:3: Expected a plain"},
        {"x;u\n1;500\n2;1.500\n", "data.csv:3: In '1.500'"},
        {"x\tu\n1\t1.250\n2\t1.375\n", "data.csv:2: In '1.250'"},
        {"x,u\n1,500\n2,1.500\n", "data.csv:3: In '1.500'"},
        {"u\n1.500\n2.500\n", "data.csv:2: In '1.500'"},
        {"case,u\nA,1\nB,2\nTotal,3\n", "data.csv:4: This row is labelled 'Total'"},
        {"u,no\n1,1\n2,2\n1.5,MEAN:\n", "data.csv:4: This row is labelled 'MEAN:'"},
        {"u,x\n1,1\n2,2\nhigh,3\n", "data.csv:4: Expected a plain"},
        {"x,u\n1,2\nPaused\n3,4\n", "data.csv:3: This row ends before"},
        {"u\ninf\n3\n", "data.csv:2: Expected a plain"},
        {"case,u\nA,#####\nB,3\n", "data.csv:2: Expected a plain"},
        {"x;u\n1;2\n2;12 34\n", "data.csv:3: Expected a plain"},
        {"x;u\n1;2\n2;2024 100\n", "data.csv:3: Expected a plain"},
        {"x,u\n1/60,1/30\n3,4\n", "Write it as a decimal"},
        {"x,u\n1,2\n3,09:00:50\n", "give the time since the start"},
        {"1,2\n3,4\n", "data.csv:1: Expected a header"},
        {"1,2\nx,u\n3,4\n", "data.csv:1: Expected a header"},
        {"x,u\n", "no numbers"},
        {"", "no numbers"},
        {"u,u\n1,2\n", "could be 'u'"},
    }));
    CAPTURE(text);
    CHECK_THROWS_WITH(column(text, "u"), ContainsSubstring(message));
}

TEST_CASE("other numbers settle what a comma before three digits means") {
    CHECK(column("x;u\n0,5;1,234\n", "u") == Numbers{1.234});
}

TEST_CASE("a point before three digits marks decimals where nothing suggests thousands") {
    const std::string text =
        GENERATE(as<std::string>(), "x;u\n0.5;1.500\n", "x,u\n1.000,1.500\n", "x u\n1 1.500\n", "x;u\n1;1.5000\n");
    CHECK(column(text, "u") == Numbers{1.5});
    CHECK(column("kind,u\nstatic,1\nstatic,2\ntotal,3\ntotal,4\ntotal,5\n", "u").size() == 5);
}

TEST_CASE("the names that are wanted tell a header from the lines around it") {
    const auto [text, unit] = GENERATE(table<std::string, std::string>({
        {"t,h\nmin,Zoll\n1,2\n", "Zoll"},
        {"t,h\n[s],[m]\n1,2\n", "m"},
        {"Well,A\nt,h\n1,2\n", ""},
        {"TOA5,Site,CR1000,77\nSTAMP,t,h\nTS,s,m\n,Smp,Avg\n2024-03-01 09:00,1,2\n2024-03-01 09:01,2,2\n", "m"},
    }));
    CAPTURE(text);
    const CsvTable table = parse_csv(text, "data.csv", {"t", "h"});
    REQUIRE(find_header(table, "h"));
    CHECK(find_column(table, "h")->at(0) == 2);
    CHECK(table.units.back() == unit);
    CHECK(parse_csv("Pendulum,A\nm,h\n1,2\n", "data.csv", {"m", "h"}).headers.front() == "m");
}

TEST_CASE("an abridged table reads back to the same columns, and holds no others") {
    const CsvTable table =
        parse_csv("Ward 7\nname;% RH;age;u, top\n;[%];[a];\nAda;1,234;36;0,5\n\nBo;;41;7\n", "data.csv");
    const std::string text = abridged(table, std::array<std::size_t, 2>{1, 3});
    CHECK_THAT(text, !ContainsSubstring("Ada") && !ContainsSubstring("age") && !ContainsSubstring("Ward"));
    const CsvTable back = parse_csv(text, "data.csv");
    CHECK((back.is_abridged && !table.is_abridged));
    CHECK(back.headers == std::vector<std::string>{"% RH", "u, top"});
    CHECK(back.units == std::vector<std::string>{"%", ""});
    CHECK(back.lines == table.lines);
    CHECK(find_column(back, "% RH")->front() == 1.234);
    CHECK(*find_column(back, "u, top") == Numbers{0.5, 7});
}

TEST_CASE("letter case is ignored only where nothing else could be meant") {
    CHECK(column("t,T (K)\n1,2\n", "t") == Numbers{1});
    CHECK(column("t,T (K)\n1,2\n", "T") == Numbers{2});
    const CsvTable table = parse_csv("x,T\n1,2\n", "data.csv");
    CHECK(find_column(table, "t") == &table.columns[1]);
    CHECK(find_column(table, "t", {"x", "t", "T"}) == nullptr);
}

TEST_CASE("a written header stays one cell of text") {
    const std::string name = GENERATE(as<std::string>(), "u", "max(u, 0)", "-k*u_x", "=\"a\"");
    CHECK(parse_csv("x," + csv_cell(name) + "\n1,2\n", "data.csv").headers.at(1) == name);
    CHECK(csv_cell("-k*u_x") == "\" -k*u_x\"");
}

TEST_CASE("a written table quotes its headers and marks its gaps") {
    const std::vector<Numbers> columns{{0.1, 2}, {std::nan(""), -3}};
    CHECK(to_csv({"x", "max(u, 0)"}, columns) == "x,\"max(u, 0)\"\n0.1,\n2,-3\n");
    CHECK(to_csv({"x", "u"}, columns, "nan") == "x,u\n0.1,nan\n2,-3\n");
}

TEST_CASE("printed numbers read back exactly") {
    REQUIRE(rc::check([](const std::vector<std::pair<double, double>>& rows) {
        const char separator = *rc::gen::element(',', ';', '\t', ' ');
        std::string text = fmt::format("a{0}b\n0{0}0\n", separator);
        Numbers expected{0};
        for (const auto& [a, b] : rows) {
            text += fmt::format("{}{}{}\n", a, separator, b);
            expected.push_back(b);
        }
        RC_ASSERT(column(text, "b") == expected);
    }));
}

TEST_CASE("any text gives a whole table or an input error") {
    REQUIRE(rc::check([] {
        const auto text = *rc::gen::container<std::string>(rc::gen::elementOf(std::string("xu012.,;\t \"\n\n\r#(-")));
        try {
            const CsvTable table = parse_csv("x,u\n" + text, "data.csv");
            for (const Numbers& numbers : table.columns) {
                RC_ASSERT(numbers.size() == table.lines.size());
            }
        } catch (const InputError& error) {
            RC_ASSERT(error.location().file == "data.csv");
        }
    }));
}
