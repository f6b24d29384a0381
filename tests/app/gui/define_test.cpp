#include "figures.hpp"
#include "journeys.hpp"

#include "application.hpp"
#include "archive/files.hpp"
#include "document/best_model.hpp"
#include "editor/cell_edit.hpp"
#include "problem/editing/sketch.hpp"
#include "problem/problem_file.hpp"
#include "study/project.hpp"
#include "study/solve.hpp"
#include "text.hpp"
#include "theme.hpp"

#include <QLabel>
#include <QListWidget>
#include <QPlainTextEdit>
#include <QProcess>
#include <QSettings>
#include <QSplitter>
#include <QTest>
#include <QTextBrowser>

#include <cmath>
#include <numbers>

using namespace pinnate;
using namespace pinnate::gui;

namespace {

const Pause no_pause = [](const QString&, QWidget&) {};

constexpr const char* commented = R"toml(# Growth
fields = ["u"]
equations = ["u_t = rate*u"] # Malthus
conditions = [
  # at the start
  "u = 1 at t = 0",
]
[domain]
t = [0, 1]
[parameters]
rate = 2 # per day
)toml";

QString write_in(const User& user, const QString& name, const std::string& contents) {
    write_file(to_path(user.folder.filePath(name)), contents);
    return user.folder.filePath(name);
}

const Document& open_growth(User& user) {
    user.drop_file(write_in(user, "growth.toml", commented));
    user.wait_for_reading();
    return user.window.document();
}

QString text_of(const User& user) {
    return to_text(user.window.document().draft().text());
}

double field_at(const Run& run, const std::vector<double>& point) {
    return field_values(read_problem(run.problem), *run.model, single_point(point))[0][0];
}

// The text of a formula as it is drawn, with ^ before what is raised and _ before what is lowered.
QString drawn(const QString& formula) {
    QString text;
    for (const MathBox::Run& run : break_lines(typeset(formula, {{"u"}, {"x", "theta", "t"}}), 1000).runs) {
        const double drop = run.stretch == 1 ? run.origin.y() : 0; // a bracket spans the line
        text += (drop < -0.2 ? "^" : drop > 0.2 ? "_" : "") + run.text;
    }
    return text;
}

[[noreturn]] void train_until_killed(const QString& project) {
    User user;
    user.will_name_file(project);
    user.press(QKeySequence::Save);
    user.replace_in_problem("0.01/pi", "0.004");
    user.choose("library", "none");
    user.fill("tolerance", "1e-12");
    user.click_and_wait("run");
    std::abort();
}

} // namespace

class DefineTest : public QObject {
    Q_OBJECT

private slots:
    void cleanup() { QSettings().clear(); }

    void blank_problem_to_plate_with_hole();
    void dropped_csv_to_fitted_coefficient();
    void adds_tables_and_references();
    void a_project_reads_only_files_that_the_user_names();
    void gallery_finds_and_trains();
    void forms_and_text_are_one_file();
    void forms_declare_functions_and_training();
    void marks_mistakes_and_completes();
    void typesets();
    void recovers_a_run_after_a_kill();
    void saves_the_best_model_so_far();
    void saves_a_fit_as_it_runs();
    void notices_changes_on_disk();
    void reports_that_autosaving_fails();
    void remembers_theme_and_layout();
    void names_every_control_and_opens_the_manual();
    void tab_goes_through_the_columns_in_order();
};

void DefineTest::blank_problem_to_plate_with_hole() {
    User user(User::Start::AtTheGallery);
    solve_plate_with_hole(user, [&](const QString& moment, QWidget&) {
        if (moment == "side") {
            QCOMPARE(std::ranges::count(user.window.document().draft().sketch()->sides, true, &Sketch::Side::open), 3);
            QVERIFY(user.label("form_mistake").contains("no condition"));
        }
    });
    QCOMPARE(user.label("verdict"), "Verified");
    // The plate is one cell of a square array of holes, whose conductivity Rayleigh found.
    const double share = std::numbers::pi * 0.4 * 0.4 / 4;
    const double conductivity = 1 - 2 * share / (1 + share - 0.3058 * std::pow(share, 4));
    const Run& run = user.selected_run();
    QCOMPARE(run.assessment.quantities.at(0).name, "flow");
    const double miss = std::abs(run.assessment.quantities[0].value - 80 * conductivity);
    QVERIFY(miss < 1 && std::abs(miss - run.assessment.quantities[0].error.value()) < 0.05);
    QVERIFY(std::abs(field_at(run, {0, 0.7}) - 60) < 0.1);
}

