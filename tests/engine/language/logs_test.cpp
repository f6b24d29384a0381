#include "support/workbooks.hpp"
#include "support/written_problem.hpp"

#include <pinnate/files.hpp>
#include <pinnate/importing.hpp>
#include <pinnate/model.hpp>

#include <filesystem>

using namespace pinnate;

namespace {

WrittenProblem rod(const std::string& csv, const std::string& more = "") {
    return {"T", "T_t = D*T_xx", "T = 20 at t = 0|T = 90 on boundary",
            "x = [0, 1]\nt = [0, 60]\n[unknowns]\nD = { guess = 1 }\n[data]\nfile = 'a.csv'\n" + more, csv};
}

WrittenProblem rod_in_units(const std::string& csv, const std::string& more) {
    return {"T", "T_t = D*T_xx", "T = 20[degC] at t = 0|T = 90[degC] on boundary",
            "x = [0, '1[m]']\nt = [0, '1[h]']\n[unknowns]\nD = { guess = '1[mm^2/s]' }\n[data]\nfile = 'a.csv'\n" +
                more,
            csv};
}

WrittenProblem decay(const std::string& csv, const std::string& more = "") {
    return {"P", "P_t = -k*P", "P = 9 at t = 0",
            "t = [0, 60]\n[unknowns]\nk = { guess = 1 }\n[data]\nfile = 'a.csv'\n" + more, csv};
}

const std::string two_sensors = "sensors = { A = 'T at x = 0.25', B = 'T at x = 0.5' }\n";

} // namespace

TEST_CASE("A column per sensor gives what a row per reading does") {
    const Observations plain = rod("x,t,T\n0.25,30,50\n0.25,60,70\n0.5,60,55\n").read().observations.at(0);
    const WrittenProblem wide = GENERATE(
        rod("t,A,B\n30,50,\n60,70,55\n", two_sensors), rod("t,T (x=0.25),T (x = 0.5)\n30,50,NAN\n60,70,55\n"),
        rod("t,B,A\n30,#REF!,500\n60,550,700\n", two_sensors + "columns = { T = { scale = 0.1 } }"),
        rod("Rod\nStamp,A,B\n,°C,°C\n2026-03-04 10:00:30,50,\n2026-03-04 10:01:00,70,55\nEnd\n",
            two_sensors + "columns = { t = 'Stamp' }\nstart = 2026-03-04 10:00:00"),
        rod("x,early,late\n0.25,50,70\n0.5,,55\n", "sensors = { early = 'T at t = 30', late = 'T at t = 60' }"));
    CAPTURE(wide.csv);
    const std::vector<Observations> found = wide.read().observations;
    REQUIRE(found.size() == 1);
    CHECK(found[0].name == "T");
    CHECK(found[0].values == plain.values);
    CHECK(found[0].points.coordinates == plain.points.coordinates);
}

TEST_CASE("A sensor may have a formula and a noise of its own, and must have a place in the domain") {
    const std::string log = "t,A,B\n30,50,1\n60,70,2\n";
    const Problem problem =
        rod(log, "sensors = { A = 'T at x = 0.25', B = '-D*T_x at x = 0' }\nstd = { A = 0.5 }").read();
    REQUIRE(problem.observations.size() == 2);
    CHECK(problem.observations[0].deviation == 0.5);
    CHECK(problem.observations[1].expr == parse_formula(problem, "-D*T_x"));
    CHECK(!problem.observations[1].deviation);
    check_refused(rod(log), "sensors = { \"B\" = \"T at x = ...\" }");
    check_refused(rod(log, "sensors = { A = 'T at x = 25' }"), "selects no point");
    check_refused(rod(log, "sensors = { a1 = 'T at x = 1' }"), "has no column 'a1'");
    check_refused(rod(log, "sensors = { A = 'T on boundary' }"), "stands at a point");
    check_refused(rod(log, "sensors = { A = 'T' }"), "no column for 'x'");
    check_refused(rod("t,T (x=5 mm)\n30,50\n"), "cannot be read as a sensor");
}

TEST_CASE("Replicates are further observations, unless each has its own time") {
    const std::vector<double> all{5, 6, 3, 2};
    CHECK(decay("t,P,P.1\n30,5,6\n60,3,2\n").read().observations.at(0).values == all);
    CHECK(decay("t,P,P\n30,5,6\n60,3,2\n").read().observations.at(0).values == all);
    CHECK(decay("t,a,b\n30,5,6\n60,3,2\n", "sensors = { a = 'P', b = 'P' }").read().observations.at(0).values == all);
    CHECK(decay("t,P,P.1\n30,5,6\n60,3,2\n", "columns = { P = 'P' }").read().observations.at(0).values.size() == 2);
    check_refused(decay("t,P,t.1,P.1\n30,5,31,6\n60,3,59,2\n"), "one below the other");
    check_refused(decay("t,P,t,P\n30,5,31,6\n60,3,59,2\n"), "could be 't'");
    check_refused(decay("t,P (Pa),P (bar)\n30,5,6\n"), "could be 'P'");
}

