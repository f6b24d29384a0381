#include "problem/tensor_calculus.hpp"

#include <algorithm>

// In an orthonormal frame with scale factors h, let k(a, b) = (d h_a/d x_b)/(h_a h_b). Then, with D_j = (1/h_j) d/dx_j,
//   grad(u)_ij = D_j u_i - k(j, i) u_j + [i = j] sum over b of k(i, b) u_b,
//   div(T)_i   = div(row i) + sum over b of (k(i, b) T_bi - k(b, i) T_bb),
//   curl(u)_a  = D_b u_c + k(c, b) u_c - D_c u_b - k(b, c) u_b,   for (a, b, c) in cyclic order.
// Malvern, Introduction to the Mechanics of a Continuous Medium, 1969, appendix II. The frames are (r, theta, z) and
// (r, theta, phi), in which k(angle, r) = 1/r, k(phi, theta) = cot(theta)/r, and every other k is 0.
namespace pinnate {

TensorCalculus::TensorCalculus(const Problem& problem)
    : m_system(problem.system), m_calculus(problem), m_space(problem.space()) {
    for (const int index : m_space) {
        m_names.push_back(plain_spelling(problem.coordinates[index].name));
    }
    m_is_xyz = std::ranges::all_of(m_names, [](const auto& name) { return name == "x" || name == "y" || name == "z"; });
    const bool spherical = m_system == CoordinateSystem::Spherical;
    if (spherical && !m_calculus.polar()) {
        m_names.emplace_back("theta");
    }
    if (m_system != CoordinateSystem::Cartesian && !m_calculus.azimuth()) {
        m_names.emplace_back(spherical ? "phi" : "theta");
    }
}

int TensorCalculus::slot_of(int direction) const {
    const std::string& name = m_names[direction];
    if (m_system == CoordinateSystem::Cartesian) {
        return m_is_xyz ? name[0] - 'x' : direction;
    }
    if (name == "r") {
        return 0;
    }
    return name == "theta" || (name == "phi" && m_system == CoordinateSystem::Cylindrical) ? 1 : 2;
}

std::vector<int> TensorCalculus::slots() const {
    std::vector<int> all;
    all.reserve(m_names.size());
    for (int direction = 0; direction < size(); ++direction) {
        all.push_back(slot_of(direction));
    }
    return all;
}

Expr TensorCalculus::spread(const Expr& component, int lines, int along) const {
    if (m_system == CoordinateSystem::Cartesian) {
        return 0;
    }
    const Expr radius = coordinate(*m_calculus.radius());
    if (along == 0 && (lines == 1 || (lines == 2 && m_system == CoordinateSystem::Spherical))) {
        return component / radius;
    }
    const std::optional<int> polar = m_calculus.polar();
    return polar && lines == 2 && along == 1 ? component / (radius * call(Op::Tan, {coordinate(*polar)})) : 0;
}

std::vector<Expr> TensorCalculus::gradient(std::span<const Expr> vector) const {
    const int count = static_cast<int>(vector.size());
    std::vector<Expr> tensor(m_names.size() * m_names.size());
    for (int i = 0; i < count; ++i) {
        const std::vector<Expr> slopes = m_calculus.gradient(vector[i]);
        for (int j = 0; j < count; ++j) {
            tensor[i * size() + j] = slopes[j] - spread(vector[j], slot_of(j), slot_of(i));
        }
    }
    for (int i = 0; i < size(); ++i) {
        Expr& diagonal = tensor[i * size() + i];
        for (int b = 0; b < count; ++b) {
            diagonal = diagonal + spread(vector[b], slot_of(i), slot_of(b));
        }
    }
    return tensor;
}

std::vector<Expr> TensorCalculus::divergence(std::span<const Expr> tensor) const {
    std::vector<Expr> vector;
    for (int i = 0; i < std::ssize(m_space); ++i) {
        Expr component = m_calculus.divergence(tensor.subspan(i * m_names.size(), m_space.size()));
        for (int b = 0; b < size(); ++b) {
            component = component + spread(tensor[b * size() + i], slot_of(i), slot_of(b)) -
                        spread(tensor[b * size() + b], slot_of(b), slot_of(i));
        }
        vector.push_back(component);
    }
    return vector;
}

std::array<Expr, 3> TensorCalculus::curl(const std::array<Expr, 3>& vector) const {
    const auto turning = [&](int of, int by) {
        const std::vector<Expr> slopes = m_calculus.gradient(vector[of]);
        Expr slope = 0;
        for (int j = 0; j < std::ssize(slopes); ++j) {
            slope = slot_of(j) == by ? slopes[j] : slope;
        }
        return slope + spread(vector[of], of, by);
    };
    return {turning(2, 1) - turning(1, 2), turning(0, 2) - turning(2, 0), turning(1, 0) - turning(0, 1)};
}

} // namespace pinnate
