#include "figures.hpp"
#include "growth.hpp"

#include "application.hpp"
#include "archive/csv.hpp"
#include "basics/text.hpp"
#include "exports/project_plots.hpp"

#include <pinnate/design.hpp>
#include <pinnate/library.hpp>

#include <QLabel>
#include <QLineEdit>
#include <QSlider>
#include <QTabBar>
#include <QTabWidget>
#include <QTableView>
#include <QTest>
#include <QTextBrowser>

#include <cmath>
#include <numeric>

using namespace pinnate;
using namespace pinnate::gui;

namespace {

constexpr const char* heat_sink = R"toml(title = "Finned heat sink"
fields = ["T"]
equations = ["k*laplacian(T) = 0"]
conditions = [
  "k*T_n = 15000 at y = 0",
  "-k*T_n = 100*(T - 25) on boundary where y > 0",
]
[domain]
x = [0, 0.016]
y = [0, "0.003 + H"]
shape = "base + left + right"
[shapes]
base = "rectangle(0, 0, 0.016, 0.003)"
left = "rectangle(0.004 - w/2, 0, 0.004 + w/2, 0.003 + H)"
right = "rectangle(0.012 - w/2, 0, 0.012 + w/2, 0.003 + H)"
[parameters]
H = { value = 0.02, range = [0.01, 0.03] }
w = { value = 0.0015, range = [0.001, 0.003] }
k = 50
[quantities]
rise = "T - 25 at x = 0.008, y = 0"
)toml";

// last = a exp(-k)
constexpr const char* decay = R"toml(fields = ["u"]
equations = ["u_t = -k*u"]
conditions = ["u = a at t = 0"]
[domain]
t = [0, 1]
[parameters]
a = { value = 2, range = [1, 8] }
k = { value = 0.5, range = [0.2, 2] }
[quantities]
last = "u at t = 1"
)toml";

const Document& open_for_design(User& user, const char* text) {
    user.drop_file(write_in(user, "part.toml", text));
    user.wait_for_reading();
    settle(user);
    return user.window.document();
}

void click_place(const User& user, const char* canvas, QPointF place) {
    auto& shown = user.find<Canvas>(canvas);
    QTest::mouseClick(&shown, Qt::LeftButton, {}, shown.frame()->position_of(place).toPoint());
}

QString workspace_of(const User& user) {
    const auto& tabs = user.find<QTabWidget>("workspaces");
    return tabs.tabText(tabs.currentIndex());
}

} // namespace

class DesignTest : public QObject {
    Q_OBJECT

private slots:
    void cleanup() { std::filesystem::remove_all(user_library_path("any").parent_path()); }
    void goes_from_a_heat_sink_through_its_library_to_a_verified_optimum();
    void traces_a_front_whose_designs_open();
    void shows_sensitivity_and_keeps_it();
    void stops_while_it_builds_the_library();
    void sweeps_samples_of_the_ranges();
};

void DesignTest::goes_from_a_heat_sink_through_its_library_to_a_verified_optimum() {
    User user(User::Start::AtTheGallery);
    const Document& document = open_for_design(user, heat_sink);
    user.fill("tolerance", "1e-2");
    click_tab(user, "workspaces", "Design");
    user.fill("design_objective_1", "w*H");
    user.fill("design_limit_1", "rize <= 34");
    settle(user);
    QVERIFY(user.label("design_note").contains("Did you mean 'rise'?"));
    user.fill("design_limit_1", "rise <= 34");
    user.click("design_start");
    settle(user);

    QCOMPARE(user.label("design_headline"), "Verified optimum");
    const DesignStudy& study = *document.designs().at(0);
    const double height = study.best[0][0];
    const double rise = study.best[2][0];
    QVERIFY(rise <= 34 && rise > 33.5);
    QVERIFY(find_library("part").modes > 0 && study.effort.solves < study.effort.evaluations / 10);
    for (std::size_t row = 0; row < row_count(study.samples); ++row) {
        QVERIFY(!study.meets_limits(study.samples, row) || study.samples[3][row] > 0.99 * study.best[3][0]);
    }
    QVERIFY(qFuzzyCompare(heat_map(user, "design_optimum").up.range.high, 0.003 + height));
    QCOMPARE(curve_named(curves(user, "design_scatter"), "rise ≤ 34").points[0].y(), 34);

    user.click("design_open");
    settle(user);
    QCOMPARE(workspace_of(user), "Solve");
    QCOMPARE(user.selected_run().assessment.verdict, Verdict::Verified);
    QVERIFY(std::abs(user.selected_run().assessment.quantities.at(0).value - rise) < 0.1);

    // The shape follows a slider that is held.
    auto& slider = user.find<QSlider>("slider_H");
    slider.setSliderDown(true);
    slider.setValue(0);
    settle(user);
    QVERIFY(qFuzzyCompare(heat_map(user).up.range.high, 0.013));
    slider.setSliderDown(false);

    click_tab(user, "workspaces", "Libraries");
    QCOMPARE(user.label("library_in_view"), "part");
    QVERIFY(user.find<QTextBrowser>("library_summary").toPlainText().contains(" modes"));
    QCOMPARE(heat_map(user, "basis").title, "T");
}

