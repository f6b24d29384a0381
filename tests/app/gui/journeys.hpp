#pragma once

#include "user.hpp"

// The tutorial's steps, which the tests take too.
namespace pinnate::gui {

// Called at each moment that the tutorial has a picture of.
using OnPause = std::function<void(const QString& moment, QWidget& shown)>;

// From the start page to the solved flow of heat across a square with an insulated hole, reported as "flow".
void solve_plate_with_hole(User& user, const OnPause& pause);

// From the start page to a plot of the von Mises stress in a plate with a hole, which is fixed at one end and pulled by
// 50 MPa at the other. Returns how many actions it took: each click, each typed value and each Return is one.
int stress_plate_from_template(User& user, const OnPause& pause);

constexpr double true_cooling_rate = 0.21;
// From the start page to a rate k, fitted to a dropped file of temperatures as a spreadsheet saves it.
void fit_cooling_rate(User& user, const OnPause& pause);

void click_row(User& user, const char* list, const QString& text);

// Clicks the side that `place` names in the drawing, and then an item of its menu.
void click_side(User& user, const std::string& place, const char* item, const OnPause& pause = {});

} // namespace pinnate::gui