void DefineTest::dropped_csv_to_fitted_coefficient() {
    User user(User::Start::AtTheGallery);
    const Document& document = user.window.document();
    fit_cooling_rate(user, no_pause);
    QCOMPARE(user.label("data_summary"), "Observations: 20 of T.");
    QCOMPARE(user.label("verdict"), "Verified");
    const UnknownResult found = user.selected_run().unknowns.at(0);
    QVERIFY(std::abs(found.value - true_cooling_rate) < 0.002);

    const QString as_fit = text_of(user);
    user.click("use_fitted_values");
    user.wait_for_reading();
    const Problem forward = *document.draft().reading().problem;
    QVERIFY(!forward.parameters.at(0).unknown && forward.observations.empty());
    QVERIFY(std::abs(forward.parameters[0].value / found.value - 1) < 1e-6);
    QCOMPARE(document.overlay(forward).at(0).values.size(), 20);
    QVERIFY(document.is_of_earlier_version(user.selected_run()));

    user.press(QKeySequence::Undo);
    QCOMPARE(text_of(user), as_fit);
    QVERIFY(document.overlays().empty() && !document.is_of_earlier_version(user.selected_run()));

    // The project is whole without the file that was dropped.
    QVERIFY(QFile::remove(user.folder.filePath("tea.csv")));
    user.will_name_file(user.folder.filePath("tea"));
    user.press(QKeySequence::Save);
    user.window.open(user.folder.filePath("tea.pinnate"));
    QCOMPARE(user.label("data_summary"), "Observations: 20 of T.");
}

void DefineTest::adds_tables_and_references() {
    User user(User::Start::AtTheGallery);
    const Document& document = open_growth(user);
    const QString file = write_in(user, "log.csv", "day,u,food\n0,1,3\n0.5,2.7,5\n1,7.4,4\n");
    user.will_work_dialog([&] {
        user.click("import_reference");
        user.click("import_accept");
        QCOMPARE(user.label("import_fault"), "Choose the column that holds t.");
        user.choose("import_column_0", "t");
        user.click("import_accept");
    });
    user.drop_file(file);
    QCOMPARE(document.draft().text(), commented);
    QVERIFY(document.overlay(*document.draft().reading().problem).at(0).values == std::vector({1.0, 2.7, 7.4}));

    user.will_work_dialog([&] {
        user.click("import_table");
        user.choose("import_column_0", "t");
        user.choose("import_column_1", "not used");
        user.click("import_accept");
    });
    user.drop_file(file);
    user.wait_for_reading();
    const Problem problem = *document.draft().reading().problem;
    const Expr food = parse_formula(problem, "food");
    QCOMPARE(evaluate({&food, 1}, single_point(std::array{0.25}), problem.parameter_values())[0][0], 4.0);

    // The column headed u was turned down, so it must not be trained on.
    user.will_work_dialog([&] {
        user.choose("import_column_0", "t");
        user.choose("import_column_1", "not used");
        user.choose("import_column_2", "u_t");
        user.click("import_accept");
    });
    user.drop_file(file);
    user.wait_for_reading();
    QCOMPARE(user.label("data_summary"), "Observations: 3 of u_t.");

    user.will_name_file(user.folder.filePath("all"));
    user.press(QKeySequence::Save);
    QCOMPARE(load_project(to_path(user.folder.filePath("all.pinnate"))).overlays.size(), 1);
}

void DefineTest::a_project_reads_only_files_that_the_user_names() {
    User user;
    const Document& document = user.window.document();
    for (const char* name : {"private.csv", "mine.csv"}) {
        write_in(user, name, "t,food\n0,3\n1,4\n");
    }
    const std::string text = std::string(commented) + "[tables]\nfood = { file = 'private.csv', of = ['t'] }\n";
    save_project({{.name = "theirs.toml", .text = text}}, to_path(user.folder.filePath("theirs.pinnate")));
    user.window.open(user.folder.filePath("theirs.pinnate"));
    user.replace_in_problem("rate = 2", "rate = 3");
    user.wait_for_reading();
    QVERIFY(user.label("problem_status").contains("private.csv") && document.project().problem.files.empty());
    user.replace_in_problem("private", "mine");
    user.wait_for_reading();
    QVERIFY(document.project().problem.files.contains("mine.csv"));
}

