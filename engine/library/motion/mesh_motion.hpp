#pragma once

#include "library/motion/small_algebra.hpp"
#include "library/motion/surfaces.hpp"

namespace pinnate {

// A mesh's nodes are those of its curved cells and then its vertices, so that refinement keeps their numbers.
std::size_t node_count(const Mesh& mesh);
const Vector3& node_of(const Mesh& mesh, std::size_t node);
Vector3& node_of(Mesh& mesh, std::size_t node);

// Of its volume at home, at its middle. A cell that keeps less than the least has as good as folded.
double kept_volume(const Mesh& home, const Mesh& moved, std::size_t cell);
inline constexpr double least_kept_volume = 0.01;

// How a mesh follows a family's shape. Its nodes leave home by a sum of modes, whose amplitudes keep some of them on
// their surfaces.
struct MeshMotion {
    struct Tie {
        std::size_t node = 0;
        std::size_t surface = 0;
        double size = 0; // of the cells there
    };

    Matrix modes; // a row for each coordinate of each node; no columns if the shape stands still
    std::vector<MovingSurface> surfaces;
    std::vector<Tie> ties;
    Matrix forecast;                        // of the amplitudes, from the parameters and then 1
    std::vector<std::size_t> fragile_cells; // those that come nearest to folding

    // Nothing if the ties cannot be kept.
    [[nodiscard]] std::optional<std::vector<double>> amplitudes(const Mesh& home,
                                                                std::span<const double> parameters) const;
    // Sets the nodes of a copy of `home`. Its sides stay as they were.
    void displace(const Mesh& home, std::span<const double> amplitudes, Mesh& moved) const;
    // How a tie's distance from its surface changes with each amplitude, and last the distance itself, over its size.
    [[nodiscard]] std::vector<double> slack(const Tie& tie, const Mesh& home, std::span<const double> amplitudes,
                                            std::span<const double> parameters) const;
};

} // namespace pinnate
