#include "library/motion/extension.hpp"

#include "base/infinity.hpp"
#include "base/parallel.hpp"
#include "geometry/mesh/cell_map.hpp"
#include "library/motion/sparse_system.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

// A harmonic extension folds cells where parts shear past each other. So it is only the start of a descent on
//
//     sum over members and cells of (|F|^2/(d c^(2/d)) + s (J^2 + 1)/(2 c))^2,      c = (J + sqrt(e^2 + J^2))/2,
//
// where F is the cell's deformation and J its determinant. As e shrinks, a folded cell costs without bound (Garanzha
// et al., "Foldover-free maps in 50 lines of code", ACM Transactions on Graphics 40, 2021). The steps are Barzilai and
// Borwein's, in the metric of the harmonic extension.
namespace pinnate {
namespace {

constexpr double volume_weight = 0.1; // s
constexpr std::array fold_softnesses{0.5, 0.15, 0.04, 0.01};
constexpr int steps_per_softness = 40;
constexpr int most_step_halvings = 20;
constexpr double settled_distortion = 1e-4; // of itself, over a step
// Of the largest mean square amplitude: faint modes are not to be turned into features of their own.
constexpr double faint_mode_share = 1e-3;

using Deformation = std::array<Vector3, 3>; // by rows

Vector3 crossed(const Vector3& a, const Vector3& b) {
    return {a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]};
}

double inner_product(const Displacements& a, const Displacements& b) {
    double total = 0;
    for (std::size_t mode = 0; mode < a.size(); ++mode) {
        total = std::inner_product(a[mode].begin(), a[mode].end(), b[mode].begin(), total, std::plus(),
                                   [](const Vector3& one, const Vector3& other) { return dot(one, other); });
    }
    return total;
}

Displacements stepped(Displacements from, double factor, const Displacements& by) {
    for (std::size_t mode = 0; mode < from.size(); ++mode) {
        std::ranges::transform(from[mode], by[mode], from[mode].begin(),
                               [factor](const Vector3& a, const Vector3& b) { return step(a, factor, b); });
    }
    return from;
}

class Extender {
public:
    Extender(const Mesh& home, const Freedoms& freedoms, const Columns& amplitudes)
        : m_home(home), m_freedoms(freedoms), m_amplitudes(amplitudes), m_laplacian(laplacian()) {}

    void run(Displacements& modes) const {
        Displacements pulls(modes.size(), std::vector<Vector3>(m_home.vertices.size()));
        for (std::size_t mode = 0; mode < modes.size(); ++mode) {
            for_pairs([&](int row, int column, double stiffness) {
                pulls[mode][row] = step(pulls[mode][row], -stiffness, modes[mode][column]);
            });
        }
        modes = stepped(modes, 1, smoothed(pulls, false));
        std::ranges::for_each(fold_softnesses, [&](double softness) { descend(softness, modes); });
    }

private:
    // Each cell counts alike, whatever its volume, so small ones are stiff.
    template <class Visitor>
    void for_pairs(const Visitor& visitor) const {
        for (std::size_t cell = 0; cell < m_home.cells.size(); ++cell) {
            for (int i = 0; i <= m_home.dimensions; ++i) {
                for (int j = 0; j <= m_home.dimensions; ++j) {
                    visitor(m_home.cells[cell].vertices[i], m_home.cells[cell].vertices[j],
                            dot(m_gradients[cell][i], m_gradients[cell][j]));
                }
            }
        }
    }

    SparseSystem laplacian() {
        for (Simplex cell : m_home.cells) {
            cell.shape = -1;
            m_gradients.push_back(CellMap(m_home, cell).at({1}).gradients);
        }
        std::vector<SparseSystem::Entry> entries;
        m_firsts.assign(1, 0);
        std::ranges::for_each(m_freedoms, [this](const auto& own) {
            m_firsts.push_back(m_firsts.back() + static_cast<int>(own.size()));
        });
        for_pairs([&](int vertex, int other, double stiffness) {
            for (int row = m_firsts[vertex]; const Vector3& direction : m_freedoms[vertex]) {
                for (int column = m_firsts[other]; const Vector3& another : m_freedoms[other]) {
                    if (const double share = dot(direction, another); share != 0) {
                        entries.push_back({row, column, stiffness * share});
                    }
                    ++column;
                }
                ++row;
            }
        });
        return {m_firsts.back(), entries};
    }

    [[nodiscard]] Displacements smoothed(Displacements pulls, bool by_amplitude) const {
        std::vector<double> squares(pulls.size());
        for (const std::vector<double>& member : m_amplitudes) {
            std::ranges::transform(member, squares, squares.begin(), [](double a, double sum) { return sum + a * a; });
        }
        std::vector<double> column;
        for (std::size_t mode = 0; mode < pulls.size(); ++mode) {
            const double factor = by_amplitude ? 1 / (squares[mode] + faint_mode_share * std::ranges::max(squares)) : 1;
            column.clear();
            for (std::size_t vertex = 0; vertex < m_freedoms.size(); ++vertex) {
                std::ranges::for_each(m_freedoms[vertex], [&](const Vector3& direction) {
                    column.push_back(factor * dot(direction, pulls[mode][vertex]));
                });
            }
            m_laplacian.solve(column);
            for (std::size_t vertex = 0, row = 0; vertex < m_freedoms.size(); ++vertex) {
                Vector3& own = pulls[mode][vertex] = {};
                std::ranges::for_each(m_freedoms[vertex],
                                      [&](const Vector3& direction) { own = step(own, column[row++], direction); });
            }
        }
        return pulls;
    }

