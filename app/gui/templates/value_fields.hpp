#pragma once

#include <pinnate/templates.hpp>

#include <QWidget>

class QFormLayout;
class QLineEdit;

namespace pinnate::gui {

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
