#pragma once

#include "plots/figure.hpp"

namespace pinnate {
struct Study;
} // namespace pinnate

namespace pinnate::gui {

// Every chart that the study has, for each zone, parameter and field. It evaluates networks, and may run on any thread.
std::vector<Figure> study_figures(const Study& study);

// Rich text: the recommendation with the study's notes, and all that is needed to repeat the study.
QString findings_html(const Study& study);
QString settings_html(const Study& study);

// A PDF of both of those, the tables and the figures, on A4 pages.
std::string encode_report(const Study& study, const std::vector<Figure>& figures);

} // namespace pinnate::gui
