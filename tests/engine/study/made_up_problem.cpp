#include "made_up_problem.hpp"

#include "base/random.hpp"
#include "expression/calculus.hpp"
#include "expression/print.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <numbers>
#include <numeric>

namespace pinnate::testing {
namespace {

enum class Kind { Elliptic, Parabolic, Wave, Ordinary };

// Operators are made up on the unit box for fields of size one, and then stated in random units. Their reactions
// rise with the field, which makes the solution unique.
class Author {
public:
    Author(MadeUpProblem& made, std::uint64_t seed) : m_made(made), m_random(seed), m_kind(Kind(seed % 4)) {
        make_coordinates();
        // Descent in three coordinates takes too long for a test.
        made.linear = made.box.size() == 3 || chance(0.6);
        const std::size_t fields = m_kind == Kind::Ordinary ? 1 + m_random() % 3 : 1;
        for (std::size_t index = 0; index < fields; ++index) {
            make_field();
        }
        for (int index = 0; index < std::ssize(m_fields); ++index) {
            m_equations.push_back(
                stated(any_scale() * (m_kind == Kind::Ordinary ? ordinary_operator(index) : partial_operator())));
            add_initial_conditions(index);
        }
        for (const int axis : m_space) {
            add_side_conditions(axis);
        }
        std::ranges::shuffle(m_conditions, m_random);
    }

    [[nodiscard]] std::string text() const {
        std::string text = fmt::format("fields = [\"{}\"]\nequations = [\"{}\"]\nconditions = [\"{}\"]\n[domain]\n",
                                       fmt::join(std::span(field_names).first(m_fields.size()), "\", \""),
                                       fmt::join(m_equations, "\", \""), fmt::join(m_conditions, "\", \""));
        for (std::size_t axis = 0; axis < m_names.size(); ++axis) {
            text += fmt::format("{} = [{}, {}]\n", m_names[axis], m_made.box[axis].low, m_made.box[axis].high);
        }
        return text;
    }

private:
    static constexpr std::array field_names{"u", "v", "w"};

    double between(double low, double high) { return uniform(m_random, low, high); }
    bool chance(double probability) { return between(0, 1) < probability; }
    double any_scale() { return std::pow(10, between(-6, 6)); }

    void make_coordinates() {
        if (m_kind != Kind::Ordinary) {
            m_names = {"x", "y"};
            m_names.resize(chance(m_kind == Kind::Elliptic ? 0.6 : 0.2) ? 2 : 1);
        }
        if (m_kind != Kind::Elliptic) {
            m_names.emplace_back("t");
        }
        std::ranges::shuffle(m_names, m_random);
        for (int axis = 0; axis < std::ssize(m_names); ++axis) {
            const double length = any_scale();
            const double low = chance(0.5) ? 0 : length * between(-3, 3);
            m_made.box.push_back({low, low + length});
            if (m_names[axis] == "t") {
                m_time = axis;
            } else {
                m_space.push_back(axis);
            }
        }
        if (m_names.size() > 1 && chance(0.2)) {
            m_periodic = m_space.front();
        }
    }

    [[nodiscard]] Expr unit(int axis) const {
        return (coordinate(axis) - m_made.box[axis].low) / m_made.box[axis].length();
    }

    [[nodiscard]] Expr slope(const Expr& formula, int axis) const {
        return m_made.box[axis].length() * differentiate(formula, {axis});
    }

    Expr random_wave(double highest_frequency) {
        Expr phase = between(0, 6);
        for (int axis = 0; axis < std::ssize(m_names); ++axis) {
            const double frequency = (chance(0.5) ? 1 : -1) * between(0.5, highest_frequency);
            phase = phase + (axis == m_periodic ? 2 * std::numbers::pi : frequency) * unit(axis);
        }
        return call(Op::Sin, {phase});
    }

    void make_field() {
        const double size = any_scale();
        const double centre = chance(0.5) ? 0 : size * between(-30, 30);
        const double frequency = 12 / static_cast<double>(m_names.size() * m_names.size()) + 1;
        const Expr first = random_wave(frequency);
        const Expr second = call(chance(0.5) ? Op::Exp : Op::Tanh, {0.7 * random_wave(frequency / 2)});
        m_made.solution.push_back(centre + size * (first + between(0.2, 1) * second));
        m_fields.push_back((field({static_cast<int>(m_fields.size())}) - centre) / size);
    }

    Expr reaction(const Expr& value) {
        Expr linear = between(0.2, 2) * value;
        if (m_made.linear) {
            return linear;
        }
        const Expr rising = chance(0.5) ? value * value * value : call(Op::Sinh, {value});
        return linear + between(0.2, 1) * rising;
    }