TEST_CASE("Time counts from the first row or from the start, which all files must share") {
    const std::string log = "t,P\n10:00:30,5\n10:01:00,3\n";
    check_accepted(decay(log), "t = 0 is the first row's time, 10:00:30");
    CHECK(decay(log, "start = 10:00:00").read().observations.at(0).points.coordinates == Columns{{30, 60}});
    check_refused(decay(log, "start = 09:00:00"), "counted from 09:00:00");
    const std::string epoch = "t,P\n1772618430,5\n1772618460,3\n";
    check_refused(decay(epoch), "give that value as 'start'");
    CHECK(decay(epoch, "start = 1772618400").read().observations.at(0).points.coordinates == Columns{{30, 60}});
    check_refused(decay("t,P\n30,5\n", "start = 10:00:00"), "hold plain numbers");
    check_refused(decay("t,P\n30,10:00:00\n60,10:00:01\n"), "Dates and times are read only");

    const auto with_table = [&](const std::string& data, const std::string& table) {
        ProblemSource source =
            decay(log, data + "\n[tables]\nair = { file = 'b.csv', of = ['t']" + table + " }").source();
        source.files["b.csv"] = "t,air,air.1\n10:00:00,1,3\n10:02:00,3,5\n";
        return source;
    };
    CHECK_THAT(outcome_of(with_table("", "")), ContainsSubstring("Give each a 'start'"));
    const Problem problem = read_problem(with_table("start = 10:00:00", ", start = 10:00:00"));
    CHECK(evaluate(std::array{parse_formula(problem, "air")}, Points{{{60}}}, problem.parameter_values())[0][0] == 3);
}

TEST_CASE("Units in a header, below it or in the problem are converted") {
    const std::string sensor = "sensors = { A = 'T at x = 250[mm]' }\n";
    const WrittenProblem written =
        GENERATE_COPY(rod_in_units("t (min),A [degF]\n30,122\n", sensor), rod_in_units("t,A\nh,°C\n0.5,50\n", sensor),
                      rod_in_units("x [cm],t [s],T [K]\n25,1800,323.15\n", ""),
                      rod_in_units("t,T (x=250 mm)\nmin,Deg C\n30,50\n", ""),
                      rod_in_units("t,A\n30,500\n",
                                   sensor + "columns = { t = { unit = 'min' }, T = { unit = 'degC', scale = 0.1 } }"),
                      rod_in_units("t,A\n10:30:00,50\n", sensor + "start = 10:00:00\n[units]\nT = 'degC'\nt = 'min'"));
    CAPTURE(written.csv);
    const Observations series = written.read().observations.at(0);
    CHECK(series.values.at(0) == Approx(323.15));
    CHECK(series.points.at(0) == std::vector{0.25, 1800.0});
    check_refused(rod_in_units("t (min),A (mV)\n30,50\n", sensor), "'A (mV)'");
    check_refused(rod_in_units("t,A\ns,\ufffdC\n30,50\n", sensor), "not in UTF-8");
}

TEST_CASE("A problem keeps only the sheets and columns of a workbook that it uses") {
    const auto row = [](std::initializer_list<std::string> cells) {
        std::string text = "<row>";
        for (const std::string& cell : cells) {
            text += "<c t='str'><v>" + cell + "</v></c>";
        }
        return text + "</row>";
    };
    const testing::Workbook book{{{"name='Log'", row({"t", "who", "P"}) + row({"10:00:30", "Ada", "5"})},
                                  {"name='Pay'", row({"name", "salary"}) + row({"Bo", "9"})},
                                  {"name='Air'", row({"t", "air"}) + row({"0", "1"}) + row({"60", "3"})}}};
    const std::filesystem::path file = make_private_file(std::filesystem::temp_directory_path() / "log.xlsx");
    write_file(file, book.bytes());
    ProblemSource source =
        decay("", "sheet = 'Log'\nstart = 10:00:00\n[tables]\nair = { file = 'a.csv', sheet = 'Air', of = ['t'] }")
            .source();
    source.files.clear();
    for (std::size_t at = 0; (at = source.text.find("a.csv")) != std::string::npos;) {
        source.text.replace(at, 5, file.filename().string());
    }
    const Problem problem = read_problem(source, file.parent_path());
    std::filesystem::remove(file);
    CHECK_THAT(problem.source->files.begin()->second, !ContainsSubstring("Ada") && !ContainsSubstring("salary"));
    const Observations series = read_stored_problem(*problem.source).observations.at(0);
    CHECK(series.values == std::vector{5.0});
    CHECK(series.points.coordinates == Columns{{30}});
}

TEST_CASE("A form's choices of sensors and a start are written, and offered again") {
    ProblemText text(rod("").source().text);
    const std::string whole = "Date,Time,n,TC 1,TC 2\n2026-03-04,10:00:30,1,50,45\n2026-03-04,10:01:00,2,70,55\n";
    CsvTable table = parse_csv(whole, "a.csv");
    std::vector<ColumnChoice> choices = guess_columns(table, text, {"data"}, {"x", "t", "T"}, "t");
    CHECK(choices == std::vector<ColumnChoice>{{"t"}, {}, {}, {}, {}});
    choices[3] = {"T", "", "x = 0.25"};
    choices[4] = {"T", "2", "x = 0.5"};
    const std::string kept = keep_chosen(table, whole, choices);
    refer_to_csv(text, {"data"}, table, choices, {"2026-03-04 10:00"});
    const Observations series = read_problem({.text = text.text(), .files = {{"a.csv", kept}}}).observations.at(0);
    CHECK(series.values == std::vector<double>{50, 70, 90, 110});
    CHECK(series.points.coordinates == Columns{{0.25, 0.25, 0.5, 0.5}, {30, 60, 30, 60}});
    CHECK(guess_columns(table, text, {"data"}, {"x", "t", "T"}, "t") == choices);
}
