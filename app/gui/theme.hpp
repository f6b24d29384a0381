#pragma once

#include <QColor>

#include <array>

namespace pinnate::gui::theme {

inline const QColor paper(0xffffff);
inline const QColor backdrop(0xeef1f4);
inline const QColor grid(0xebeef1);
inline const QColor rule(0xd6dbe1);
inline const QColor faint(0xa3acb7);
inline const QColor muted(0x5d6875);
inline const QColor ink(0x1d2530);
inline const QColor accent(0x1769aa);
inline const QColor good(0x187a41);
inline const QColor warning(0x9a6200);
inline const QColor bad(0xbf2c2c);

// Okabe and Ito's colours, which stay apart for colour-blind readers.
inline QColor series(std::size_t index) {
    constexpr std::array<QRgb, 6> colours{0x0072b2, 0xe69f00, 0x009e73, 0xcc79a7, 0x56b4e9, 0xd55e00};
    return {colours[index % colours.size()]};
}

// A pale background for text of the given colour.
inline QColor tint(const QColor& colour) {
    const auto pale = [](int channel) { return 255 - (255 - channel) / 9; };
    return {pale(colour.red()), pale(colour.green()), pale(colour.blue())};
}

} // namespace pinnate::gui::theme