void DefineTest::gallery_finds_and_trains() {
    User user(User::Start::AtTheGallery);
    const Document& document = user.window.document();
    QVERIFY(user.find<QListWidget>("gallery").isVisible());
    user.type("lotka CYCLES");
    QVERIFY(user.label("gallery_count").contains("Showing 1 of"));
    QTest::keyClick(user.window.focusWidget(), Qt::Key_Return);
    QCOMPARE(document.name(), "predator-prey");
    QVERIFY(document.work() && user.find<QWidget>("form").isVisible());

    user.open_from_gallery("Epidemic"); // with no question, since nothing of the user's is lost
    QVERIFY(document.name() == "epidemic" && document.work());
    user.fill("problem_0_title", "Mine");
    user.will_answer(QMessageBox::Save);
    user.will_name_file(user.folder.filePath("mine"));
    user.press(QKeySequence::New);

    user.press(Qt::CTRL | Qt::Key_1);
    auto& recent = user.find<QListWidget>("recent");
    QCOMPARE(recent.count(), 1);
    QTest::mouseClick(recent.viewport(), Qt::LeftButton, {}, recent.visualItemRect(recent.item(0)).center());
    QCOMPARE(user.find<QLineEdit>("problem_0_title").text(), "Mine");
}

void DefineTest::forms_and_text_are_one_file() {
    User user(User::Start::AtTheGallery);
    const Document& document = open_growth(user);
    user.fill("parameters_0_value", "1.5");
    QTest::keyClick(user.window.focusWidget(), Qt::Key_Tab);
    user.type("0.5");
    QTest::keyClick(user.window.focusWidget(), Qt::Key_Tab);
    user.type("pi");
    const QString ranged = to_text(commented).replace("2 #", R"({ value = 1.5, range = [0.5, "pi"] } #)");
    QCOMPARE(user.find<QPlainTextEdit>("editor").toPlainText(), ranged);
    user.click("conditions_0_remove");
    QVERIFY(text_of(user).contains("# at the start") && !text_of(user).contains("u = 1"));

    user.press(Qt::CTRL | Qt::Key_T);
    user.replace_in_problem("t = [0, 1]", "t = [0, 7]");
    user.press(Qt::CTRL | Qt::Key_T);
    QCOMPARE(user.find<QLineEdit>("domain_0_high").text(), "7");

    // One history holds both, with a step for each cell.
    for (int step = 0; step < 5; ++step) {
        QVERIFY(user.window.isWindowModified());
        QTest::keySequence(user.window.focusWidget(), QKeySequence::Undo);
    }
    QCOMPARE(document.draft().text(), commented);
    QCOMPARE(user.find<QLineEdit>("parameters_0_value").text(), "2");
    QVERIFY(!user.window.isWindowModified());
    user.press(QKeySequence::Redo);
    QCOMPARE(user.find<QLineEdit>("parameters_0_value").text(), "1.5");

    user.click("parameters_add");
    user.type("rate");
    QVERIFY(user.label("form_mistake").contains("taken"));
    QCOMPARE(text_of(user).count("rate ="), 1);
}

void DefineTest::forms_declare_functions_and_training() {
    User user(User::Start::AtTheGallery);
    const Draft& draft = open_growth(user).draft();
    user.pick_from_menu("more_random");
    user.pick_from_menu("more_training");
    user.type("2");
    user.pick_from_menu("training_0_optimiser_lbfgs");
    user.wait_for_reading();
    QVERIFY2(draft.reading().problem, draft.text().c_str());
    QCOMPARE(draft.reading().problem->parameters.back().function, "f");
    QVERIFY(draft.reading().problem->training.depth == 2 && draft.reading().problem->training.optimiser == "lbfgs");
    user.pick_from_menu("training_0_optimiser_auto");
    user.pick_from_menu("more_functions");
    QVERIFY(text_of(user).contains(R"(g = { guess = 0, of = ["t"] })") && !text_of(user).contains("optimiser"));
    QCOMPARE(user.find<QLineEdit>("functions_0_of").text(), "t");
    QVERIFY(user.window.findChild<QWidget*>("unknowns_0") == nullptr);
}

