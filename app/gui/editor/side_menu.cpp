#include "editor/side_menu.hpp"

#include "basics/text.hpp"

#include <pinnate/editing.hpp>

#include <QMenu>

namespace pinnate::gui {

void fill_side_menu(QMenu& menu, const Sketch::Side& side, const ProblemText& text,
                    const std::function<void(const QString&)>& add, const std::function<void(int)>& edit) {
    using Kind = Sketch::Side::Kind;
    const auto item = [&](const QString& label, QString formula) {
        formula = menu.fontMetrics().elidedText(formula, Qt::ElideMiddle, 360);
        return label + '\t' + formula.replace('&', "&&");
    };
    const auto offer = [&](const QString& name, const QString& label, const QString& condition) {
        menu.addAction(item(label, condition), &menu, [=] { add(condition); })->setObjectName(name);
    };
    const std::vector<KeyPath> conditions = text.entries({"conditions"});
    for (const int index : side.conditions) {
        if (index < std::ssize(conditions)) {
            menu.addAction(item(QObject::tr("Edit %1").arg(index + 1), to_text(text.value(conditions[index]))), &menu,
                           [=] { edit(index); });
        }
    }
    if (side.kind == Kind::Periodic || !add) {
        return;
    }
    const QString place = ' ' + to_text(side.place);
    const QString coordinate = to_text(side.coordinate);
    for (const std::string& name : names_in(text, {"fields"})) {
        const QString field = to_text(name);
        menu.addSeparator();
        if (side.kind == Kind::Start || side.kind == Kind::End) {
            const bool starts = side.kind == Kind::Start;
            offer("value_" + field, starts ? QObject::tr("Initial value") : QObject::tr("Final value"),
                  field + " = 0" + place);
            offer("rate_" + field, starts ? QObject::tr("Initial rate") : QObject::tr("Final rate"),
                  field + '_' + coordinate + " = 0" + place);
            continue;
        }
        offer("value_" + field, QObject::tr("Fixed value"), field + " = 0" + place);
        if (side.kind == Kind::Boundary) {
            offer("slope_" + field, QObject::tr("Flux, as the normal derivative (0 insulates)"),
                  field + "_n = 0" + place);
            offer("exchange_" + field, QObject::tr("Convection (Robin condition)"), field + "_n = -" + field + place);
        }
    }
    if (side.kind == Kind::Boundary && !coordinate.isEmpty()) {
        menu.addSeparator();
        offer("periodic", QObject::tr("Join to the opposite side"), "periodic in " + coordinate);
    }
}

} // namespace pinnate::gui