void DesignTest::traces_a_front_whose_designs_open() {
    User user(User::Start::AtTheGallery);
    const Document& document = open_for_design(user, decay);
    user.choose("library", "none");
    click_tab(user, "workspaces", "Design");
    user.fill("design_objective_1", "a");
    user.choose("design_sense_2", "Maximise");
    user.fill("design_objective_2", "k");
    user.fill("design_limit_1", "last >= 1");
    user.click("design_start");
    settle(user);
    const Curve front = curve_named(curves(user, "design_scatter"), "front");
    QVERIFY(largest_error(front, [](double a) { return std::log(a); }) < 3e-3);
    QCOMPARE(user.find<QTableView>("design_front").model()->rowCount(), front.points.size());

    click_place(user, "design_scatter", front.points.at(5));
    settle(user);
    QCOMPARE(workspace_of(user), "Solve");
    QCOMPARE(user.selected_run().model->parameters, (std::vector{front.points[5].x(), front.points[5].y()}));

    click_tab(user, "workspaces", "Design");
    user.choose("design_across", "→ last");
    settle(user);
    QCOMPARE(curve_named(curves(user, "design_scatter"), "last ≥ 1").points[1].x(), 1);
    user.click("design_delete");
    QVERIFY(document.designs().empty());
    user.press(QKeySequence::Undo);
    QCOMPARE(document.designs().size(), 1);
}

void DesignTest::shows_sensitivity_and_keeps_it() {
    User user(User::Start::AtTheGallery);
    const Document& document = open_for_design(user, decay);
    user.choose("library", "none");
    click_tab(user, "workspaces", "Design");
    user.find<QTabBar>("design_kind").setCurrentIndex(1);
    user.fill("design_scatter_a", "normal(2, 0.1)");
    user.fill("design_samples", "128");
    user.click("design_start");
    settle(user);
    const Curves swings = curves(user, "design_tornado");
    QCOMPARE(swings.up.names, (QStringList{"a", "k"})); // from the bottom up
    QVERIFY(std::abs(swings.bars.at(0).across.length() - 0.1 * std::exp(-0.5)) < 1e-4);
    const Bar total_of_k = curves(user, "design_sobol").bars.at(3);
    QVERIFY(total_of_k.across.high > 0.8 && total_of_k.whisker->length() > 0);
    const std::vector<Bar> bins = curves(user, "design_histogram").bars;
    QCOMPARE(
        std::transform_reduce(bins.begin(), bins.end(), 0.0, std::plus(), [](const Bar& bin) { return bin.up.high; }),
        128);

    user.will_name_file(user.folder.filePath("designs.csv"));
    user.click("design_export_csv");
    QCOMPARE(parse_csv(contents(user.folder.filePath("designs.csv")), "designs.csv").lines.size(), 128);
    QCOMPARE(export_all_plots(document, to_path(user.folder.filePath("plots")), {PictureFormat::Svg}).size(), 4);
    QVERIFY(contents(user.folder.filePath("plots/design-1-sobol-last.svg")).find("first order") != std::string::npos);

    const QString file = user.folder.filePath("part.pinnate");
    user.will_name_file(file);
    user.press(QKeySequence::Save);
    user.window.open("burgers");
    user.window.open(file);
    user.wait_for_reading();
    click_tab(user, "workspaces", "Design");
    QCOMPARE(user.find<QLineEdit>("design_scatter_a").text(), "normal(2, 0.1)");
    QCOMPARE(curves(user, "design_tornado").bars.at(0).across, swings.bars[0].across);
}

void DesignTest::stops_while_it_builds_the_library() {
    User user(User::Start::AtTheGallery);
    const Document& document = open_for_design(user, heat_sink);
    user.fill("tolerance", "1e-9");
    click_tab(user, "workspaces", "Design");
    user.fill("design_objective_1", "rise");
    user.click("design_start");
    User::wait_until([&] { return user.label("design_progress").contains("building the library"); });
    user.click("design_progress_stop");
    settle(user);
    QVERIFY(user.label("design_progress").startsWith("Stopped"));
    QVERIFY(document.designs().empty() && std::ranges::all_of(installed_libraries(), &LibraryEntry::shipped));
}

void DesignTest::sweeps_samples_of_the_ranges() {
    User user(User::Start::AtTheGallery);
    const Document& document = open_for_design(user, decay);
    click_tab(user, "workspaces", "Sweep");
    user.click("sweep_sampled");
    user.fill("sweep_samples", "4");
    user.click_and_wait("sweep_start");
    QCOMPARE(document.sweeps().at(0).cases.rows, sampled_cases(*document.draft().reading().problem, 4, 1).rows);
}

int main(int argc, char** argv) {
    const FreshHome home;
    const Application application(argc, argv);
    DesignTest test;
    return QTest::qExec(&test, argc, argv);
}

#include "design_test.moc"
