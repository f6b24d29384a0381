#pragma once

#include <QString>

#include <filesystem>

namespace pinnate::gui {

inline QString to_text(const std::string& utf8) {
    return QString::fromStdString(utf8);
}

inline std::filesystem::path to_path(const QString& name) {
    return name.toStdString();
}

// For rich text, in which the user's words must not be read as markup.
inline QString to_html(const std::string& utf8) {
    return to_text(utf8).toHtmlEscaped();
}

// A tooltip that shows `text` as it is, and wraps it.
inline QString plain_tooltip(const QString& text) {
    return "<qt>" + text.toHtmlEscaped() + "</qt>";
}

QString format_number(double value, int digits = 4); // 0.003183, 1.5e-7
QString format_error(double value);                  // 3.1e-5
QString format_seconds(double seconds);              // 14 ms, 2.31 s
QString format_count(double count);                  // 921, 12.3 k, 4.1 G

// "4 mm" and "x [mm]", or without a unit, the number or the name alone.
QString format_value(double value, const std::string& unit, int digits = 4);
QString format_name(const std::string& name, const std::string& unit);

} // namespace pinnate::gui
