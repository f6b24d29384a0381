#include "typeset/typeset.hpp"

#include "basics/text.hpp"

#include <pinnate/editing.hpp>
#include <pinnate/formula.hpp>
#include <pinnate/units.hpp>

#include <QRegularExpression>

#include <span>

namespace pinnate::gui {
namespace {

using namespace math;
using Kind = Syntax::Kind;
using Operands = std::span<const Syntax>;

constexpr qsizetype longest_formula = 1500;

// Empty unless the function is a product of vectors or tensors.
std::string product_sign(const QString& function) {
    static const std::map<QString, std::string> signs{{"dot", "·"}, {"ddot", ":"}, {"cross", "×"}, {"outer", "⊗"}};
    const auto found = signs.find(function);
    return found != signs.end() ? found->second : "";
}

// How tightly a formula holds together, loosest first. The parser drops brackets, and this says where they belong.
enum class Binding { Or, And, Not, Comparison, Sum, Negation, WithUnit, Product, Power, Atom };

Binding binding_of(const Syntax& syntax) {
    if (syntax.kind == Kind::Prefix) {
        return syntax.name == "not" ? Binding::Not : Binding::Negation;
    }
    if (syntax.kind == Kind::Number && !split_unit(syntax.name).second.empty()) {
        return Binding::WithUnit; // or a factor after it would read as part of the unit
    }
    if (syntax.kind != Kind::Chain) {
        return Binding::Atom;
    }
    static const std::map<std::string, Binding> bindings{
        {"or", Binding::Or},     {"and", Binding::And},   {"+", Binding::Sum},  {"-", Binding::Sum},
        {"*", Binding::Product}, {"/", Binding::Product}, {"^", Binding::Power}};
    const auto found = bindings.find(syntax.operands[1].joiner);
    return found != bindings.end() ? found->second : Binding::Comparison;
}

MathBox operator_sign(const std::string& plain) {
    static const std::map<std::string, QString> signs{{"-", "−"}, {"<=", "≤"}, {">=", "≥"}, {"==", "="}, {"!=", "≠"}};
    const auto found = signs.find(plain);
    return space(0.22) + upright(found != signs.end() ? found->second : to_text(plain)) + space(0.22);
}

MathBox in_brackets(const MathBox& inside) {
    return fenced("(", inside, ")");
}

MathBox letters(const QString& word) {
    for (const QChar letter : QString("αβγδεζηθκλμνξπρστφχψωΓΔΘΛΣΦΨΩ")) {
        if (plain_spelling(QString(letter).toStdString()) == word.toStdString()) {
            return letter.isUpper() ? upright(letter) : italic(letter);
        }
    }
    return word.size() == 1 && word[0].isLetter() ? italic(word) : upright(word);
}

// With what follows an underscore, or the digits at its end, as a subscript.
MathBox symbol(const QString& name, const MathBox& exponent = {}) {
    static const QRegularExpression parts("^([^_]*[^_\\d])(?:_(.+)|(\\d+))$");
    const QRegularExpressionMatch match = parts.match(name);
    if (!match.hasMatch()) {
        return scripts(letters(name), {}, exponent);
    }
    return scripts(letters(match.captured(1)), letters(match.captured(2) + match.captured(3)), exponent);
}

MathBox number(const QString& written) {
    static const QRegularExpression scientific("^(.+)[eE]\\+?(-?)0*(\\d+)$");
    const QRegularExpressionMatch match = scientific.match(written);
    if (!match.hasMatch()) {
        return upright(written);
    }
    return scripts(upright(match.captured(1) == "1" ? QString("10") : match.captured(1) + "×10"), {},
                   upright(match.captured(2).replace('-', "−") + match.captured(3)));
}

MathBox number_with_unit(std::string_view written) {
    const auto [digits, unit] = split_unit(written);
    const bool is_negative = digits.starts_with('-');
    const MathBox value =
        (is_negative ? upright("−") : MathBox()) + number(to_text(std::string(digits.substr(is_negative ? 1 : 0))));
    return unit.empty() ? value : value + space(0.2) + upright(to_text(typeset_unit(unit)));
}

// Whether it has a shape of its own that a script, or a factor after it, would be misread with.
bool trails_off(const Syntax& syntax) {
    static const QStringList open{"diff", "sum",   "product", "integral",  "if",     "laplacian",
                                  "grad", "div",   "dot",     "exp",       "conj",   "curl",
                                  "ddot", "cross", "outer",   "transpose", "inverse"};
    return syntax.kind == Kind::Call && open.contains(to_text(syntax.name));
}

class Typesetter {
public:
    explicit Typesetter(const Notation& notation) : m_notation(notation) {}