void DefineTest::marks_mistakes_and_completes() {
    User user(User::Start::AtTheGallery);
    open_growth(user);
    auto& equation = static_cast<CellEdit&>(user.find<QLineEdit>("equations_0_formula"));
    user.fill("equations_0_formula", "u_t = speed*u");
    user.wait_for_reading();
    QCOMPARE(equation.marked_text(), "speed");
    auto& note = user.find<QLabel>("form_mistake");
    QVERIFY(note.isVisible() && note.text().contains("Unknown name 'speed'"));
    const int below = note.mapToGlobal(QPoint()).y() - equation.mapToGlobal(QPoint()).y();
    QVERIFY(below > 0 && below < 100);

    user.fill("equations_0_formula", "u_t = ra");
    QTest::keyClick(QApplication::activePopupWidget(), Qt::Key_Tab);
    user.type("*sq");
    QTest::keyClick(QApplication::activePopupWidget(), Qt::Key_Return);
    user.type("u)");
    QVERIFY(text_of(user).contains("\"u_t = rate*sqrt(u)\""));
    user.wait_for_reading();
    QVERIFY(!note.isVisible() && equation.marked_text().isEmpty());

    // Text that is not TOML has no forms, and the way to it is shown.
    user.press(Qt::CTRL | Qt::Key_T);
    user.replace_in_problem("[0, 1]", "[0 1]");
    user.wait_for_reading();
    QVERIFY(user.find<QLabel>("text_mistake").isVisible());
    user.press(Qt::CTRL | Qt::Key_T);
    QVERIFY(!user.find<QWidget>("domain_add").isEnabled() && user.label("problem_status").startsWith("Line 9:"));
}

void DefineTest::typesets() {
    QCOMPARE(drawn("u_t = nu*u_xx"), "^∂^u_∂_t=ν^∂^2^u_∂_x_2");
    QCOMPARE(drawn("u_xtheta + T_inf"), "^∂^2^u_∂_x_∂_θ+T_inf");
    QCOMPARE(drawn("(a + b)/c*x^(k - 1)"), "^a^+^b_cx^k^−^1");
    QCOMPARE(drawn("2*3e-4 = laplacian(u) at x = 0"), "2·3×10^−4=∇^2uatx=0");
    // Brackets stand wherever leaving them out would change the meaning.
    QCOMPARE(drawn("a - (b - c)*(-d) - (e + f)"), "a−(b−c)(−d)−(e+f)");
    QCOMPARE(drawn("(-a)^2 - (-b^2) + (a*b)^2"), "(−a)^2−(−b^2)+(ab)^2");
    QCOMPARE(drawn("-u_x/2 - (a + u_x)/b"), "−^1_2^∂^u_∂_x−^1_b(a+^∂^u_∂_x)");
    QCOMPARE(drawn("-(a + b)*(-c/d)"), "−(a+b)(−^c_d)");
    QCOMPARE(drawn("u_t = (1 +"), "");
    QVERIFY(!drawn(QString("exp(1/").repeated(60) + "x" + QString(")").repeated(60)).isEmpty());
}

void DefineTest::recovers_a_run_after_a_kill() {
    const QTemporaryDir folder;
    const auto copies = [] { return list_files(user_folder() / "recovery", ".pinnate"); };
    QProcess other;
    other.start(QCoreApplication::applicationFilePath(), {"--train-until-killed", folder.filePath("shock.pinnate")});
    User::wait_until([&] {
        QTest::qWait(100);
        return other.state() == QProcess::NotRunning || (!copies().empty() && !load_project(copies()[0]).runs.empty());
    });
    QVERIFY(!User(User::Start::AtTheGallery).find<QLabel>("recovery").isVisible()); // it is not abandoned yet
    other.kill();
    other.waitForFinished();
    {
        User user(User::Start::AtTheGallery);
        QVERIFY(user.label("recovery").contains("shock.pinnate"));
        user.click("recover");
        User::wait_until([&] { return user.window.document().name() == "shock"; });
        QVERIFY(user.window.isWindowModified() && text_of(user).contains("0.004"));
        const Run& run = user.selected_run();
        QVERIFY(run.iterations > 0 && run.assessment.verdict == Verdict::Unchecked);
        QVERIFY(std::abs(field_at(run, {-0.5, 0}) - 1) < 0.2);
        user.press(QKeySequence::Save);
    }
    QCOMPARE(load_project(to_path(folder.filePath("shock.pinnate"))).runs.size(), 1);
    QVERIFY(copies().empty());
}

