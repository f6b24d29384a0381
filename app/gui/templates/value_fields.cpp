#include "templates/value_fields.hpp"

#include "basics/text.hpp"

#include <QFormLayout>
#include <QLineEdit>

namespace pinnate::gui {

void show_row(QFormLayout& form, QWidget* field, bool shown) {
    field->setVisible(shown);
    if (QWidget* label = form.labelForField(field)) {
        label->setVisible(shown);
    }
}

void ValueFields::show(QFormLayout& form, QWidget& above, const std::vector<TemplateValue>& values) {
    for (const auto& [name, box] : std::exchange(m_boxes, {})) {
        form.removeRow(box);
    }
    int row = 0;
    QFormLayout::ItemRole role{};
    form.getWidgetPosition(&above, &row, &role);
    QWidget* before = &above;
    for (const TemplateValue& value : values) {
        auto* box = new QLineEdit(to_text(value.usual));
        box->setObjectName("value_" + to_text(value.name));
        box->setAccessibleName(to_text(value.label));
        box->setToolTip(QObject::tr("A plain number takes the unit of %1.").arg(to_text(value.usual)));
        form.insertRow(++row, box->accessibleName(), box);
        QWidget::setTabOrder(std::exchange(before, box), box);
        m_boxes.emplace_back(value.name, box);
    }
}

void ValueFields::focus() const {
    if (!m_boxes.empty()) {
        m_boxes.front().second->setFocus();
        m_boxes.front().second->selectAll();
    }
}

TypedValues ValueFields::typed() const {
    TypedValues values;
    for (const auto& [name, box] : m_boxes) {
        values[name] = box->text().toStdString();
    }
    return values;
}

} // namespace pinnate::gui
