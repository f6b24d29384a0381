#pragma once

#include <pinnate/problem.hpp>

#include <cstdint>

namespace pinnate::design {

inline constexpr std::size_t most_samples = 100'000;

// How one parameter is spread.
struct Distribution {
    enum class Kind { Uniform, LogUniform, Normal };

    int parameter = 0;
    Kind kind = Kind::Uniform;
    double first = 0;  // the low end, or the mean
    double second = 0; // the high end, or the standard deviation

    // The quantile at a share between 0 and 1, rounded so that it is short to write. A range's ends are exact.
    [[nodiscard]] double at(double share) const;
    // The next two are for ranges. The share below a value, and how fast the value grows with it there.
    [[nodiscard]] double share_of(double value) const;
    [[nodiscard]] double stretch_at(double value) const;
    [[nodiscard]] double deviation() const;
};

// The most by which at() rounds, as a share.
inline constexpr double rounding_share = 1e-5;

// Even in the scale of the parameter's range, but normal for a random function's coefficient.
Distribution spread_of_range(const Problem& problem, int parameter);

// From "k=normal(200, 10)". Throws InputError.
Distribution read_scatter(const Problem& problem, const std::string& text);

// The known parameter of that name. Throws InputError if there is none.
int parameter_to_vary(const Problem& problem, const std::string& name);

// Points that fill the open unit cube evenly, a row each: Sobol's sequence under Owen's scrambling.
std::vector<std::vector<double>> even_points(std::size_t count, std::size_t dimensions, std::uint64_t seed);

std::vector<double> values_at(std::span<const Distribution> distributions, std::span<const double> shares);

} // namespace pinnate::design
