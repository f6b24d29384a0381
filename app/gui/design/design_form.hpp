#pragma once

#include "document/background.hpp"
#include "widgets/widgets.hpp"

#include <pinnate/design.hpp>

#include <QWidget>

class QCheckBox;
class QLineEdit;
class QScrollArea;
class QTabBar;

namespace pinnate::gui {

class Document;

// What a design study is to seek, under which limits, and by varying which parameters.
class DesignForm : public QWidget {
    Q_OBJECT

public:
    explicit DesignForm(const Document& document);

    [[nodiscard]] bool is_for_sensitivity() const;
    [[nodiscard]] DesignKind kind() const;
    // Throws InputError, naming what is missing.
    [[nodiscard]] DesignRequest request() const;
    void show_request(const DesignStudy& study);

signals:
    void kind_changed();
    void submitted();

protected:
    void showEvent(QShowEvent* event) override;

private:
    struct ObjectiveRow {
        QComboBox* sense;
        QLineEdit* formula;
    };
    // Each kind of study has its own choice.
    struct ParameterRow {
        std::string name;
        bool has_range;
        QCheckBox* searched;
        QLabel* range;
        QCheckBox* scattered;
        QLineEdit* scatter;
    };

    QWidget* make_objectives();
    QLineEdit* make_entry(const QString& name, const QString& label, const QString& placeholder);
    // So many fields, the last of which is to stay empty.
    void offer_limits(std::size_t count);
    void clear();
    void follow_problem();
    void make_rows(const std::vector<Parameter>& parameters, const UnitNames& units);
    void show_state();
    void look_for_mistakes();

    const Document& m_document;
    QTabBar* m_kind;
    std::vector<ObjectiveRow> m_objectives;
    QWidget* m_objectives_sheet;
    QVBoxLayout* m_limits_column;
    std::vector<QLineEdit*> m_limits;
    QScrollArea* m_area;
    QLineEdit* m_samples;
    QLabel* m_note;
    std::optional<QStringList> m_offered; // the parameters and ranges that the rows were made for
    std::vector<ParameterRow> m_rows;
    Background m_reading{this};
};

} // namespace pinnate::gui
