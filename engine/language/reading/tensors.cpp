#include "language/reading/tensors.hpp"

#include "base/suggestion.hpp"
#include "expression/calculus.hpp"
#include "expression/work_limit.hpp"
#include "language/reading/formula_reader.hpp"
#include "problem/tensor_calculus.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

// Formulas of vectors and tensors, as a scalar formula for each component.
namespace pinnate {
namespace {

// Determinants are written out, and there is no cross product beyond this.
constexpr int most_directions = 3;

int side_of(const TypedValue& tensor) {
    return static_cast<int>(std::lround(std::sqrt(tensor.components.size())));
}

template <typename Entries>
TypedValue tensor_from(int side, Entries entry) {
    WorkLimit::spend(static_cast<std::size_t>(side) * side);
    TypedValue tensor{.rank = 2};
    for (int i = 0; i < side; ++i) {
        for (int j = 0; j < side; ++j) {
            tensor.components.push_back(entry(i, j));
        }
    }
    return tensor;
}

const Complex& entry_of(const TypedValue& tensor, int i, int j) {
    return tensor.components[i * side_of(tensor) + j];
}

template <typename Term>
Complex sum_over(std::size_t count, Term term) {
    WorkLimit::spend(count);
    TypedValue terms;
    for (int k = 0; k < static_cast<int>(count); ++k) {
        terms.components.push_back(term(k));
    }
    return add_all(terms);
}

// A linear operator, on the real and imaginary parts in turn.
template <typename Operator>
TypedValue apply_to_parts(const TypedValue& argument, int rank, Operator linear) {
    const std::vector<Expr> re = linear(parts(argument, &Complex::re));
    const std::vector<Expr> im = linear(parts(argument, &Complex::im));
    TypedValue result{.rank = rank};
    for (std::size_t i = 0; i < re.size(); ++i) {
        result.components.push_back({re[i], im[i]});
    }
    return result;
}

Complex determinant(const TypedValue& tensor);

Complex cofactor(const TypedValue& tensor, int row, int column) {
    const Complex minor = determinant(tensor_from(side_of(tensor) - 1, [&](int i, int j) {
        return entry_of(tensor, i < row ? i : i + 1, j < column ? j : j + 1);
    }));
    return (row + column) % 2 == 0 ? minor : -minor;
}

Complex determinant(const TypedValue& tensor) {
    return tensor.components.empty()
               ? Complex{1}
               : sum_over(side_of(tensor), [&](int j) { return entry_of(tensor, 0, j) * cofactor(tensor, 0, j); });
}

TypedValue inner_product(const TypedValue& a, const TypedValue& b) {
    if (a.rank == 2 && b.rank == 2) {
        return tensor_from(side_of(a), [&](int i, int j) {
            return sum_over(side_of(a), [&](int k) { return entry_of(a, i, k) * entry_of(b, k, j); });
        });
    }
    const std::size_t count = (a.rank == 1 ? a : b).components.size();
    TypedValue result{.rank = a.rank + b.rank - 2};
    for (int i = 0; i < (result.rank == 0 ? 1 : static_cast<int>(count)); ++i) {
        result.components.push_back(sum_over(count, [&](int k) {
            return (a.rank == 1 ? a.components[k] : entry_of(a, i, k)) *
                   (b.rank == 1 ? b.components[k] : entry_of(b, k, i));
        }));
    }
    return result;
}

// Sets values in the right-handed frame, and takes them out of it. In a plane, a scalar stands for the component
// across it.
class Frame {
public:
    Frame(const Problem& problem, const Syntax& call) : m_call(call) {
        const std::size_t count = problem.space().size();
        if (count != 2 && count != 3) {
            call.fail(fmt::format("'{}' needs two or three coordinates in space.", call.name));
        }
        m_slots = TensorCalculus(problem).slots();
        m_slots.resize(count);
    }

    [[nodiscard]] std::array<Complex, 3> placed(const TypedValue& value) const {
        if (value.rank == 2 || (value.rank == 0 && m_slots.size() == 3)) {
            m_call.fail(fmt::format("'{}' takes a vector, but this is {}.", m_call.name, rank_in_words(value)));
        }
        std::array<Complex, 3> all;
        for (std::size_t i = 0; i < value.components.size(); ++i) {
            all[value.rank == 0 ? across() : m_slots[i]] = value.components[i];
        }
        return all;
    }

