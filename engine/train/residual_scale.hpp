#pragma once

#include "train/setup.hpp"

namespace pinnate {

// How large a residual's terms are at each point, when every field varies by its spread across a box. Dividing by it
// frees the loss of units, and of the factors by which an equation happens to be multiplied.
class ResidualScale {
public:
    // `probes` are a few points of the residual's place.
    ResidualScale(const Setup& setup, const Box& box, const Expr& residual, const Points& probes,
                  std::vector<double> parameters);

    [[nodiscard]] std::vector<double> at(const Points& points) const;

private:
    [[nodiscard]] std::vector<double> squares_at(const Points& points) const;

    std::vector<Expr> m_squares; // the sum of the terms' squares, for each of a few typical states of the fields
    std::vector<double> m_parameters;
    double m_floor = 0; // of the square
};

} // namespace pinnate