void DefineTest::saves_the_best_model_so_far() {
    const auto problem = std::make_shared<const Problem>(read_problem({.text = commented}));
    const auto solved_with = [&](double rate, int iterations) {
        return solve(with_parameters(*problem, {{"rate", rate}}),
                     {.library = "none", .iterations = iterations, .check = false})
            .model;
    };
    const std::shared_ptr<const Model> right = solved_with(2, 50);
    const std::shared_ptr<const Model> other_member = solved_with(2.5, 50);
    auto wrong = std::make_shared<Model>(*right);
    for (Piece& piece : wrong->pieces) {
        piece.fields[0] = 1.5 * piece.fields[0];
    }
    const auto best = std::make_shared<BestModel>(problem);
    Document document;
    document.begin_work({.problem = problem, .best = best});
    double seconds = 0;
    // Each stage claims a lower loss than the last.
    const auto saved_after = [&](const std::shared_ptr<const Model>& model) {
        seconds += 1e4;
        const Progress progress{.now = {.seconds = seconds, .loss = 1 / seconds}, .model = model};
        best->consider(progress);
        document.report({progress.now}, progress);
        return document.project().runs.at(0).model;
    };
    QVERIFY(saved_after(wrong) == wrong);
    QVERIFY(saved_after(other_member) == wrong);
    QVERIFY(saved_after(right) == right);
    QVERIFY(saved_after(wrong) == right);
}

void DefineTest::saves_a_fit_as_it_runs() {
    User user(User::Start::AtTheGallery);
    const Document& document = user.window.document();
    const std::filesystem::path file = to_path(user.folder.filePath("fit.pinnate"));
    for (const char* title : {"Two rates from three experiments", "Burgers: two coefficients from noisy samples"}) {
        std::vector<double> shown;
        const QObject listener;
        connect(&document, &Document::progressed, &listener, [&] {
            if (shown.empty()) {
                shown = document.work()->latest->now.unknowns;
                save_project(document.project(), file);
            }
        });
        user.open_from_gallery(title);
        User::wait_until([&] { return !shown.empty() || !document.work(); });
        const Run kept = load_project(file).runs.at(0);
        QVERIFY(kept.ending == Ending::Stopped && !kept.problem.files.empty());
        QCOMPARE(kept.unknowns.at(1).value, shown.at(1));
    }
}

void DefineTest::notices_changes_on_disk() {
    User user(User::Start::AtTheGallery);
    open_growth(user);
    const auto wait_for_banner = [&](bool shown) {
        User::wait_until([&] { return user.find<QLabel>("disk_change").isVisible() == shown; });
    };
    write_in(user, "growth.toml", std::string(commented) + "other = 3\n");
    wait_for_banner(true);
    user.click("reload");
    wait_for_banner(false);
    QCOMPARE(user.find<QLineEdit>("parameters_1_name").text(), "other");

    const QString file = user.folder.filePath("growth.pinnate");
    user.will_name_file(file);
    user.press(QKeySequence::Save);
    save_project({{.name = "theirs.toml", .text = "# theirs"}}, to_path(file));
    user.will_answer(QMessageBox::Cancel);
    user.press(QKeySequence::Save);
    QCOMPARE(load_project(to_path(file)).problem.text, "# theirs");
    user.will_answer(QMessageBox::Yes);
    user.press(QKeySequence::Save);
    QCOMPARE(to_text(load_project(to_path(file)).problem.text), text_of(user));

    // Once the file has gone, the window holds the only copy.
    QVERIFY(QFile::remove(file));
    user.will_answer(QMessageBox::Cancel);
    user.press(Qt::CTRL | Qt::Key_Q);
    QVERIFY(user.window.isVisible());
}

void DefineTest::reports_that_autosaving_fails() {
    const std::filesystem::path folder = user_folder() / "recovery";
    std::filesystem::remove_all(folder);
    std::filesystem::create_directories(user_folder());
    User user(User::Start::AtTheGallery);
    write_file(folder, "a file in the folder's place");
    user.click("blank");
    user.type("u_x = 1");
    User::wait_until([&] { return user.find<QLabel>("autosave_failure").isVisible(); });
    QVERIFY(user.window.isWindowModified() && text_of(user).contains("u_x = 1"));
    std::filesystem::remove(folder);
}