    // One cell's cost. The deformation becomes its slope.
    [[nodiscard]] double cost_of(Deformation& deformation, double softness) const {
        const int dimensions = m_home.dimensions;
        Deformation cofactors;
        double squares = 0;
        for (int row = 0; row < 3; ++row) {
            cofactors[row] = crossed(deformation[(row + 1) % 3], deformation[(row + 2) % 3]);
            squares += row < dimensions ? dot(deformation[row], deformation[row]) : 0;
        }
        const double volume = dot(deformation[0], cofactors[0]);
        const double root = std::sqrt(softness * softness + volume * volume);
        const double soft = volume > 0 ? (volume + root) / 2 : softness * softness / (2 * (root - volume));
        const double power = dimensions == 2 ? soft : std::pow(soft, 2.0 / dimensions);
        const double shape = squares / (dimensions * power);
        const double size = volume_weight * (volume * volume + 1) / (2 * soft);
        const double by_volume = volume_weight * volume / soft - (2 * shape / dimensions + size) / root;
        const double factor = 2 * (shape + size);
        for (int row = 0; row < dimensions; ++row) {
            deformation[row] =
                step(step({}, factor * 2 / (dimensions * power), deformation[row]), factor * by_volume, cofactors[row]);
        }
        return (shape + size) * (shape + size);
    }

    double member_cost(const Displacements& modes, std::span<const double> amplitudes, double softness,
                       std::vector<Vector3>& slopes) const {
        std::vector<Vector3> moves(m_home.vertices.size());
        for (std::size_t mode = 0; mode < modes.size(); ++mode) {
            std::ranges::transform(moves, modes[mode], moves.begin(),
                                   [&](const Vector3& a, const Vector3& b) { return step(a, amplitudes[mode], b); });
        }
        slopes.assign(moves.size(), {});
        double total = 0;
        for (std::size_t cell = 0; cell < m_home.cells.size(); ++cell) {
            const std::array<int, 4>& vertices = m_home.cells[cell].vertices;
            Deformation deformation{Vector3{1, 0, 0}, Vector3{0, 1, 0}, Vector3{0, 0, 1}};
            for (int corner = 0; corner <= m_home.dimensions; ++corner) {
                for (int c = 0; c < m_home.dimensions; ++c) {
                    deformation[c] = step(deformation[c], moves[vertices[corner]][c], m_gradients[cell][corner]);
                }
            }
            total += cost_of(deformation, softness);
            for (int corner = 0; corner <= m_home.dimensions; ++corner) {
                for (int c = 0; c < m_home.dimensions; ++c) {
                    slopes[vertices[corner]][c] += dot(deformation[c], m_gradients[cell][corner]);
                }
            }
        }
        return total;
    }

    double cost(const Displacements& modes, double softness, Displacements& slopes) const {
        std::vector<double> costs(m_amplitudes.size());
        Displacements by_member(m_amplitudes.size());
        parallel_for(costs.size(), [&](std::size_t member) {
            costs[member] = member_cost(modes, m_amplitudes[member], softness, by_member[member]);
        });
        slopes.assign(modes.size(), std::vector<Vector3>(m_home.vertices.size()));
        parallel_for(modes.size(), [&](std::size_t mode) {
            for (std::size_t member = 0; member < costs.size(); ++member) {
                std::ranges::transform(
                    slopes[mode], by_member[member], slopes[mode].begin(),
                    [&](const Vector3& a, const Vector3& b) { return step(a, m_amplitudes[member][mode], b); });
            }
        });
        return std::reduce(costs.begin(), costs.end());
    }

    void descend(double softness, Displacements& modes) const {
        Displacements slopes;
        Displacements next_slopes;
        double present = cost(modes, softness, slopes);
        double length = 1;
        for (int count = 0; count < steps_per_softness; ++count) {
            const Displacements direction = smoothed(slopes, true);
            const double descent = inner_product(slopes, direction);
            double next = infinity;
            for (int halvings = 0; !(next < present) && halvings < most_step_halvings; ++halvings) {
                length /= halvings > 0 ? 4 : 1;
                next = cost(stepped(modes, -length, direction), softness, next_slopes);
            }
            if (!(next < present)) {
                return;
            }
            modes = stepped(modes, -length, direction);
            const double curvature = descent - inner_product(next_slopes, direction);
            length *= curvature > 0 ? descent / curvature : 2;
            std::swap(slopes, next_slopes);
            if (std::exchange(present, next) - next < settled_distortion * next && count > steps_per_softness / 4) {
                return;
            }
        }
    }

    const Mesh& m_home;
    const Freedoms& m_freedoms;
    const Columns& m_amplitudes;
    std::vector<std::array<Vector3, 4>> m_gradients; // by cell, of its straight hat functions
    std::vector<int> m_firsts;                       // by vertex, among the freedoms
    SparseSystem m_laplacian;
};

} // namespace

void extend_inwards(const Mesh& home, const Freedoms& freedoms, const Columns& amplitudes, Displacements& modes) {
    Extender(home, freedoms, amplitudes).run(modes);
}

} // namespace pinnate