    // A sum comes in its terms.
    [[nodiscard]] std::vector<MathBox> pieces(const Syntax& syntax) const {
        const Binding binding = binding_of(syntax);
        if (syntax.kind != Kind::Chain || binding > Binding::Sum) {
            return {set(syntax)};
        }
        std::vector<MathBox> terms;
        for (const Syntax& term : syntax.operands) {
            const bool signed_again = !terms.empty() && binding == Binding::Sum && starts_with_minus(term);
            terms.push_back((terms.empty() ? MathBox() : operator_sign(term.joiner)) +
                            (signed_again ? in_brackets(set(term)) : tighter_than(binding, term)));
        }
        return terms;
    }

private:
    static bool starts_with_minus(const Syntax& syntax) {
        return binding_of(syntax) == Binding::Product ? starts_with_minus(syntax.operands[0])
                                                      : binding_of(syntax) == Binding::Negation;
    }

    [[nodiscard]] MathBox tighter_than(Binding binding, const Syntax& syntax) const {
        return binding_of(syntax) > binding ? set(syntax) : in_brackets(set(syntax));
    }

    [[nodiscard]] MathBox set(const Syntax& syntax) const {
        const QString name = to_text(syntax.name);
        switch (syntax.kind) {
        case Kind::Number:
            return number_with_unit(syntax.name);
        case Kind::Name:
            return named_derivative(name).value_or(named_tensor(name).value_or(symbol(name)));
        case Kind::Member:
            return member(name, syntax.operands);
        case Kind::Vector:
            return fenced("[", matrix(syntax.operands).value_or(list(syntax.operands)), "]");
        case Kind::Prefix:
            return upright(name == "-" ? "−" : "not ") + tighter_than(binding_of(syntax), syntax.operands[0]);
        case Kind::Call:
            return call(name, syntax.operands);
        case Kind::Chain:
            break;
        }
        if (binding_of(syntax) == Binding::Power) {
            return power(syntax.operands[0], set(syntax.operands[1]));
        }
        if (binding_of(syntax) == Binding::Product) {
            return product(syntax.operands);
        }
        MathBox line;
        for (const MathBox& term : pieces(syntax)) {
            line += term;
        }
        return line;
    }

    [[nodiscard]] MathBox list(Operands items) const {
        MathBox line;
        for (const Syntax& item : items) {
            line += (line.runs.empty() ? MathBox() : upright(", ")) + set(item);
        }
        return line;
    }

    [[nodiscard]] bool is_built_in(const QString& name, const char* word) const {
        return name == word && !m_notation.declared.contains(name);
    }

    [[nodiscard]] std::optional<MathBox> named_tensor(const QString& name) const {
        if (is_built_in(name, "normal") || is_built_in(name, "identity")) {
            return bold(name == "normal" ? "n" : "I");
        }
        const MathBox plain = letters(name);
        return m_notation.vectors.contains(to_text(plain_spelling(name.toStdString())))
                   ? std::optional(bold(plain.runs.front().text))
                   : std::nullopt;
    }

    [[nodiscard]] MathBox member(const QString& name, Operands indices) const {
        const auto is_short = [](const Syntax& index) { return index.operands.empty() && index.name.size() == 1; };
        const MathBox below = indices.size() == 2 && std::ranges::all_of(indices, is_short)
                                  ? set(indices[0]) + set(indices[1])
                                  : list(indices);
        if (name.contains('_')) {
            return scripts(in_brackets(named_derivative(name).value_or(symbol(name))), below, {});
        }
        return scripts(letters(is_built_in(name, "normal") ? "n" : name), below, {});
    }

    [[nodiscard]] std::optional<MathBox> matrix(Operands rows) const {
        std::vector<std::vector<MathBox>> cells;
        for (const Syntax& row : rows) {
            if (row.kind != Kind::Vector || row.operands.size() != rows.size()) {
                return {};
            }
            std::ranges::transform(row.operands, std::back_inserter(cells.emplace_back()),
                                   [this](const Syntax& entry) { return set(entry); });
        }
        return cells.empty() ? std::nullopt : std::optional(grid(cells));
    }

    [[nodiscard]] MathBox power(const Syntax& base, const MathBox& exponent) const {
        const QString name = to_text(base.name);
        const bool is_derivative = base.kind == Kind::Name && named_derivative(name);
        if (base.kind == Kind::Name && !is_derivative && !named_tensor(name)) {
            return symbol(name, exponent);
        }
        const bool has_exponent = base.kind == Kind::Number && name.contains('e', Qt::CaseInsensitive);
        const bool is_loose = is_derivative || has_exponent || trails_off(base);
        return scripts(is_loose ? in_brackets(set(base)) : tighter_than(Binding::Power, base), {}, exponent);
    }

    static MathBox times(MathBox left, const MathBox& right, bool with_dot) {
        const QChar next = right.runs.front().text[0];
        const bool needs_dot = with_dot || next.isDigit() || next == '.';
        return std::move(left) + (needs_dot ? space(0.12) + upright("·") : MathBox()) + space(0.14) + right;
    }

