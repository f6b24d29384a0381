#include "expression/tokens.hpp"

#include "expression/units.hpp"

#include <pinnate/formula.hpp>

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <charconv>

namespace pinnate {
namespace {

constexpr std::size_t longest_name = 64;

struct Spelling {
    std::string_view written;
    std::string_view plain;
};

// Longer spellings come first; a space has no plain one.
// clang-format off
constexpr auto symbols = std::to_array<Spelling>({
    {"**", "^"}, {"<=", "<="}, {">=", ">="}, {"==", "=="}, {"!=", "!="}, {"+", "+"}, {"-", "-"}, {"*", "*"}, {"/", "/"},
    {"^", "^"}, {"<", "<"}, {">", ">"}, {"=", "="}, {"(", "("}, {")", ")"}, {"[", "["}, {"]", "]"}, {",", ","},
    {"−", "-"}, {"–", "-"}, {"×", "*"}, {"·", "*"}, {"⋅", "*"}, {"÷", "/"}, {"≤", "<="}, {"≥", ">="}, {"≠", "!="},
    {" ", ""}, {"\t", ""}, {"\n", ""}, {"\r", ""}, {"\u00a0", ""}, {"\u2009", ""}, {"\u202f", ""}, {"\u200b", ""}});

constexpr auto greek = std::to_array<Spelling>({
    {"α", "alpha"}, {"β", "beta"}, {"γ", "gamma"}, {"δ", "delta"}, {"ε", "epsilon"}, {"ϵ", "epsilon"}, {"ζ", "zeta"},
    {"η", "eta"}, {"θ", "theta"}, {"κ", "kappa"}, {"λ", "lambda"}, {"μ", "mu"}, {"µ", "mu"}, {"ν", "nu"}, {"ξ", "xi"},
    {"π", "pi"}, {"ρ", "rho"}, {"σ", "sigma"}, {"τ", "tau"}, {"φ", "phi"}, {"ϕ", "phi"}, {"χ", "chi"}, {"ψ", "psi"},
    {"ω", "omega"}, {"Γ", "Gamma"}, {"Δ", "Delta"}, {"Θ", "Theta"}, {"Λ", "Lambda"}, {"Σ", "Sigma"}, {"Φ", "Phi"},
    {"Ψ", "Psi"}, {"Ω", "Omega"}});

constexpr std::string_view derivative_hint = " Write a derivative as u_x, diff(u, x), grad(u) or laplacian(u).";
constexpr auto hints = std::to_array<Spelling>({
    {"'", derivative_hint}, {"′", derivative_hint}, {"∂", derivative_hint}, {"∇", derivative_hint},
    {"{", " Write u_xx, and group with round brackets."}, {"\\", " Write names plainly, as in sin(pi*x)."},
    {"²", " Write a power as x^2."}, {"³", " Write a power as x^3."}, {"√", " Write sqrt(x)."},
    {"&", " Write 'and'."}, {"|", " Write abs(x), or 'or'."}, {"!", " Write 'not'."}, {"?", " Write if(c, a, b)."},
    {"∞", " Infinite bounds are not supported yet: cut the domain off far away."},
    {";", " Give each equation or condition a string of its own."}});
// clang-format on

template <std::size_t Size>
const Spelling* starting(std::string_view text, const std::array<Spelling, Size>& spellings) {
    const auto found = std::ranges::find_if(spellings, [&](const Spelling& s) { return text.starts_with(s.written); });
    return found == spellings.end() ? nullptr : &*found;
}

bool is_digit(char c) {
    return c >= '0' && c <= '9';
}

bool continues_character(char c) {
    return (c & 0xc0) == 0x80;
}

// The bytes in the Latin, Greek or Cyrillic letter that starts `text`, or 0.
std::size_t letter_length(std::string_view text) {
    const auto lead = static_cast<unsigned char>(text.front());
    if (lead < 0x80) {
        return (lead >= 'a' && lead <= 'z') || (lead >= 'A' && lead <= 'Z') ? 1 : 0;
    }
    const bool in_alphabet = (lead >= 0xc3 && lead <= 0xc8) || (lead >= 0xce && lead <= 0xd3) || text.starts_with("µ");
    return in_alphabet && text.size() > 1 && starting(text, symbols) == nullptr ? 2 : 0;
}

std::size_t name_length(std::string_view text) {
    std::size_t length = 0;
    while (length < text.size()) {
        const bool is_tail = length > 0 && (is_digit(text[length]) || text[length] == '_');
        const std::size_t step = is_tail ? 1 : letter_length(text.substr(length));
        if (step == 0) {
            break;
        }
        length += step;
    }
    return length;
}

Token read_number(const Passage& passage, std::size_t offset) {
    Token token{.kind = Token::Kind::Number, .offset = offset};
    const char* first = passage.text.data() + offset;
    const auto [last, error] = std::from_chars(first, passage.text.data() + passage.text.size(), token.value);
    if (error != std::errc()) {
        passage.fail(offset, "This number is too large or too small to hold.");
    }
    token.text.assign(first, last);
    attach_unit(passage, token);
    return token;
}

Token read_name(const Passage& passage, std::size_t offset, std::size_t length) {
    const std::string_view rest = std::string_view(passage.text).substr(offset + length);
    if (length > longest_name) {
        passage.fail(offset, fmt::format("A name is limited to {} characters.", longest_name));
    }
    if (rest.starts_with('.')) {
        if (const std::size_t member = name_length(rest.substr(1)); member > 0) {
            passage.fail(offset, fmt::format("Names have no prefix here: write '{}' alone.", rest.substr(1, member)));
        }
    }
    return {.kind = Token::Kind::Name, .text = passage.text.substr(offset, length), .offset = offset};
}

[[noreturn]] void refuse_character(const Passage& passage, std::size_t offset) {
    const std::string_view rest = std::string_view(passage.text).substr(offset);
    const std::string_view character(rest.begin(), std::find_if_not(rest.begin() + 1, rest.end(), continues_character));
    const Spelling* hint = starting(rest, hints);
    passage.fail(offset, fmt::format("The character \"{}\" has no meaning in a formula.{}", character,
                                     hint != nullptr ? hint->plain : ""));
}

} // namespace

void Passage::fail(std::size_t offset, const std::string& reason) const {
    throw InputError(reason, locate ? locate(offset) : Location{});
}

std::vector<Token> tokenise(const Passage& passage) {
    std::vector<Token> tokens;
    for (std::size_t offset = 0; offset < passage.text.size();) {
        const std::string_view rest = std::string_view(passage.text).substr(offset);
        if (const Spelling* symbol = starting(rest, symbols)) {
            if (!symbol->plain.empty()) {
                tokens.push_back({.kind = Token::Kind::Symbol, .text = std::string(symbol->plain), .offset = offset});
            }
            offset += symbol->written.size();
            continue;
        }
        if (is_digit(rest[0]) || (rest.size() > 1 && rest[0] == '.' && is_digit(rest[1]))) {
            tokens.push_back(read_number(passage, offset));
        } else if (const std::size_t length = name_length(rest); length > 0) {
            tokens.push_back(read_name(passage, offset, length));
        } else {
            refuse_character(passage, offset);
        }
        offset += tokens.back().text.size();
    }
    tokens.push_back({.offset = passage.text.size()});
    return tokens;
}

bool is_name(std::string_view text) {
    return !text.empty() && text.size() <= longest_name && name_length(text) == text.size();
}

std::string plain_spelling(std::string_view name) {
    std::string plain;
    while (!name.empty()) {
        const Spelling* letter = (name.front() & 0x80) != 0 ? starting(name, greek) : nullptr;
        plain += letter != nullptr ? letter->plain : name.substr(0, 1);
        name.remove_prefix(letter != nullptr ? letter->written.size() : 1);
    }
    return plain;
}

int character_count(std::string_view text) {
    return static_cast<int>(std::ssize(text) - std::ranges::count_if(text, continues_character));
}

} // namespace pinnate