void DefineTest::remembers_theme_and_layout() {
    QList<int> sizes;
    {
        User user;
        const auto brightness = [&] { return user.window.grab().toImage().pixelColor(200, 500).lightness(); };
        QVERIFY(brightness() > 200);
        user.pick_from_menu("theme_dark");
        QVERIFY(brightness() < 60);
        auto& columns = user.find<QSplitter>("columns");
        columns.setSizes({columns.sizes()[0] - 50, columns.sizes()[1] + 50, columns.sizes()[2]});
        sizes = columns.sizes();
        user.press(Qt::CTRL | Qt::Key_Q);
    }
    User user;
    QCOMPARE(user.find<QSplitter>("columns").sizes(), sizes);
    QVERIFY(user.find<QAction>("theme_dark").isChecked());

    user.pick_from_menu("theme_system");
    QVERIFY(!theme::is_dark());
}

void DefineTest::names_every_control_and_opens_the_manual() {
    User user(User::Start::AtTheGallery);
    user.window.open("inverse-burgers");
    QVERIFY(user.window.minimumSizeHint().width() <= 1280 && user.window.minimumSizeHint().height() <= 690);
    for (const QWidget* control : user.window.findChildren<QWidget*>()) {
        const QWidget* whole = control->parentWidget();
        const bool is_part = control->inherits("QHeaderView") || whole->inherits("QComboBox") ||
                             whole->inherits("QAbstractItemView") || control->window() != &user.window ||
                             (whole->inherits("QTabWidget") && !whole->accessibleName().isEmpty());
        const bool is_named = !control->accessibleName().isEmpty() || control->inherits("QLabel") ||
                              (control->inherits("QAbstractButton") && !control->property("text").toString().isEmpty());
        QVERIFY2(is_part || is_named || (control->focusPolicy() & Qt::TabFocus) == 0,
                 qPrintable(control->objectName() + ' ' + control->metaObject()->className()));
    }
    user.press(Qt::Key_F1);
    auto& page = user.find<QTextBrowser>("manual_page");
    QVERIFY(page.isVisible() && page.toPlainText().startsWith("The window"));
    user.fill("manual_search", "besselj");
    QCOMPARE(page.source().fileName(), "problem-file.md");
    QCOMPARE(page.textCursor().selectedText(), "besselj");
}

void DefineTest::tab_goes_through_the_columns_in_order() {
    User user(User::Start::AtTheGallery);
    user.open_from_gallery("Viscous Burgers");
    settle(user);
    user.click("advanced");
    user.fill("problem_0_title", "Mine");
    const QStringList wanted{"problem_0_fields",
                             "equations_0_formula",
                             "domain_1_high",
                             "sketch",
                             "conditions_1_formula",
                             "parameters_0_value",
                             "form_more",
                             "slider_nu",
                             "aspect",
                             "field",
                             "solution",
                             "show_cut",
                             "up",
                             "losses",
                             "library",
                             "strategy",
                             "tolerance",
                             "seconds",
                             "advanced",
                             "seed",
                             "run",
                             "continue",
                             "details",
                             "delete_run",
                             "runs",
                             "problem_0_title"};
    QStringList visited;
    while (visited.size() < 200 && !visited.contains(wanted.back())) {
        QTest::keyClick(user.window.focusWidget(), Qt::Key_Tab);
        visited << user.window.focusWidget()->objectName();
    }
    const QString whole = visited.join(' ');
    visited.removeIf([&](const QString& name) { return !wanted.contains(name); });
    QVERIFY2(visited == wanted, qPrintable(whole));
}

int main(int argc, char** argv) {
    const bool is_victim = argc == 3 && std::string_view(argv[1]) == "--train-until-killed";
    const auto home = is_victim ? nullptr : std::make_unique<FreshHome>();
    QCoreApplication::setAttribute(Qt::AA_DontUseNativeDialogs);
    const Application application(argc, argv);
    if (is_victim) {
        train_until_killed(argv[2]);
    }
    DefineTest test;
    return QTest::qExec(&test, argc, argv);
}

#include "define_test.moc"
