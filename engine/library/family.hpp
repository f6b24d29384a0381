#pragma once

#include "base/random.hpp"
#include "problem/problem.hpp"

namespace pinnate {

// A member of a family: for each varied parameter, a position along its scale, from 0 to 1 within its range.
using Task = std::vector<double>;

// The problems that a problem's ranged parameters span. With none, it has one member.
class Family {
public:
    explicit Family(Problem problem);

    [[nodiscard]] const Problem& problem() const { return m_problem; }
    // The known parameters that have a range.
    [[nodiscard]] const std::vector<int>& varied() const { return m_varied; }
    [[nodiscard]] std::size_t dimensions() const { return m_varied.size(); }

    // From the values of all parameters.
    [[nodiscard]] Task task_at(std::span<const double> parameters) const;
    // One entry of a task, as a formula of its parameter, stretched to run from -1 to 1.
    [[nodiscard]] Expr unit_parameter(std::size_t dimension) const;
    [[nodiscard]] std::map<std::string, double> settings(const Task& task) const;
    // Sets the varied ones among the values of all parameters. No formula reads one that follows them.
    void set_values(const Task& task, std::span<double> parameters) const;
    [[nodiscard]] Problem member(const Task& task) const;
    // Such as "nu = 0.01, k = 2".
    [[nodiscard]] std::string describe(std::span<const double> parameters) const;

    [[nodiscard]] Task centre() const { return Task(dimensions(), 0.5); }
    // Uniform along each scale, but normal for a random function's coefficients.
    [[nodiscard]] Task draw(Random& random) const;
    // The centre, and then always a task far from those before it, so that any first few cover the family.
    [[nodiscard]] std::vector<Task> spread(std::size_t count, Random& random) const;

private:
    Problem m_problem;
    std::vector<int> m_varied;
};

double distance(const Task& a, const Task& b);

} // namespace pinnate