    // Whatever stands before a '/' goes above the bar, as the parser reads it, unless it is a fraction itself.
    [[nodiscard]] MathBox product(Operands factors) const {
        if (factors.size() == 1) {
            return set(factors[0]);
        }
        if (binding_of(factors[0]) == Binding::Negation) {
            std::vector<Syntax> unsigned_factors(factors.begin(), factors.end());
            unsigned_factors[0] = factors[0].operands[0];
            return upright("−") + product(unsigned_factors);
        }
        const Operands before = factors.first(factors.size() - 1);
        const Syntax& last = factors.back();
        const MathBox left = product(before);
        const bool is_bare =
            (before.size() > 1 || binding_of(before[0]) >= Binding::Product) && !starts_with_minus(before[0]);
        if (last.joiner == "/") {
            constexpr double two_storeys = 1.8;
            const MathBox below = set(last);
            return left.height() > two_storeys && below.height() < two_storeys
                       ? times(fraction(upright("1"), below), is_bare ? left : in_brackets(left), false)
                       : fraction(left, below);
        }
        const bool is_quotient =
            binding_of(last) == Binding::Product && last.operands.back().joiner == "/" && !starts_with_minus(last);
        const bool after_operator =
            trails_off(before.back()) && before.back().name != "diff" && before.back().name != "exp";
        return times(is_bare ? left : in_brackets(left), is_quotient ? set(last) : tighter_than(Binding::Product, last),
                     after_operator);
    }

    // `by` has a coordinate for each order.
    [[nodiscard]] MathBox derivative(const MathBox& of, const QStringList& by) const {
        const MathBox sign = m_notation.coordinates.size() == 1 ? upright("d") : upright("∂");
        const auto order = [](qsizetype count) { return count > 1 ? upright(QString::number(count)) : MathBox(); };
        MathBox below;
        for (qsizetype first = 0, next = 0; first < by.size(); first = next) {
            while (next < by.size() && by[next] == by[first]) {
                ++next;
            }
            below += space(first > 0 ? 0.1 : 0) + sign + symbol(by[first], order(next - first));
        }
        return fraction(scripts(sign, {}, order(by.size())) + of, below);
    }

    [[nodiscard]] std::optional<QStringList> coordinates_in(const QString& suffix, int most) const {
        if (suffix.isEmpty()) {
            return QStringList();
        }
        for (const QString& name : most > 0 ? m_notation.coordinates + QStringList("n") : QStringList()) {
            if (const auto rest =
                    suffix.startsWith(name) ? coordinates_in(suffix.mid(name.size()), most - 1) : std::nullopt) {
                return QStringList(name) + *rest;
            }
        }
        return {};
    }

    [[nodiscard]] std::optional<MathBox> named_derivative(const QString& written) const {
        const QString name = to_text(plain_spelling(written.toStdString()));
        const qsizetype cut = name.lastIndexOf('_');
        if (cut < 1 || cut + 1 == name.size() || !m_notation.fields.contains(name.left(cut))) {
            return {};
        }
        const std::optional<QStringList> by = coordinates_in(name.mid(cut + 1), 4);
        const MathBox of = named_tensor(name.left(cut)).value_or(symbol(name.left(cut)));
        return by ? std::optional(derivative(of, *by)) : std::nullopt;
    }

    [[nodiscard]] MathBox argument(const Syntax& syntax) const {
        const bool is_product = syntax.kind == Kind::Call && !product_sign(to_text(syntax.name)).empty();
        return is_product ? in_brackets(set(syntax)) : tighter_than(Binding::Power, syntax);
    }

    [[nodiscard]] std::optional<MathBox> of_one(const QString& name, const Syntax& inside) const {
        if (name == "sqrt") {
            return root(set(inside));
        }
        if (name == "abs") {
            return fenced("|", set(inside), "|");
        }
        if (name == "norm") {
            return fenced("‖", set(inside), "‖");
        }
        if (name == "transpose" || name == "inverse") {
            return power(inside, upright(name == "inverse" ? "−1" : "T"));
        }
        if (name == "trace") {
            return upright("tr") + in_brackets(set(inside));
        }
        if (name == "mean") {
            return fenced("⟨", set(inside), "⟩");
        }
        if (name == "conj") {
            return power(inside, upright("*"));
        }
        if (name == "normal") {
            return scripts(italic("n"), set(inside), {});
        }
        if (name == "laplacian") {
            return scripts(upright("∇"), {}, upright("2")) + argument(inside);
        }
        if (name == "grad" || name == "div" || name == "curl") {
            return upright(name == "div" ? "∇·" : name == "curl" ? "∇×" : "∇") + argument(inside);
        }
        if (name == "exp") {
            const MathBox exponent = set(inside);
            const bool is_small = exponent.height() < 1.4 && exponent.width < 7;
            return is_small ? scripts(upright("e"), {}, exponent) : upright(name) + in_brackets(exponent);
        }
        return {};
    }

