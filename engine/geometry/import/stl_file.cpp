#include "geometry/import/stl_file.hpp"

#include "geometry/import/plain_text.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <bit>
#include <charconv>
#include <cmath>
#include <cstring>

namespace pinnate {
namespace {

// A binary file has a header of 80 bytes and a count. Each triangle has a normal, three corners and two spare bytes.
constexpr std::size_t stl_count_offset = 80;
constexpr std::size_t stl_header_bytes = 84;
constexpr std::size_t stl_triangle_bytes = 50;
constexpr std::size_t stl_normal_bytes = 12;
constexpr double largest_stl_number = 1e30; // so that products of several stay finite
constexpr std::size_t most_quoted_letters = 30;

static_assert(std::endian::native == std::endian::little);

template <typename Number>
Number stl_number_at(std::string_view bytes, std::size_t offset) {
    Number number{};
    std::memcpy(&number, bytes.data() + offset, sizeof number);
    return number;
}

void limit_stl_triangles(std::size_t count, const PartFile& file) {
    if (count > most_stl_triangles) {
        throw InputError(
            fmt::format("An STL file is limited to {} triangles. Export the part more coarsely, or as STEP.",
                        most_stl_triangles),
            {file.name});
    }
}

std::vector<Triangle> parse_binary_stl(const PartFile& file) {
    if (file.bytes.size() < stl_header_bytes) {
        throw InputError("This is no STL file: it does not start with 'solid', and is too short for a binary one.",
                         {file.name});
    }
    const std::size_t room = (file.bytes.size() - stl_header_bytes) / stl_triangle_bytes;
    const std::size_t stated = stl_number_at<std::uint32_t>(file.bytes, stl_count_offset);
    if (stated > room) {
        throw InputError(fmt::format("The file is cut short, or is no STL file: its header counts {} triangles, and it "
                                     "has room for {}.",
                                     stated, room),
                         {file.name});
    }
    // Some programs leave the count at 0.
    const std::size_t count = stated == 0 ? room : stated;
    limit_stl_triangles(count, file);
    std::vector<Triangle> triangles(count);
    for (std::size_t index = 0; index < count; ++index) {
        for (std::size_t entry = 0; entry < 9; ++entry) {
            const double value = stl_number_at<float>(file.bytes, stl_header_bytes + index * stl_triangle_bytes +
                                                                      stl_normal_bytes + entry * sizeof(float));
            if (!(std::abs(value) <= largest_stl_number)) {
                throw InputError(fmt::format("Triangle {} has a corner at {:g}.", index + 1, value), {file.name});
            }
            triangles[index][entry / 3][entry % 3] = value;
        }
    }
    return triangles;
}

class StlText {
public:
    StlText(std::string text, const PartFile& file) : m_text(std::move(text)), m_file(file) { advance(); }

    // A binary file's header may start with "solid" too, but some of its numbers have bytes that no text has.
    [[nodiscard]] bool is_text() const { return m_word == "solid" && m_text.find('\0') == std::string::npos; }

    std::vector<Triangle> triangles() {
        std::vector<Triangle> found;
        while (!m_word.empty()) {
            if (m_word == "solid" || m_word == "endsolid") {
                skip_name();
            } else {
                found.push_back(facet());
                limit_stl_triangles(found.size(), m_file);
            }
        }
        return found;
    }

private:
    void advance() {
        const auto is_blank = [](unsigned char letter) { return letter <= ' '; };
        for (; m_at < m_text.size() && is_blank(m_text[m_at]); ++m_at) {
            m_line += m_text[m_at] == '\n' || (m_text[m_at] == '\r' && m_text[m_at + 1] != '\n') ? 1 : 0;
        }
        m_word.clear();
        for (; m_at < m_text.size() && !is_blank(m_text[m_at]); ++m_at) {
            m_word += static_cast<char>(std::tolower(static_cast<unsigned char>(m_text[m_at])));
        }
    }

    void skip_name() {
        for (const int line = m_line; !m_word.empty() && m_line == line;) {
            advance();
        }
    }

    [[noreturn]] void fail(std::string_view expected) const {
        std::string shown = m_word.substr(0, most_quoted_letters);
        std::ranges::replace_if(shown, [](unsigned char letter) { return letter > '~'; }, '?');
        throw InputError(m_word.empty() ? fmt::format("The file ends where {} should follow.", expected)
                                        : fmt::format("Expected {}, but found '{}'.", expected, shown),
                         {m_file.name, m_line});
    }

    void expect(std::string_view word) {
        if (m_word != word) {
            fail(fmt::format("'{}'", word));
        }
        advance();
    }

    // Some programs write the decimal mark of their language.
    double number() {
        std::string digits = m_word.substr(m_word.starts_with('+') ? 1 : 0);
        std::ranges::replace(digits, ',', '.');
        double value = 0;
        const auto [end, error] = std::from_chars(digits.data(), digits.data() + digits.size(), value);
        if (error != std::errc() || end != digits.data() + digits.size() || !(std::abs(value) <= largest_stl_number)) {
            fail("a number");
        }
        advance();
        return value;
    }

    Triangle facet() {
        expect("facet");
        for (int skipped = 0; skipped < 4 && m_word != "outer"; ++skipped) {
            advance();
        }
        expect("outer");
        expect("loop");
        Triangle triangle{};
        for (Vector3& corner : triangle) {
            expect("vertex");
            std::ranges::generate(corner, [this] { return number(); });
        }
        expect("endloop");
        expect("endfacet");
        return triangle;
    }

    std::string m_text;
    const PartFile& m_file;
    std::size_t m_at = 0;
    int m_line = 1;
    std::string m_word; // in lower case; empty at the end
};

} // namespace

std::vector<Triangle> parse_stl(const PartFile& file) {
    StlText text(plain_text_of(file.bytes), file);
    return text.is_text() ? text.triangles() : parse_binary_stl(file);
}

} // namespace pinnate