    // `from_vectors` is whether no argument was a scalar.
    [[nodiscard]] TypedValue taken(const std::array<Complex, 3>& all, bool from_vectors) const {
        if (from_vectors && m_slots.size() == 2) {
            return scalar_meaning(all[across()]);
        }
        TypedValue vector{.rank = 1};
        for (const int slot : m_slots) {
            vector.components.push_back(all[slot]);
        }
        return vector;
    }

private:
    [[nodiscard]] int across() const { return 3 - m_slots[0] - m_slots[1]; }

    const Syntax& m_call;
    std::vector<int> m_slots;
};

// What a hoop direction is turned into by symmetry must be there too.
void require_symmetry(const TypedValue& tensor, int coordinates, const Syntax& syntax) {
    const int side = side_of(tensor);
    const auto differ = [](const Complex& a, const Complex& b) { return a.re != b.re || a.im != b.im; };
    for (int hoop = coordinates; hoop < side; ++hoop) {
        for (int other = 0; other < hoop; ++other) {
            if (differ(entry_of(tensor, hoop, other), {}) || differ(entry_of(tensor, other, hoop), {}) ||
                differ(entry_of(tensor, hoop, hoop), entry_of(tensor, coordinates, coordinates))) {
                syntax.fail("An angle that is not a coordinate has only an entry on the diagonal, and a sphere's two "
                            "have the same one.");
            }
        }
    }
}

} // namespace

std::vector<Expr> parts(const TypedValue& typed_value, Expr Complex::* part) {
    std::vector<Expr> result;
    result.reserve(typed_value.components.size());
    for (const Complex& component : typed_value.components) {
        result.push_back(component.*part);
    }
    return result;
}

Complex add_all(const TypedValue& terms) {
    return {sum(parts(terms, &Complex::re)), sum(parts(terms, &Complex::im))};
}

std::string_view rank_in_words(const TypedValue& typed_value) {
    return std::array{"a scalar", "a vector", "a tensor"}[typed_value.rank];
}

bool match_kinds(TypedValue& a, TypedValue& b) {
    TypedValue& lower = a.rank < b.rank ? a : b;
    const TypedValue& higher = a.rank < b.rank ? b : a;
    if (lower.rank == 0 && lower.components[0].is_real() && is_constant(lower.components[0].re, 0)) {
        lower.components.resize(higher.components.size());
        lower.rank = higher.rank;
    }
    return a.rank == b.rank;
}

TypedValue FormulaReader::of_rank(const Syntax& syntax, int least, int most) {
    TypedValue typed_value = read(syntax);
    if (typed_value.rank < least || typed_value.rank > most) {
        const std::string_view wanted = least == 2   ? "a tensor, such as grad(u) of a vector u"
                                        : least == 0 ? "a scalar or a vector"
                                                     : "a vector, such as grad(u) or [a, b]";
        syntax.fail(fmt::format("Expected {}, but this is {}.", wanted, rank_in_words(typed_value)));
    }
    return typed_value;
}

std::optional<TypedValue> FormulaReader::read_tensor_name(const Syntax& syntax) {
    if (syntax.name == "identity") {
        static_cast<void>(space_for(syntax));
        return tensor_from(TensorCalculus(m_problem).size(), [](int i, int j) { return Complex{i == j ? 1 : 0}; });
    }
    if (syntax.name == "normal") {
        TypedValue vector{.rank = 1};
        for (const int index : space_for(syntax)) {
            vector.components.push_back({normal(index)});
        }
        return vector;
    }
    const std::optional<DerivativeName> name =
        m_vocabulary.as_derivative(plain_spelling(syntax.name), Symbol::Kind::Vector);
    if (!name) {
        return {};
    }
    if (name->ambiguous) {
        syntax.fail(fmt::format("'{}' reads as more than one derivative. Write it with diff().", syntax.name));
    }
    TypedValue vector = *name->of->typed_value;
    for (const int by : name->by) {
        if (by == DerivativeName::along_normal) {
            if (VectorCalculus(m_problem).has_angle() && name->by.size() > 1) {
                syntax.fail("With an angle as a coordinate, only the first normal derivative is supported.");
            }
            Syntax outward = syntax;
            outward.name = "normal";
            vector = inner_product(gradient_of(vector, syntax), *read_tensor_name(outward));
        } else {
            require_steady_frame(vector, by, syntax);
            std::ranges::for_each(vector.components, [by](Complex& z) { z = {diff(z.re, by), diff(z.im, by)}; });
        }
        std::ranges::for_each(vector.components, [](Complex& z) { z = {expand(z.re), expand(z.im)}; });
    }
    return vector;
}

void FormulaReader::require_steady_frame(const TypedValue& typed_value, int by, const Syntax& use) const {
    const VectorCalculus calculus(m_problem);
    if (typed_value.rank > 0 && (by == calculus.azimuth() || by == calculus.polar())) {
        use.fail("The directions turn with an angle. Take grad(), or differentiate the components one by one.");
    }
}

TypedValue FormulaReader::read_vector(const Syntax& syntax) {
    const int count = static_cast<int>(space_for(syntax).size());
    const int side = TensorCalculus(m_problem).size();
    const int given = static_cast<int>(syntax.operands.size());
    const auto is_row = [&](const Syntax& row) {
        return row.kind == Syntax::Kind::Vector && row.operands.size() == syntax.operands.size();
    };
    if (given == side && std::ranges::all_of(syntax.operands, is_row)) {
        TypedValue tensor = tensor_from(side, [&](int i, int j) { return scalar(syntax.operands[i].operands[j]); });
        require_symmetry(tensor, count, syntax);
        return tensor;
    }
    if (given > 0 && syntax.operands[0].kind == Syntax::Kind::Vector) {
        syntax.fail(fmt::format("A tensor has {0} rows of {0} here, for {1}.", side,
                                listed(TensorCalculus(m_problem).names(), "and")));
    }
    if (given != count) {
        syntax.fail(
            fmt::format("Square brackets hold a vector, with {} components here. Group with round ones.", count));
    }
    TypedValue typed_value{.rank = 1};
    for (const Syntax& component : syntax.operands) {
        typed_value.components.push_back(scalar(component));
    }
    return typed_value;
}

TypedValue FormulaReader::read_component(const Syntax& syntax) {
    Syntax name = syntax;
    name.kind = Syntax::Kind::Name;
    const TypedValue whole = read_name(name);
    if (whole.rank == 0) {
        syntax.fail(fmt::format("'{}' takes no index: only a vector, a tensor or a coordinate with a count does. Calls "
                                "take round brackets.",
                                syntax.name));
    }
    if (std::ssize(syntax.operands) != whole.rank) {
        syntax.fail(fmt::format("'{0}' is {1}, so write {0}{2}.", syntax.name, rank_in_words(whole),
                                whole.rank == 1 ? "[1]" : "[1, 2]"));
    }
    std::vector<std::string> directions = TensorCalculus(m_problem).names();
    directions.resize(whole.rank == 1 ? whole.components.size() : directions.size());
    std::size_t place = 0;
    for (const Syntax& index : syntax.operands) {
        const std::string spelling = plain_spelling(index.name);
        const auto named = std::ranges::find(directions, spelling);
        const bool is_named = index.kind == Syntax::Kind::Name && named != directions.end();
        const Symbol* symbol = m_vocabulary.find(spelling);
        if (is_named && (m_indices.contains(spelling) || (symbol && symbol->kind != Symbol::Kind::Coordinate))) {
            index.fail(
                fmt::format("'{}' is a direction, and has a value too. Write the index as a number.", index.name));
        }
        place =
            place * directions.size() +
            (is_named ? named - directions.begin() : whole_number(index, 1, static_cast<int>(directions.size())) - 1);
    }
    return scalar_meaning(whole.components[place]);
}

TypedValue FormulaReader::gradient_of(const TypedValue& argument, const Syntax& use) {
    const std::size_t count = space_for(use).size();
    WorkLimit::spend(count * argument.components.size());
    if (argument.rank == 0) {
        require_system_for_angles(use);
        return apply_to_parts(argument, 1, [&](const auto& z) { return VectorCalculus(m_problem).gradient(z[0]); });
    }
    require_system(use);
    return apply_to_parts(argument, 2, [&](const auto& z) { return TensorCalculus(m_problem).gradient(z); });
}

TypedValue FormulaReader::read_gradient(const Syntax& call) {
    require_operands(call, 1, 1);
    const TypedValue argument = of_rank(call.operands[0], 0, 1);
    require_differentiable(argument, space_for(call), call);
    return gradient_of(argument, call);
}

TypedValue FormulaReader::read_divergence(const Syntax& call) {
    require_operands(call, 1, 1);
    require_system(call);
    const TypedValue flux = call.name == "laplacian" ? read_gradient(call) : of_rank(call.operands[0], 1, 2);
    require_differentiable(flux, space_for(call), call);
    return apply_to_parts(flux, flux.rank - 1, [&](const auto& z) {
        return flux.rank == 1 ? std::vector{VectorCalculus(m_problem).divergence(z)}
                              : TensorCalculus(m_problem).divergence(z);
    });
}

TypedValue FormulaReader::read_curl(const Syntax& call) {
    require_operands(call, 1, 1);
    require_system(call);
    const TypedValue argument = read(call.operands[0]);
    require_differentiable(argument, space_for(call), call);
    const Frame frame(m_problem, call);
    const std::array<Complex, 3> u = frame.placed(argument);
    const TensorCalculus calculus(m_problem);
    const std::array<Expr, 3> re = calculus.curl({u[0].re, u[1].re, u[2].re});
    const std::array<Expr, 3> im = calculus.curl({u[0].im, u[1].im, u[2].im});
    return frame.taken({{{re[0], im[0]}, {re[1], im[1]}, {re[2], im[2]}}}, argument.rank == 1);
}

TypedValue FormulaReader::read_cross(const Syntax& call) {
    require_operands(call, 2, 2);
    const Frame frame(m_problem, call);
    const TypedValue first = read(call.operands[0]);
    const TypedValue second = first.rank == 0 ? of_rank(call.operands[1], 1, 1) : read(call.operands[1]);
    const std::array<Complex, 3> a = frame.placed(first);
    const std::array<Complex, 3> b = frame.placed(second);
    return frame.taken({a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]},
                       first.rank == second.rank);
}