    Expr partial_operator() {
        const Expr& value = m_fields.front();
        Expr total = reaction(value);
        for (const int axis : m_space) {
            const Expr varying = chance(0.5) ? Expr(1) : 1 + 0.4 * random_wave(3);
            const double diffusion = m_time ? between(0.05, 0.6) : between(0.2, 2);
            total = total - slope(diffusion * varying * slope(value, axis), axis);
            if (m_kind != Kind::Wave && chance(0.5)) {
                const Expr carrier = m_time && !m_made.linear ? 0.5 * value : Expr(1);
                total = total + between(-1, 1) * carrier * slope(value, axis);
            }
        }
        if (m_kind == Kind::Wave) {
            return total + slope(slope(value, *m_time), *m_time) + between(0, 0.5) * slope(value, *m_time);
        }
        return m_time ? total + slope(value, *m_time) : total;
    }

    // Neighbours turn into each other, and a field alone is an oscillator.
    Expr ordinary_operator(int index) {
        const Expr& value = m_fields[index];
        const Expr rate = slope(value, *m_time);
        if (m_fields.size() == 1) {
            const Expr damping = between(0, 2) * rate;
            return slope(rate, *m_time) + damping + 20 * reaction(value);
        }
        const Expr before = index > 0 ? m_fields[index - 1] : Expr(0);
        const Expr after = index + 1 < std::ssize(m_fields) ? m_fields[index + 1] : Expr(0);
        const double stiffness = chance(0.2) ? 100 : 1;
        return rate + between(1, 6) * (before - after) + stiffness * reaction(value);
    }

    [[nodiscard]] std::string printed(const Expr& formula) const {
        const auto name_of = [this](const Expr& leaf) {
            if (leaf->op == Op::Coordinate) {
                return m_names[leaf->index];
            }
            std::string name = std::string(field_names.at(leaf->index)) + (leaf->derivative.empty() ? "" : "_");
            for (const int axis : leaf->derivative) {
                name += m_names[axis];
            }
            return name;
        };
        return print(formula, name_of, 100'000);
    }

    [[nodiscard]] Expr value_for_solution(const Expr& formula) const {
        return substitute(formula, [this](const Expr& part) {
            return part->op == Op::Field ? std::optional(differentiate(m_made.solution[part->index], part->derivative))
                                         : std::nullopt;
        });
    }

    [[nodiscard]] std::string stated(const Expr& left) const {
        return printed(left) + " = " + printed(value_for_solution(left));
    }

    void add_condition(const Expr& left, int axis, double position) {
        const Expr right = substitute(value_for_solution(left), [&](const Expr& part) {
            return part == coordinate(axis) ? std::optional<Expr>(position) : std::nullopt;
        });
        m_conditions.push_back(
            fmt::format("{} = {} at {} = {}", printed(left), printed(right), m_names[axis], position));
    }

    void add_initial_conditions(int index) {
        if (!m_time) {
            return;
        }
        add_condition(field({index}), *m_time, m_made.box[*m_time].low);
        if (m_kind == Kind::Wave || (m_kind == Kind::Ordinary && m_fields.size() == 1)) {
            add_condition(field({index, {*m_time}}), *m_time, m_made.box[*m_time].low);
        }
    }

    void add_side_conditions(int axis) {
        if (axis == m_periodic) {
            m_conditions.push_back("periodic in " + m_names[axis]);
            return;
        }
        for (const double outward : {-1, 1}) {
            const Expr value = field({0});
            const std::array<Expr, 4> kinds{value, value, field({0, {axis}}),
                                            outward * slope(value, axis) + between(0.5, 5) * value};
            add_condition(kinds[m_random() % kinds.size()], axis,
                          outward < 0 ? m_made.box[axis].low : m_made.box[axis].high);
        }
    }

    MadeUpProblem& m_made;
    Random m_random;
    Kind m_kind;
    std::vector<std::string> m_names; // of the coordinates
    std::vector<int> m_space;
    std::optional<int> m_time;
    std::optional<int> m_periodic;
    std::vector<Expr> m_fields; // each scaled to size one
    std::vector<std::string> m_equations;
    std::vector<std::string> m_conditions;
};

} // namespace

MadeUpProblem::MadeUpProblem(std::uint64_t seed) {
    text = Author(*this, seed).text();
}

double MadeUpProblem::error_of(const Solution& answer) const {
    constexpr std::size_t count = 10'000;
    Random random(7);
    Points points;
    for (const Interval& range : box) {
        std::ranges::generate(points.coordinates.emplace_back(count),
                              [&] { return uniform(random, range.low, range.high); });
    }
    const Columns truths = evaluate(solution, points, {});
    double worst = 0;
    for (int index = 0; index < std::ssize(truths); ++index) {
        const std::vector<double>& truth = truths[index];
        const std::vector<double> values = answer.jets(std::vector<Jet>{{index}}, points).front();
        const double mean = std::accumulate(truth.begin(), truth.end(), 0.0) / count;
        double miss = 0;
        double variation = 0;
        for (std::size_t point = 0; point < count; ++point) {
            miss += std::pow(values[point] - truth[point], 2);
            variation += std::pow(truth[point] - mean, 2);
        }
        worst = std::max(worst, std::isfinite(miss) ? std::sqrt(miss / variation) : HUGE_VAL);
    }
    return worst;
}

} // namespace pinnate::testing
