#include "libraries/libraries_workspace.hpp"

#include "basics/layout.hpp"
#include "basics/text.hpp"
#include "basics/theme.hpp"
#include "libraries/library_commands.hpp"
#include "libraries/library_plots.hpp"
#include "libraries/library_summary.hpp"
#include "panels/work_bar.hpp"
#include "typeset/formula_view.hpp"
#include "widgets/controls.hpp"
#include "widgets/text_table.hpp"

#include <QBoxLayout>
#include <QLabel>
#include <QListWidget>
#include <QPushButton>
#include <QSplitter>
#include <QTabWidget>
#include <QTextBrowser>
#include <QToolButton>

#include <algorithm>

namespace pinnate::gui {
namespace {

constexpr std::size_t most_parts_named = 2;

} // namespace

LibrariesWorkspace::LibrariesWorkspace(const Document& document, LibraryShelf& shelf, LibraryCommands& commands,
                                       RunCommands& runs)
    : m_shelf(shelf), m_list(make_described_list("libraries", tr("Installed libraries"))), m_name(make_label()),
      m_title(make_hint()), m_equations(new FormulaView), m_summary(make_text_view("library_summary")),
      m_anchors(new TextTable("anchors", tr("Stored solutions"))),
      m_trials(new TextTable("trials", tr("Unseen tasks"))), m_tables(new QTabWidget) {
    QVBoxLayout* column = make_column(this);
    column->setSpacing(card_gap);
    column->addWidget(new WorkBar("library_progress", document, runs, Work::Kind::Library));
    column->addWidget(split("libraries_columns", Qt::Horizontal,
                            {{make_card(make_list(commands)), 250, 0},
                             {make_card(make_description(commands)), 330, 1},
                             {make_plots(document), 680, 4}}),
                      1);
    connect(m_list, &QListWidget::currentRowChanged, &shelf, &LibraryShelf::select);
    connect(&shelf, &LibraryShelf::listed_anew, this, &LibrariesWorkspace::show_list);
    connect(&shelf, &LibraryShelf::view_changed, this, &LibrariesWorkspace::show_library);
    theme::on_change(this, [this] { show_library(); });
}

QWidget* LibrariesWorkspace::make_list(LibraryCommands& commands) {
    QPushButton* build = make_button(commands.build, "library_build");
    build->setProperty("role", "primary");
    build->setText(tr("Build for the open problem…"));
    QWidget* sheet =
        make_titled_sheet(tr("Libraries"), {make_quiet_button(commands.import_file, "library_import")}, m_list);
    sheet->layout()->addWidget(build);
    return sheet;
}

QWidget* LibrariesWorkspace::make_description(LibraryCommands& commands) {
    m_name->setObjectName("library_in_view");
    m_name->setProperty("role", "title");
    m_name->setMinimumWidth(1);
    m_title->setObjectName("library_title");
    m_equations->setMaximumHeight(220);
    m_summary->setAccessibleName(tr("Summary"));
    auto* buttons = new QHBoxLayout;
    buttons->setSpacing(0);
    buttons->addWidget(make_quiet_button(commands.extend, "library_extend"));
    buttons->addWidget(make_quiet_button(commands.add_run, "library_add_run"));
    buttons->addWidget(make_quiet_button(commands.export_file, "library_export"));
    buttons->addWidget(make_quiet_button(commands.remove, "library_remove"));
    buttons->addStretch();
    auto* sheet = new QWidget;
    QVBoxLayout* column = make_column(sheet);
    column->addWidget(m_name);
    column->addWidget(m_title);
    column->addLayout(buttons);
    column->addWidget(m_equations);
    column->addWidget(m_summary, 1);
    return sheet;
}

QWidget* LibrariesWorkspace::make_plots(const Document& document) {
    auto* basis = new BasisPanel(document, m_shelf);
    connect(m_anchors->selectionModel(), &QItemSelectionModel::currentRowChanged, basis,
            [basis](const QModelIndex& row) {
                if (row.isValid()) {
                    basis->show_anchor(row.row());
                }
            });
    m_tables->setAccessibleName(tr("Tables"));
    m_tables->addTab(m_anchors, tr("Stored solutions"));
    m_tables->addTab(m_trials, tr("Unseen tasks"));
    QSplitter* below = split("libraries_errors", Qt::Horizontal,
                             {{make_card(new ErrorsPanel(document, m_shelf)), 350, 1}, {make_card(m_tables), 330, 1}});
    return split("libraries_plots", Qt::Vertical, {{make_card(basis), 340, 1}, {below, 290, 1}});
}

// Another program may have installed one meanwhile.
void LibrariesWorkspace::showEvent(QShowEvent* /*event*/) {
    m_shelf.list();
}

void LibrariesWorkspace::show_list() {
    const QSignalBlocker not_the_users_choice(m_list);
    m_list->clear();
    for (const LibraryShelf::Listed& listed : m_shelf.listed()) {
        const LibraryEntry& entry = listed.entry;
        QStringList contents{entry.shipped ? tr("Shipped") : tr("Yours")};
        if (entry.modes > 0) {
            contents << (entry.modes == 1 ? tr("1 mode") : tr("%1 modes").arg(entry.modes));
        }
        if (entry.anchors > 0) {
            contents << (entry.anchors == 1 ? tr("1 solution") : tr("%1 solutions").arg(entry.anchors));
        }
        if (entry.parts.size() > most_parts_named) {
            contents << tr("%1 strategies").arg(entry.parts.size());
        } else {
            std::ranges::transform(entry.parts, std::back_inserter(contents), to_text);
        }
        auto* item = new QListWidgetItem(to_text(entry.name), m_list);
        item->setData(description_role, to_text(listed.title).simplified() + '\n' + contents.join(", "));
        if (&listed == m_shelf.selected()) {
            m_list->setCurrentItem(item);
        }
    }
}

void LibrariesWorkspace::show_library() {
    const auto [library, family] = m_shelf.in_view();
    const LibraryShelf::Listed* selected = m_shelf.selected();
    m_list->setEnabled(!m_shelf.is_building());
    m_equations->setVisible(library != nullptr);
    if (!library) {
        m_name->setText(selected != nullptr ? to_text(selected->entry.name) : tr("No library"));
        m_title->setText(selected != nullptr ? m_shelf.failure() : tr("Build one, or import one."));
        m_summary->clear();
        m_anchors->show_cells({}, 0, {});
        m_trials->show_cells({}, 0, {});
        return;
    }
    m_name->setText(to_text(library->name));
    m_title->setText(to_text(family->title));
    m_equations->show_equations(*family);
    const bool is_listed = selected != nullptr && !m_shelf.is_building();
    m_summary->setHtml(summary_html(*library, *family, is_listed ? selected->entry.modes : 0));
    m_tables->setTabVisible(0, !library->anchors.empty() || library->reduced.empty());
    tabulate_anchors(*m_anchors, library, *family);
    tabulate_trials(*m_trials, library, *family);
}

} // namespace pinnate::gui
