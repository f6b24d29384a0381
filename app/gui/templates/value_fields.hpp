#pragma once

#include <pinnate/templates.hpp>

#include <QWidget>

class QFormLayout;
class QLineEdit;

namespace pinnate::gui {

// Unlike QFormLayout::setRowVisible in Qt 6.4, this leaves no room for a hidden row in a form with wrapped text.
void show_row(QFormLayout& form, QWidget* field, bool shown);

// A labelled box for each of a template's values, as rows of a form.
class ValueFields {
public:
    // The rows go after `above`, and replace those shown before.
    void show(QFormLayout& form, QWidget& above, const std::vector<TemplateValue>& values);
    // So that typing replaces the first value.
    void focus() const;
    [[nodiscard]] TypedValues typed() const;

private:
    std::vector<std::pair<std::string, QLineEdit*>> m_boxes;
};

} // namespace pinnate::gui
