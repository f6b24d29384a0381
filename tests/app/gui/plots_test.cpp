#include "plots/colour_scale.hpp"
#include "plots/run_plots.hpp"
#include "text.hpp"

#include <QTest>

#include <cmath>

using namespace pinnate;
using namespace pinnate::gui;

namespace {

const double not_a_number = std::nan("");

QStringList labels(const Axis& axis, int most) {
    QStringList all;
    for (const Tick& tick : axis.ticks(most)) {
        all << tick.label;
    }
    return all;
}

} // namespace

class PlotsTest : public QObject {
    Q_OBJECT

private slots:
    void ticks_are_round_and_distinct();
    void an_axis_passes_over_what_it_cannot_show();
    void colours_diverge_only_for_signed_values();
    void thinning_keeps_extremes();
    void equal_ratios_are_equal_gaps_on_the_radar();
    void terms_are_followed_by_name();
    void numbers_are_short();
};

void PlotsTest::ticks_are_round_and_distinct() {
    QCOMPARE(labels({.range = {-1, 1}}, 5), QStringList({"-1", "-0.5", "0", "0.5", "1"}));
    QCOMPARE(labels({.range = {0, 3e-15}}, 4), QStringList({"0", "1e-15", "2e-15", "3e-15"}));
    QCOMPARE(labels({.range = {300.0001, 300.0004}}, 4), QStringList({"300.0001", "300.0002", "300.0003", "300.0004"}));
    QCOMPARE(labels({.range = {1e-16, 10}, .logarithmic = true}, 5), QStringList({"1e-15", "1e-10", "1e-5", "1"}));
}

void PlotsTest::an_axis_passes_over_what_it_cannot_show() {
    Axis axis{.logarithmic = true};
    axis.fit(std::array{0.0, -1.0, not_a_number, HUGE_VAL, 3e-14, 2e-13});
    QCOMPARE(labels(axis, 9), QStringList({"1e-14", "1e-13", "1e-12"}));
    QCOMPARE(axis.fraction_of(1e-13), 0.5);

    Axis constant;
    constant.fit(std::array{300.0, 300.0});
    QCOMPARE(constant.fraction_of(300), 0.5);
}

void PlotsTest::colours_diverge_only_for_signed_values() {
    const ColourScale both(std::array{-1.0, 3.0});
    QVERIFY(both.axis().range == (Interval{-3, 3}));
    QVERIFY(qGray(both.colour(0)) > 240);
    QVERIFY(qBlue(both.colour(-2)) > qRed(both.colour(-2)) && qBlue(both.colour(2)) < qRed(both.colour(2)));
    QCOMPARE(qAlpha(both.colour(not_a_number)), 0);

    const ColourScale undershoot(std::array{-1e-3, 1.0});
    QCOMPARE(undershoot.axis().range.low, -1e-3);
    for (int step = 0; step < 10; ++step) {
        QVERIFY(qGray(undershoot.colour(step / 10.0)) < qGray(undershoot.colour((step + 1) / 10.0)));
    }
}

void PlotsTest::thinning_keeps_extremes() {
    std::vector<QPointF> points(10000);
    for (std::size_t index = 0; index < points.size(); ++index) {
        points[index] = {index / 1e4, index == 4321 ? 0.9 : index == 77 ? not_a_number : 0.5};
    }
    const std::vector<QPointF> kept = thinned_fractions(points, {}, {}, 100);
    QVERIFY(kept.size() <= 200);
    QVERIFY(std::ranges::is_sorted(kept, {}, &QPointF::x));
    QCOMPARE(std::ranges::max(kept, {}, &QPointF::y), QPointF(0.4321, 0.9));
    QVERIFY(std::ranges::none_of(kept, [](const QPointF& point) { return std::isnan(point.y()); }));
}

void PlotsTest::equal_ratios_are_equal_gaps_on_the_radar() {
    const Radar radar{.spokes = {{"a", {{1.0}, {1000.0}}}, {"b", {{1e-2}, {1e-5}}}, {"c", {{0.0}, {}}}}};
    QCOMPARE(radar.rings(), 4);
    QCOMPARE(radar.radius(0, 0).value(), 0.25);
    QCOMPARE(radar.radius(0, 1).value(), 1.0);
    QCOMPARE(radar.radius(1, 0).value(), 1.0);
    QCOMPARE(radar.radius(1, 1).value(), 0.25);
    QCOMPARE(radar.radius(2, 0).value(), 0.0);
    QVERIFY(!radar.radius(2, 1));
}

void PlotsTest::terms_are_followed_by_name() {
    const std::vector<HistoryEntry> history{{.iteration = 1, .loss = 4, .terms = {{"start", 1}, {"equation", 3}}},
                                            {.iteration = 9, .loss = 3, .terms = {{"equation", 1}, {"equation", 2}}}};
    const Curves plot = loss_curves(history, {}, 1e-3, Abscissa::Iterations);
    QCOMPARE(plot.curves.back().key.name, "equation");
    QVERIFY(plot.curves.back().points == std::vector<QPointF>({{1, 3}, {9, 3}}));
    QVERIFY(plot.up.logarithmic && plot.up.range.low <= 1 && plot.up.range.high >= 4);
}

void PlotsTest::numbers_are_short() {
    QCOMPARE(format_error(3.14e-5), "3.1e-5");
    QCOMPARE(format_number(2.5e10), "2.5e10");
    QCOMPARE(format_count(999'700), "1 M");
    QCOMPARE(format_seconds(0.014), "14 ms");
}

QTEST_APPLESS_MAIN(PlotsTest)

#include "plots_test.moc"
