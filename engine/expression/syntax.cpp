#include "expression/syntax.hpp"

#include "expression/units.hpp"

#include <pinnate/formula.hpp>

#include <fmt/core.h>

#include <algorithm>
#include <array>

namespace pinnate {
namespace {

constexpr int deepest_nesting = 200;

// Loosest first.
enum Level : std::size_t { OrLevel, AndLevel, ComparisonLevel, SumLevel, ProductLevel, SignedLevel };

bool joins(std::size_t level, std::string_view text) {
    constexpr std::array<std::array<std::string_view, 6>, SignedLevel> operators{
        {{"or"}, {"and"}, {"<", "<=", ">", ">=", "==", "!="}, {"+", "-"}, {"*", "/"}}};
    return !text.empty() && std::ranges::count(operators.at(level), text) > 0;
}

bool starts_operand(const Token& token) {
    constexpr std::array<std::string_view, 6> connectives{"and", "or", "at", "on", "where", "elsewhere"};
    return token.kind == Token::Kind::Number || token.text == "(" ||
           (token.kind == Token::Kind::Name && std::ranges::count(connectives, token.text) == 0);
}

} // namespace

Parser::Parser(const Passage& passage) : m_passage(passage), m_tokens(tokenise(passage)) {}

Syntax Parser::formula() {
    return chain(OrLevel);
}

Syntax Parser::arithmetic() {
    return chain(SumLevel);
}

Syntax Parser::name(std::string_view expected) {
    if (m_tokens[m_next].kind != Token::Kind::Name) {
        fail(expected);
    }
    Syntax result = start(Syntax::Kind::Name);
    ++m_next;
    if (accept("[")) {
        result.kind = Syntax::Kind::Member;
        do {
            result.operands.push_back(nested(OrLevel));
        } while (accept(","));
        expect("]");
    }
    return result;
}

bool Parser::next_is(std::string_view text) const {
    return m_tokens[m_next].text == text;
}

bool Parser::accept(std::string_view text) {
    const bool found = next_is(text);
    m_next += found ? 1 : 0;
    return found;
}

void Parser::expect(std::string_view text) {
    if (!accept(text)) {
        fail(fmt::format("'{}'", text), next_is("=") ? " Compare with '=='." : "");
    }
}

void Parser::expect_end() const {
    if (m_tokens[m_next].kind != Token::Kind::End) {
        fail("the end of the formula", next_is(")")   ? " It closes no bracket."
                                       : next_is(",") ? " Decimals take a point, as in 0.5."
                                       : next_is("[") ? " A unit follows a plain number, as in (1/3)*1[mm]."
                                                      : "");
    }
}

void Parser::fail(std::string_view expected, std::string_view hint) const {
    const Token& token = m_tokens[m_next];
    const std::string found = token.kind == Token::Kind::End ? "the text ends here" : "found '" + token.text + "'";
    m_passage.fail(token.offset, fmt::format("Expected {}, but {}.{}", expected, found, hint));
}

Syntax Parser::chain(std::size_t level) {
    if (level == ComparisonLevel && next_is("not")) {
        return prefixed("not", level);
    }
    if (level == SignedLevel) {
        while (accept("+")) {
        }
        if (next_is("-") && has_offset(m_tokens[m_next + 1])) {
            m_tokens[m_next + 1] = below_zero(m_passage, m_tokens[m_next], m_tokens[m_next + 1]);
            if (m_tokens[++m_next + 1].text == "^") {
                m_passage.fail(m_tokens[m_next].offset,
                               "Is this temperature below zero, or its power negated? Put it in brackets.");
            }
        }
        return next_is("-") ? prefixed("-", level) : power();
    }
    Syntax first = chain(level + 1);
    if (!joins(level, m_tokens[m_next].text)) {
        return first;
    }
    Syntax result{.kind = Syntax::Kind::Chain, .passage = &m_passage, .offset = first.offset};
    result.operands.push_back(std::move(first));
    while (joins(level, m_tokens[m_next].text)) {
        const std::string& joiner = m_tokens[m_next++].text;
        result.operands.emplace_back(chain(level + 1)).joiner = joiner;
    }
    return result;
}

Syntax Parser::prefixed(std::string_view prefix, std::size_t level) {
    Syntax result = start(Syntax::Kind::Prefix);
    expect(prefix);
    result.operands.push_back(nested(level));
    return result;
}

Syntax Parser::power() {
    Syntax base = primary();
    if (starts_operand(m_tokens[m_next])) {
        fail("an operator",
             fmt::format(" A product needs its '*', as in {}*{}.", m_tokens[m_next - 1].text, m_tokens[m_next].text));
    }
    if (!accept("^")) {
        return base;
    }
    Syntax result{.kind = Syntax::Kind::Chain, .passage = &m_passage, .offset = base.offset};
    result.operands.push_back(std::move(base));
    result.operands.emplace_back(nested(SignedLevel)).joiner = '^';
    return result;
}

Syntax Parser::primary() {
    Syntax result = start(Syntax::Kind::Number);
    if (m_tokens[m_next].kind == Token::Kind::Number) {
        ++m_next;
    } else if (accept("(")) {
        result = nested(OrLevel);
        expect(")");
    } else if (accept("[")) {
        result.kind = Syntax::Kind::Vector;
        result.operands = list("]");
    } else {
        result = name("a number, a name or '('");
        if (result.kind == Syntax::Kind::Name && accept("(")) {
            result.kind = Syntax::Kind::Call;
            result.operands = list(")");
        }
    }
    return result;
}

std::vector<Syntax> Parser::list(std::string_view closer) {
    std::vector<Syntax> items;
    if (!next_is(closer)) {
        do {
            items.push_back(nested(OrLevel));
        } while (accept(","));
    }
    expect(closer);
    return items;
}

Syntax Parser::nested(std::size_t level) {
    if (++m_nesting > deepest_nesting) {
        m_passage.fail(m_tokens[m_next].offset, fmt::format("A formula may nest only {} deep.", deepest_nesting));
    }
    Syntax result = chain(level);
    --m_nesting;
    return result;
}

Syntax Parser::start(Syntax::Kind kind) const {
    const Token& token = m_tokens[m_next];
    return {.kind = kind, .name = token.text, .value = token.value, .passage = &m_passage, .offset = token.offset};
}

Syntax parse_syntax(const Passage& passage) {
    Parser parser(passage);
    Syntax syntax = parser.formula();
    parser.expect_end();
    return syntax;
}

} // namespace pinnate