TypedValue FormulaReader::read_dot(const Syntax& call) {
    require_operands(call, 2, 2);
    const int least = call.name == "ddot" ? 2 : 1;
    const int most = call.name == "outer" ? 1 : 2;
    const TypedValue a = of_rank(call.operands[0], least, most);
    const TypedValue b = of_rank(call.operands[1], least, most);
    if (call.name == "ddot") {
        return scalar_meaning(sum_over(a.components.size(), [&](int k) { return a.components[k] * b.components[k]; }));
    }
    if (call.name == "outer") {
        return tensor_from(TensorCalculus(m_problem).size(), [&](int i, int j) {
            return std::max(i, j) < std::ssize(a.components) ? a.components[i] * b.components[j] : Complex{};
        });
    }
    return inner_product(a, b);
}

TypedValue FormulaReader::read_norm(const Syntax& call) {
    require_operands(call, 1, 1);
    const TypedValue argument = read(call.operands[0]);
    const Complex square = sum_over(argument.components.size(), [&](int k) {
        const auto& [re, im] = argument.components[k];
        return Complex{pinnate::call(Op::Power, {re, 2}) + pinnate::call(Op::Power, {im, 2})};
    });
    return scalar_meaning({pinnate::call(Op::Sqrt, {square.re})});
}

TypedValue FormulaReader::read_tensor_function(const Syntax& call) {
    require_operands(call, 1, 1);
    const TypedValue tensor = of_rank(call.operands[0], 2, 2);
    const int side = side_of(tensor);
    if (call.name == "transpose") {
        return tensor_from(side, [&](int i, int j) { return entry_of(tensor, j, i); });
    }
    if (call.name == "trace") {
        return scalar_meaning(sum_over(side, [&](int i) { return entry_of(tensor, i, i); }));
    }
    if (side > most_directions) {
        call.fail(fmt::format("'{}' is limited to {} directions.", call.name, most_directions));
    }
    const Complex volume = determinant(tensor);
    if (call.name == "det") {
        return scalar_meaning(volume);
    }
    if (volume.is_real() && is_constant(volume.re, 0)) {
        call.fail("This tensor has no inverse, since its determinant is 0.");
    }
    return tensor_from(side, [&](int i, int j) { return cofactor(tensor, j, i) / volume; });
}

} // namespace pinnate
