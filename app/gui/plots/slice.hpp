#pragma once

#include "model/model.hpp"
#include "plots/curves.hpp"
#include "plots/heat_map_plot.hpp"
#include "problem/domain.hpp"

namespace pinnate::gui {

// Something that can be plotted: a field, or a formula of fields that was observed.
struct Plottable {
    std::string name;
    Expr expr;
};

std::vector<Plottable> list_plottables(const Problem& problem);

// Which part of a solution to show.
struct Slice {
    std::vector<std::size_t> plottables; // a heat map shows the first
    int experiment = 0;
    std::size_t across = 0; // coordinates
    std::size_t up = 0;
    std::vector<double> fractions; // where along its range each other coordinate stands
};

// Turns a model into plain data for the plots.
class SliceSampler {
public:
    SliceSampler(Problem problem, Model model, Slice slice);

    // `collocation` may be null.
    [[nodiscard]] Curves curves(int samples, const Points* collocation) const;
    [[nodiscard]] HeatMap heat_map(QSize cells, const Points* collocation) const;
    // The coordinates of a place on the plot and the values there, in words; empty outside the domain.
    [[nodiscard]] QString probe(QPointF place) const;

private:
    [[nodiscard]] Axis axis(std::size_t coordinate) const;
    // A column per plottable, with NaN outside the domain.
    [[nodiscard]] Columns values_at(const std::vector<QPointF>& places) const;
    // The points that lie in or near the slice, with their indices, thinned to what a plot can show.
    [[nodiscard]] std::vector<std::pair<std::size_t, QPointF>> near_slice(const Points& points) const;
    [[nodiscard]] std::vector<HeatMap::Observation> observed(const Plottable& plottable) const;

    Slice m_slice;
    Model m_model;
    Problem m_problem; // at the model's parameter values
    Domain m_domain;
    std::vector<Plottable> m_plottables;
    std::vector<double> m_origin; // a point of the slice
};

} // namespace pinnate::gui