    [[nodiscard]] MathBox call(const QString& name, Operands all) const {
        const std::size_t count = all.size();
        if (const auto special = count == 1 ? of_one(name, all[0]) : std::nullopt) {
            return *special;
        }
        if (name == "diff" && (count == 2 || (count == 3 && all[2].value >= 1 && all[2].value <= 9)) &&
            all[1].kind == Kind::Name) {
            const QStringList by(count == 3 ? static_cast<int>(all[2].value) : 1, to_text(all[1].name));
            return derivative({}, by) + in_brackets(set(all[0]));
        }
        if (const std::string sign = product_sign(name); !sign.empty() && count == 2) {
            return argument(all[0]) + operator_sign(sign) + argument(all[1]);
        }
        if (name == "if" && count == 3) {
            return fenced(
                "{", stack({set(all[1]) + upright("  if ") + set(all[0]), set(all[2]) + upright("  otherwise")}), "");
        }
        if ((name == "besselj" || name == "bessely") && count == 2) {
            return scripts(italic(name.right(1).toUpper()), set(all[0]), {}) + in_brackets(set(all[1]));
        }
        if ((name == "sum" || name == "product") && (count == 2 || count == 4)) {
            const MathBox from = count == 4 ? set(all[1]) + upright("=") + set(all[2]) : set(all[1]);
            return scripts(large(name == "sum" ? "∑" : "∏", 1.45), from, count == 4 ? set(all[3]) : MathBox()) +
                   space(0.15) + tighter_than(Binding::Negation, all[0]);
        }
        if (name == "integral" && count > 0) {
            MathBox line = large("∫", 1.7) + space(0.1) + tighter_than(Binding::Negation, all[0]);
            for (const Syntax& over : all.subspan(1)) {
                line += space(0.2) + upright("d") + set(over);
            }
            return line;
        }
        return symbol(name) + in_brackets(list(all));
    }

    const Notation& m_notation;
};

MathBox lead_of(const Phrase& phrase) {
    if (phrase.lead.empty()) {
        return {};
    }
    if (phrase.lead == "=") {
        return operator_sign("=");
    }
    const QString words = to_text(phrase.lead);
    return words == "," || words == "periodic in" ? upright(words + ' ') : space(0.7) + upright(words) + space(0.4);
}

QString plain_name(const std::string& name) {
    return to_text(plain_spelling(name));
}

} // namespace

Notation notation_of(const ProblemText& text) {
    Notation notation;
    std::ranges::transform(names_in(text, {"fields"}), std::back_inserter(notation.fields), plain_name);
    std::ranges::transform(names_in(text, {"vectors"}), std::back_inserter(notation.vectors), plain_name);
    std::ranges::transform(declared_names(text), std::back_inserter(notation.declared), plain_name);
    for (const KeyPath& unknown : text.entries({"unknowns"})) {
        if (text.has(unknown / "of")) {
            notation.fields << plain_name(unknown.back());
        }
    }
    for (const KeyPath& entry : coordinate_entries(text)) {
        notation.coordinates << plain_name(entry.back());
        for (int member = 1; text.has(entry / "count") && member <= 9; ++member) {
            notation.coordinates << plain_name(entry.back()) + QString::number(member);
        }
    }
    notation.coordinates.removeAll("");
    return notation;
}

std::vector<MathBox> typeset(const QString& formula, const Notation& notation) {
    if (formula.size() > longest_formula) {
        return {};
    }
    try {
        const Passage passage{formula.toStdString()};
        std::vector<MathBox> all;
        bool in_place = false;
        for (const Phrase& phrase : parse_phrases(passage)) {
            if (phrase.lead == "elsewhere") {
                all.push_back(lead_of(phrase));
                continue;
            }
            std::vector<MathBox> pieces = Typesetter(notation).pieces(phrase.formula);
            pieces[0] = lead_of(phrase) + pieces[0];
            in_place = in_place || phrase.lead == "at";
            if (in_place && phrase.lead == "=") { // "at x = 0" stays on one line
                all.back() += pieces[0];
                pieces.erase(pieces.begin());
            }
            std::ranges::move(pieces, std::back_inserter(all));
        }
        return all;
    } catch (const InputError&) {
        return {};
    }
}

MathBox break_lines(const std::vector<MathBox>& pieces, double width) {
    std::vector<MathBox> lines(1);
    for (const MathBox& piece : pieces) {
        if (!lines.back().runs.empty() && lines.back().width + piece.width > width) {
            lines.push_back(space(0.8));
        }
        lines.back() += piece;
    }
    return lines.size() == 1 ? lines[0] : stack(lines);
}

} // namespace pinnate::gui
