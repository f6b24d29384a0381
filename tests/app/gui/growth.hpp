#pragma once

#include "user.hpp"

// A small problem to edit and to save, and ways to see what became of it.
namespace pinnate::gui {

// Exponential growth at a `rate`, with comments that edits must keep.
extern const char* const growth_problem;
// Drops it on the window as growth.toml.
const Document& open_growth(User& user);

// Returns the path, which is in the user's folder.
QString write_in(const User& user, const QString& name, const std::string& contents);
QString text_of(const User& user);
// The value of the run's first field.
double field_at(const Run& run, const std::vector<double>& point);

} // namespace pinnate::gui
