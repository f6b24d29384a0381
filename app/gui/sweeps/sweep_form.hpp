#pragma once

#include "widgets/widgets.hpp"

#include <pinnate/sweep.hpp>

#include <QCoreApplication>
#include <QWidget>

class QCheckBox;
class QLineEdit;
class QRadioButton;
class QScrollArea;

namespace pinnate::gui {

class Document;

// Which cases to sweep over: a grid of the parameters' values, samples of their ranges, or the rows of a CSV file.
class SweepForm : public QWidget {
    Q_DECLARE_TR_FUNCTIONS(SweepForm)

public:
    explicit SweepForm(const Document& document);

    // Throws InputError, naming what cannot be used.
    [[nodiscard]] SweepCases cases(const Problem& problem, std::uint64_t seed = 1) const;

protected:
    void showEvent(QShowEvent* event) override;

private:
    struct Row {
        std::string parameter;
        QCheckBox* varied;
        QLineEdit* low;
        QLineEdit* high;
        QLineEdit* count;
    };

    void follow_problem();
    void make_rows(const std::vector<Parameter>& parameters, const UnitNames& units);
    void choose_file();
    void show_count();

    const Document& m_document;
    QRadioButton* m_on_grid;
    QRadioButton* m_sampled;
    QLineEdit* m_samples;
    QRadioButton* m_from_file;
    QScrollArea* m_area;
    QLabel* m_count;
    std::optional<QStringList> m_offered; // the parameters and ranges that the rows were made for
    std::vector<Row> m_rows;
    std::filesystem::path m_file;
};

} // namespace pinnate::gui
