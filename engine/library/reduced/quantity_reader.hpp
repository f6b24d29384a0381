#pragma once

#include "library/reduced/reduced_stepping.hpp"

namespace pinnate {

struct QuantityReading {
    double value = 0;
    double range = 0; // of its formula over the domain, as far as a few points see; 0 if that does not vary
};

// The cell of a moved mesh that holds a point, or none. `hint` is tried first.
std::optional<CellPoint> locate_from(const Mesh& mesh, const Vector3& position, std::size_t hint);

// Reads a member's sampled quantities from its coefficients, on one thread.
class QuantityReader {
public:
    // Both must outlive it.
    QuantityReader(const ReducedForm& reduced, ReducedSystem& system);

    // For the member that the system is set to. Those that are not sampled are left 0.
    [[nodiscard]] std::vector<QuantityReading> read(const ReducedPath& path);

private:
    struct Spot {
        double value = 0;
        galerkin::Site site;
        double time = 0;
        Vector3 position{};
    };

    void set_state(TermSampler& sampler, double time);
    [[nodiscard]] std::vector<double> times_for(const QuantityTerm& reading) const;
    [[nodiscard]] double integral(std::size_t index);
    // For each point, at the time when its value is highest.
    [[nodiscard]] std::vector<Spot> spots_of(TermSampler& sampler, const TermSamples& samples,
                                             std::span<const double> times);
    [[nodiscard]] Spot best_among(const QuantityTerm& reading, std::vector<galerkin::Site> sites,
                                  std::span<const double> times);
    [[nodiscard]] Spot climbed(std::size_t index, Spot spot);
    [[nodiscard]] double highest(std::size_t index, std::vector<Spot> spots);
    [[nodiscard]] double value_or_extreme(std::size_t index);
    [[nodiscard]] double range_of(std::size_t index, double value);

    const ReducedForm& m_reduced;
    ReducedSystem& m_system;
    const ReducedPath* m_path = nullptr;
    ReducedState m_state;
    std::vector<TermSampler> m_integrals;
    std::vector<TermSampler> m_places;
    std::vector<TermSampler> m_probes;
    Columns m_integral_shares; // of each sample
};

} // namespace pinnate
