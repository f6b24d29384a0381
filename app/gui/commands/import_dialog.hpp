#pragma once

#include <pinnate/data.hpp>
#include <pinnate/importing.hpp>

#include <QDialog>

#include <filesystem>

class QButtonGroup;
class QCheckBox;
class QComboBox;
class QLabel;
class QLineEdit;
class QTableWidget;

namespace pinnate::gui {

class Document;

// Shows the start of a CSV file or a workbook, and asks what it is for and what its columns mean.
class ImportDialog : public QDialog {
    Q_OBJECT

public:
    // Throws InputError if the file is no table, or the problem's text is not TOML.
    ImportDialog(Document& document, const std::filesystem::path& file, QWidget& parent);

    // Makes the change, or else says what is missing and stays open.
    void accept() override;

private:
    enum Purpose { Observations, Table, Reference };

    struct ColumnControls {
        QComboBox* meaning = nullptr;
        QLineEdit* place = nullptr;
        QLineEdit* unit = nullptr;
        QLineEdit* scale = nullptr;
    };

    QLayout* make_purposes();
    QWidget* make_sheets();
    QWidget* make_preview();
    QWidget* make_times();
    QWidget* make_unknowns();
    QWidget* make_table_name();
    void read_sheet(const std::string& sheet);
    void fill_preview();
    void add_controls(int column);
    [[nodiscard]] std::vector<std::string> names_on_offer() const;
    void offer_meanings();
    [[nodiscard]] Purpose purpose() const;
    [[nodiscard]] std::vector<ColumnChoice> choices() const;
    [[nodiscard]] TimeChoice times(const std::vector<ColumnChoice>& choices) const;
    [[nodiscard]] std::string table_name() const;
    void require_sense(const std::vector<ColumnChoice>& choices) const;
    void add_to_problem(const std::vector<ColumnChoice>& choices);

    Document& m_document;
    ProblemText m_text;
    std::string m_csv;
    CsvTable m_table;
    std::vector<std::string> m_coordinates;
    std::string m_time; // which of them; may be empty
    QButtonGroup* m_purposes;
    QLabel* m_heading;
    QTableWidget* m_preview = nullptr;
    std::vector<ColumnControls> m_columns;
    QWidget* m_times = nullptr;
    QLineEdit* m_start = nullptr;
    QComboBox* m_order = nullptr;
    std::vector<std::pair<std::string, QCheckBox*>> m_to_find;
    QLineEdit* m_table_name;
    QLabel* m_fault;
};

} // namespace pinnate::gui
