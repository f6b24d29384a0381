#pragma once

#include "galerkin/stepping/semi_discrete.hpp"

namespace pinnate::galerkin {

// How finely one pass through time resolves the fields. Errors are relative to their variations.
struct Resolution {
    Method method;
    double accuracy = 1e-3; // about the error that it is meant to leave
    int layers = 2;         // at singular corners
    // By field, from an earlier pass. With none, the fields so far and their automatic scales serve.
    std::vector<double> variations;
};

// What each part of a pass may err by, as time goes on.
class Allowances {
public:
    // Both must outlive it.
    Allowances(const TransientForm& form, const Resolution& resolution);

    // By field, about how far it will vary. Only a scale that is smaller changes.
    void foresee(std::span<const double> variations);
    // Takes in the fields at a time that has been reached. The first is the start.
    void observe(SemiDiscrete& system, std::span<const double> weights, double time);
    // Over the times so far.
    [[nodiscard]] std::vector<double> variations() const;

    // By field, what its errors are relative to, times a share.
    [[nodiscard]] std::vector<double> scales(double share) const;
    // What a sudden start leaves unresolved soon spreads and fades, so early errors may be larger by this factor.
    [[nodiscard]] double leniency(double time) const;
    [[nodiscard]] double of_roughness() const;
    // Of a step's own error, which lasts, and of the cubic between its ends, which does not.
    [[nodiscard]] double of_step(double length) const;
    [[nodiscard]] double of_interpolation() const;

private:
    const TransientForm& m_form;
    const Resolution& m_resolution;
    std::vector<double> m_scales;
    // Errors grow with a solution that grows from a seed, so they count against what it has reached. Infinite with
    // none.
    std::vector<double> m_reached;
    std::vector<double> m_levels;    // the fields' means at the start
    std::vector<FieldSize> m_latest; // about those
    Columns m_integrals;             // in time, of the mean and of the mean square
    double m_time = 0;
};

} // namespace pinnate::galerkin
