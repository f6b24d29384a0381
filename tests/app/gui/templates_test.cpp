#include "basics/text.hpp"
#include "journeys.hpp"
#include "typeset/typeset.hpp"

#include <pinnate/editing.hpp>
#include <pinnate/files.hpp>

#include <QApplication>
#include <QComboBox>
#include <QFileDialog>
#include <QLabel>
#include <QLineEdit>
#include <QTest>

using namespace pinnate;
using namespace pinnate::gui;

class TemplatesTest : public QObject {
    Q_OBJECT

    FreshHome m_home;

    static double quantity(const User& user, const std::string& name) {
        const std::vector<QuantityResult>& all = user.selected_run().assessment.quantities;
        return all.at(std::ranges::find(all, name, &QuantityResult::name) - all.begin()).value;
    }

private slots:
    void a_plate_with_a_hole_takes_few_actions_to_its_von_mises_stress() {
        User user(User::Start::AtTheGallery);
        const int actions = stress_plate_from_template(user, [](const QString& /*moment*/, QWidget& /*shown*/) {});
        QVERIFY2(actions <= 15, qPrintable(QString::number(actions)));
        QCOMPARE(user.selected_run().assessment.verdict, Verdict::Verified);
        // Howland's factor for a long strip, whose hole is a fifth of its width.
        QVERIFY(std::abs(quantity(user, "von_mises_hole") / (50 * 3.14) - 1) < 0.02);
        QCOMPARE(user.find<QComboBox>("field").currentText(), "von_mises");
    }

    void a_part_takes_conditions_by_points_and_a_mistake_changes_nothing() {
        User user(User::Start::AtTheGallery);
        const QString drawing = user.folder.filePath("strip.dxf");
        write_file(to_path(drawing),
                   "0\nSECTION\n2\nENTITIES\n0\nLWPOLYLINE\n8\n0\n90\n4\n70\n1\n10\n0\n20\n0\n10\n80\n"
                   "20\n0\n10\n80\n20\n20\n10\n0\n20\n20\n0\nENDSEC\n0\nEOF\n");
        user.will_work_dialog([&] {
            click_row(user, "template", "Heat conduction");
            QTimer naming; // the user's own watch is busy with this dialog
            naming.callOnTimeout([&] {
                if (auto* files = qobject_cast<QFileDialog*>(QApplication::activeModalWidget())) {
                    files->findChild<QLineEdit*>("fileNameEdit")->setText(drawing);
                    static_cast<QDialog*>(files)->accept();
                }
            });
            naming.start(10);
            user.choose("shape", "A part from a file…");
            user.click("go_ahead");
        });
        user.click("from_template");
        user.wait_for_reading();
        const std::string bare = user.window.document().draft().text();
        for (const QString& side : {QString("near 0, 10"), QString("near 80, 10")}) {
            user.will_work_dialog([&] {
                const std::string before = user.window.document().draft().text();
                user.find<QComboBox>("place").setCurrentText(side);
                user.fill("value_temperature", "5 mm");
                user.click("go_ahead");
                QVERIFY(user.label("mistake").contains("not one in mm"));
                QCOMPARE(user.window.document().draft().text(), before);
                user.fill("value_temperature", side == "near 0, 10" ? "100" : "20");
                user.click("go_ahead");
            });
            user.click("conditions_named");
        }
        user.wait_for_reading();
        user.click_and_wait("run");
        QVERIFY(std::abs(quantity(user, "heat_out_face2") / (237 * 80 * 0.25) - 1) < 1e-3);
        user.press(QKeySequence::Undo);
        user.press(QKeySequence::Undo);
        QCOMPARE(user.window.document().draft().text(), bare);
    }

    void vectors_and_tensors_are_typeset() {
        const Notation notation = notation_of(ProblemText("fields = ['u']\nvectors = ['u']\n[domain]\nx = [0, 1]"));
        const auto signs = [&](const QString& formula) {
            QString text;
            for (const MathBox::Run& run : break_lines(typeset(formula, notation), 100).runs) {
                text += run.bold ? '*' + run.text : run.text;
            }
            return text;
        };
        QCOMPARE(signs("transpose(grad(u)) + trace(s)*identity"), "(∇*u)T+tr(s)*I");
        QCOMPARE(signs("dot(cross(u, normal), curl(u))"), "(*u×*n)·∇×*u");
        QCOMPARE(signs("ddot(s, [[1, 2], [3, 4]]) - s[1, 2]*norm(u)"), "s:[1234]−s12‖*u‖");
    }
};

QTEST_MAIN(TemplatesTest)
#include "templates_test.moc"
