#include "journeys.hpp"

#include "basics/text.hpp"
#include "editor/sketch_view.hpp"

#include <pinnate/files.hpp>

#include <QApplication>
#include <QLabel>
#include <QListWidget>
#include <QMenu>
#include <QTest>

#include <cmath>

namespace pinnate::gui {
namespace {

std::string cooling_log() {
    QString log = "Time (min);Tea (°C);Taken by\r\n";
    for (int minute = 1; minute <= 20; ++minute) {
        const double reading = 20 + 70 * std::exp(-true_cooling_rate * minute) + 0.3 * std::sin(37.0 * minute * minute);
        log += QString("%1;%2;probe A\r\n").arg(minute).arg(QString::number(reading, 'f', 2).replace('.', ','));
    }
    return log.toStdString();
}

} // namespace

void click_side(User& user, const std::string& place, const char* item, const OnPause& pause) {
    user.wait_for_reading();
    const std::vector<Sketch::Side>& sides = user.window.document().draft().sketch()->sides;
    auto& view = user.find<SketchView>("sketch");
    const auto side = std::ranges::find(sides, place, &Sketch::Side::place) - sides.begin();
    QTest::mouseClick(&view, Qt::LeftButton, {}, view.position_of(side).toPoint());
    if (pause) {
        pause("side", user.window);
    }
    user.pick_from_menu(item);
    QCoreApplication::sendPostedEvents(nullptr, QEvent::DeferredDelete);
}

void solve_plate_with_hole(User& user, const OnPause& pause) {
    user.click("blank");
    user.wait_for_reading(); // the equation gets the focus once the forms are shown
    pause("blank", user.window);
    user.type("laplacian(T) = 0");
    user.fill("problem_0_title", "Plate with a hole");
    user.fill("problem_0_fields", "T");
    user.fill("domain_0_low", "-1");
    user.click("domain_add");
    user.fill("domain_1_low", "-1");
    user.pick_from_menu("shape_hole");

    click_side(user, "at x = -1", "value_T");
    user.type("100");
    click_side(user, "at x = 1", "value_T");
    user.type("20");
    click_side(user, "on hole", "slope_T", pause);
    click_side(user, "at y = -1", "slope_T");
    click_side(user, "at y = 1", "slope_T");
    user.pick_from_menu("more_quantities");
    user.type("integral(T_n) at x = -1");
    user.fill("quantities_0_name", "flow");
    user.wait_for_reading();
    user.click_and_wait("run");
    pause("plate", user.window);
}

void click_row(User& user, const char* list, const QString& text) {
    auto& rows = user.find<QListWidget>(list);
    const QListWidgetItem* row = rows.findItems(text, Qt::MatchExactly).value(0);
    QTest::mouseClick(rows.viewport(), Qt::LeftButton, {}, rows.visualItemRect(row).center());
}

int stress_plate_from_template(User& user, const OnPause& pause) {
    int actions = 0;
    const auto act = [&](int count, const std::function<void()>& step) {
        actions += count;
        step();
    };
    user.will_work_dialog([&] {
        act(1, [&] { click_row(user, "template", "Plane elasticity: thin plate"); });
        pause("template", *QApplication::activeModalWidget());
        act(1, [&] { user.click("go_ahead"); });
    });
    act(1, [&] { user.click("from_template"); });
    act(2, [&] { click_side(user, "at x = 0[mm]", "named_fixed"); });
    user.will_work_dialog([&] {
        QWidget& dialog = *QApplication::activeModalWidget();
        act(1, [&] { QTest::keyClicks(dialog.focusWidget(), "50"); });
        pause("traction", dialog);
        act(1, [&] { QTest::keyClick(dialog.focusWidget(), Qt::Key_Return); });
    });
    act(2, [&] { click_side(user, "at x = L", "named_traction"); });
    act(2, [&] { click_side(user, "on hole", "named_free"); });
    user.wait_for_reading();
    act(1, [&] { user.click_and_wait("run"); });
    act(2, [&] { user.choose("field", "von_mises"); });
    pause("von-mises", user.window);
    return actions;
}

void fit_cooling_rate(User& user, const OnPause& pause) {
    user.press(QKeySequence::New);
    user.type("T_t = -k*(T - 20)");
    user.fill("problem_0_title", "A cup of tea");
    user.fill("problem_0_fields", "T");
    user.fill("domain_0_name", "t");
    user.fill("domain_0_high", "20");
    click_side(user, "at t = 0", "value_T");
    user.type("90");
    user.wait_for_reading();
    pause("mistake", user.window);
    auto& note = user.find<QLabel>("form_mistake");
    note.setFocus();
    QTest::keyClick(&note, Qt::Key_Tab); // to its link, which declares k
    QTest::keyClick(&note, Qt::Key_Return);

    write_file(to_path(user.folder.filePath("tea.csv")), cooling_log());
    user.will_work_dialog([&] {
        user.choose("import_column_0", "t");
        user.choose("import_column_1", "T");
        user.click("import_find_k");
        pause("import", *QApplication::activeModalWidget());
        user.click("import_accept");
    });
    user.drop_file(user.folder.filePath("tea.csv"));
    user.wait_for_reading();
    user.click_and_wait("run");
    pause("fit", user.window);
}

} // namespace pinnate::gui
