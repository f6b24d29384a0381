#include "panels/verdict_panel.hpp"

#include "document/document.hpp"
#include "study/fit_summary.hpp"
#include "text.hpp"
#include "theme.hpp"

#include <QBoxLayout>
#include <QLabel>
#include <QTextBrowser>

namespace pinnate::gui {
namespace {

struct Report {
    QColor colour;
    QString title;
    std::optional<double> error;
    QString figures;
    QString html;
};

using Rows = std::vector<std::pair<std::string, QString>>;

QString paragraph(const QString& text) {
    return "<p style='margin: 0 0 6px 0'>" + text.toHtmlEscaped() + "</p>";
}

QString table(const QString& heading, const Rows& rows) {
    if (rows.empty()) {
        return {};
    }
    QString html = "<p style='margin: 4px 0 2px 0'><b>" + heading + "</b></p><table cellspacing='0'>";
    for (const auto& [name, value] : rows) {
        html += QString("<tr><td style='color: %1; padding: 0 10px 2px 0'>%2</td><td>%3</td></tr>")
                    .arg(theme::muted.name(), to_html(name), value.toHtmlEscaped());
    }
    return html + "</table>";
}

QString findings_html(const Run& run) {
    QString fit;
    for (const SummaryTable& summary : summarise_fit(run)) {
        Rows rows;
        for (const auto& [label, text] : summary.rows) {
            rows.emplace_back(label, to_text(text));
        }
        fit += table(to_text(summary.heading), rows);
    }
    Rows quantities;
    for (const auto& [name, value, error] : run.assessment.quantities) {
        quantities.emplace_back(name, format_number(value, 6) +
                                          (error ? VerdictPanel::tr(", off by %1").arg(format_error(*error)) : ""));
    }
    Rows choices{{"strategy", to_text(run.strategy)}};
    if (!run.library.empty()) {
        choices.emplace_back("library", to_text(run.library));
    }
    for (const auto& [name, value] : run.choices) {
        choices.emplace_back(name, to_text(value));
    }
    return fit + table(VerdictPanel::tr("Quantities"), quantities) + table(VerdictPanel::tr("Choices"), choices);
}

QString effort(double seconds, int iterations) {
    return (iterations == 1 ? VerdictPanel::tr("%1, %2 iteration") : VerdictPanel::tr("%1, %2 iterations"))
        .arg(format_seconds(seconds))
        .arg(iterations);
}

Report report_run(const Run& run, bool of_earlier_version) {
    QStringList figures{effort(run.train_seconds, run.iterations) + ", " + to_text(describe(run.ending)),
                        VerdictPanel::tr("Tolerance %1, check %2")
                            .arg(format_error(run.options.tolerance), format_seconds(run.check_seconds))};
    if (of_earlier_version) {
        figures << VerdictPanel::tr("For an earlier version of the problem");
    }
    return {of_earlier_version ? theme::muted : colour_of(run.assessment.verdict), name_of(run.assessment.verdict),
            run.assessment.error, figures.join('\n'), paragraph(to_text(run.assessment.reason)) + findings_html(run)};
}

Report report_work(const Work& work) {
    const bool library = work.kind == Work::Kind::Library;
    Report report{theme::accent, library ? VerdictPanel::tr("Pre-training") : VerdictPanel::tr("Training")};
    if (work.stopping) {
        report = {theme::muted, VerdictPanel::tr("Stopped")};
    }
    if (!work.latest) {
        report.figures = VerdictPanel::tr("Setting up") + '\n';
        return report;
    }
    const HistoryEntry& now = work.latest->now;
    for (const HistoryEntry& entry : work.history) {
        report.error = entry.error ? entry.error : report.error; // not every step is judged
    }
    report.figures = effort(now.seconds, now.iteration) + '\n' + to_text(work.latest->activity);
    Rows moving;
    for (std::size_t index = 0; index < work.problem->parameters.size(); ++index) {
        const Parameter& each = work.problem->parameters[index];
        if (each.unknown || (library && each.range)) {
            moving.emplace_back(each.name, format_number(work.latest->model->parameters[index], 6));
        }
    }
    report.html = table(library ? VerdictPanel::tr("Task in hand") : VerdictPanel::tr("Unknowns"), moving);
    return report;
}

Report report_document(const Document& document) {
    if (const auto& work = document.work()) {
        return report_work(*work);
    }
    if (const auto& notice = document.notice()) {
        return {notice->failed ? theme::bad : theme::accent, notice->title, {}, notice->text};
    }
    if (const RunPointer& selected = document.selected()) {
        return report_run(selected->run, document.is_of_earlier_version(selected->run));
    }
    return {theme::muted, VerdictPanel::tr("No run yet"), std::nullopt,
            VerdictPanel::tr("Every run ends in a verdict from an independent check.")};
}

} // namespace

QColor colour_of(Verdict verdict) {
    return verdict == Verdict::Verified ? theme::good : verdict == Verdict::Inaccurate ? theme::bad : theme::warning;
}

QString name_of(Verdict verdict) {
    return verdict == Verdict::Verified     ? VerdictPanel::tr("Verified")
           : verdict == Verdict::Inaccurate ? VerdictPanel::tr("Inaccurate")
                                            : VerdictPanel::tr("Unchecked");
}

VerdictPanel::VerdictPanel(const Document& document)
    : m_document(document), m_banner(new QFrame), m_title(make_label()), m_error(make_label()), m_figures(make_label()),
      m_details(make_text_view("details")) {
    m_banner->setObjectName("banner");
    m_title->setObjectName("verdict");
    m_error->setObjectName("error");
    m_figures->setObjectName("figures");
    QFont large = font();
    large.setPointSizeF(1.7 * large.pointSizeF());
    large.setBold(true);
    m_title->setFont(large);
    m_figures->setWordWrap(true);
    m_figures->setMinimumWidth(1);
    m_figures->setTextInteractionFlags(Qt::TextSelectableByMouse);
    m_details->setMinimumHeight(2 * fontMetrics().height());

    auto* grid = new QGridLayout(m_banner);
    grid->setVerticalSpacing(4);
    grid->addWidget(m_title, 0, 0);
    grid->addWidget(m_error, 0, 1, Qt::AlignRight);
    grid->addWidget(m_figures, 1, 0, 1, 2);
    QVBoxLayout* column = make_column(this);
    column->addWidget(m_banner);
    column->addWidget(m_details, 1);

    connect(&document, &Document::runs_changed, this, &VerdictPanel::refresh);
    connect(&document.draft(), &Draft::read, this, &VerdictPanel::refresh);
    connect(&document, &Document::progressed, this, [this] { m_pacer.request_soon(); });
    refresh();
}

void VerdictPanel::refresh() {
    const Report report = report_document(m_document);
    m_title->setText(report.title);
    m_error->setText(report.error ? tr("error %1").arg(format_error(*report.error)) : QString());
    m_figures->setText(report.figures);
    // Restyling and laying out text are dear, and the latter loses the reader's place.
    if (std::exchange(m_colour, report.colour) != report.colour) {
        m_banner->setStyleSheet(QString("#banner { background: %1; border-radius: 5px; } QLabel { color: %2; }"
                                        "#error { font-weight: bold; }")
                                    .arg(m_colour.name(), theme::paper.name()));
    }
    if (std::exchange(m_html, report.html) != report.html) {
        m_details->setHtml(m_html);
    }
}

} // namespace pinnate::gui
