#include "editor/shape_menu.hpp"

#include "basics/text.hpp"
#include "document/document.hpp"
#include "widgets/dialogs.hpp"

#include <pinnate/parts.hpp>

#include <QMenu>

namespace pinnate::gui {

QString part_patterns() {
    QStringList patterns;
    for (const std::string& ending : part_endings()) {
        patterns << '*' + to_text(ending) << '*' + to_text(ending).toUpper();
    }
    return patterns.join(' ');
}

bool add_part_file(Document& document, QWidget& window, const std::filesystem::path& path) {
    return attempt(window, QObject::tr("The part could not be added."), [&] {
        std::string bytes = read_part_file(path);
        const PartSummary part = summarise_part(path.filename().string(), bytes);
        const std::string file = document.draft().attach(path, std::move(bytes));
        document.draft().edit(QObject::tr("adding a part"), [&](ProblemText& text) { add_part(text, file, part); });
    });
}

bool ask_for_part_file(Document& document, QWidget& window) {
    const auto path =
        ask_file_to_open(window, QObject::tr("Add a Part"), QObject::tr("Geometry files (%1)").arg(part_patterns()));
    return path && add_part_file(document, window, *path);
}

void fill_shape_menu(QMenu& menu, Document& document, QWidget& window,
                     const std::function<void(const ShapeEdit&)>& apply) {
    const auto offer = [&](const char* name, const QString& label, const ShapeEdit& edit) {
        menu.addAction(label, &menu, [=] { apply(edit); })->setObjectName(name);
    };
    offer("shape_hole", QObject::tr("Hole"), [](ProblemText& text, const Sketch& sketch) {
        return cut_hole(text, sketch.space, sketch.units.empty() ? Unit() : sketch.units.front());
    });
    menu.addAction(QObject::tr("Part from a file…"), &menu,
                   [&document, &window] { ask_for_part_file(document, window); })
        ->setObjectName("shape_part");
    offer("shape_rounded", QObject::tr("Rounded corners"), round_corners);
    offer("shape_row", QObject::tr("Row of holes"), cut_row_of_holes);
    offer("shape_ring", QObject::tr("Ring of holes"), cut_ring_of_holes);
    offer("shape_side", QObject::tr("Side near a point"),
          [](ProblemText& text, const Sketch& sketch) { return name_side(text, sketch, {}); });
}

} // namespace pinnate::gui
