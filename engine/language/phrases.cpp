#include "archive/text.hpp"
#include "expression/syntax.hpp"

#include <pinnate/formula.hpp>

#include <optional>

namespace pinnate {
namespace {

std::optional<std::string> accept_phrase_lead(Parser& parser) {
    for (const char* word : {"=", ",", "at", "on", "where", "elsewhere"}) {
        if (parser.accept(word)) {
            return word;
        }
    }
    return {};
}

} // namespace

std::vector<Phrase> parse_phrases(const Passage& passage) {
    Parser parser(passage);
    const bool periodic =
        trimmed(passage.text).starts_with("periodic in") && parser.accept("periodic") && parser.accept("in");
    std::vector<Phrase> phrases;
    for (std::optional<std::string> lead = periodic ? "periodic in" : ""; lead; lead = accept_phrase_lead(parser)) {
        phrases.push_back({*lead, lead == "elsewhere" ? Syntax() : parser.formula()});
    }
    parser.expect_end();
    return phrases;
}

} // namespace pinnate
