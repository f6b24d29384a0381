#include "geometry/import/element_mesh.hpp"

#include <pinnate/files.hpp>

#include <fmt/core.h>

#include <algorithm>
#include <charconv>
#include <cmath>
#include <cstring>
#include <map>
#include <unordered_map>

// The MSH file format, as chapters 10.1 and 10.3.1 of the Gmsh reference manual give versions 4.1 and 2.2. A binary
// file has the same numbers in the same order as a text, but for the heads of the elements in version 2.2.
namespace pinnate {
namespace {

using ElementKind = ElementMesh::Kind;

constexpr double largest_node_coordinate = 1e15;
constexpr std::size_t most_mesh_groups = 1000;
constexpr std::size_t most_group_members = 20'000'000;

struct MshElementType {
    int number;
    ElementKind kind;
    int dimension;
    int order;
    int nodes;
};

constexpr auto msh_element_types = std::to_array<MshElementType>({
    {15, ElementKind::Line, 0, 1, 1}, // a point
    {1, ElementKind::Line, 1, 1, 2},          {8, ElementKind::Line, 1, 2, 3},
    {2, ElementKind::Triangle, 2, 1, 3},      {9, ElementKind::Triangle, 2, 2, 6},
    {3, ElementKind::Quadrangle, 2, 1, 4},    {16, ElementKind::Quadrangle, 2, 2, 8},
    {10, ElementKind::Quadrangle, 2, 2, 9},   {4, ElementKind::Tetrahedron, 3, 1, 4},
    {11, ElementKind::Tetrahedron, 3, 2, 10}, {5, ElementKind::Hexahedron, 3, 1, 8},
    {17, ElementKind::Hexahedron, 3, 2, 20},  {12, ElementKind::Hexahedron, 3, 2, 27},
    {6, ElementKind::Prism, 3, 1, 6},         {18, ElementKind::Prism, 3, 2, 15},
    {13, ElementKind::Prism, 3, 2, 18},       {7, ElementKind::Pyramid, 3, 1, 5},
    {19, ElementKind::Pyramid, 3, 2, 13},     {14, ElementKind::Pyramid, 3, 2, 14},
});

// Reads numbers as text or, within the sections of a binary file, as bytes.
class MshCursor {
public:
    MshCursor(std::string_view bytes, std::string name) : m_bytes(bytes), m_name(std::move(name)) {}

    bool is_binary = false;

    [[noreturn]] void fail(const std::string& reason) const {
        if (is_binary) {
            throw InputError(fmt::format("{} That is at byte {}.", reason, m_at), {m_name});
        }
        throw InputError(reason, {m_name, 1 + static_cast<int>(std::ranges::count(m_bytes.substr(0, m_at), '\n'))});
    }

    // Empty at the end.
    std::string_view word() {
        while (m_at < m_bytes.size() && is_space(m_bytes[m_at])) {
            ++m_at;
        }
        const std::size_t start = m_at;
        while (m_at < m_bytes.size() && !is_space(m_bytes[m_at])) {
            ++m_at;
        }
        return m_bytes.substr(start, m_at - start);
    }

    std::string_view rest_of_line() {
        const std::size_t start = m_at;
        m_at = std::min(m_bytes.find_first_of("\r\n", m_at), m_bytes.size());
        m_at += m_bytes.substr(m_at).starts_with("\r\n") ? 2 : m_at < m_bytes.size() ? 1 : 0;
        return m_bytes.substr(start, m_at - start);
    }

    void skip_past(const std::string& text) {
        const std::size_t found = m_bytes.find(text, m_at);
        if (found == std::string_view::npos) {
            fail("This section has no end. The file was cut short.");
        }
        m_at = found + text.size();
    }

    template <typename Number>
    Number written() {
        const std::string_view text = word();
        Number value{};
        const auto [last, error] = std::from_chars(text.data(), text.data() + text.size(), value);
        if (error != std::errc() || last != text.data() + text.size()) {
            fail(text.empty() ? "The file was cut short."
                              : fmt::format("Expected a {}number.", std::is_integral_v<Number> ? "whole " : ""));
        }
        return value;
    }

    template <typename Number>
    Number next() {
        if (!is_binary) {
            return written<Number>();
        }
        Number value{};
        if (m_bytes.size() - m_at < sizeof value) {
            fail("The file was cut short.");
        }
        std::memcpy(&value, m_bytes.data() + m_at, sizeof value);
        m_at += sizeof value;
        return value;
    }

private:
    static bool is_space(char letter) { return letter == ' ' || (letter >= '\t' && letter <= '\r'); }

    std::string_view m_bytes;
    std::string m_name;
    std::size_t m_at = 0;
};

// No count in the file is trusted with memory: each item that is stored has first been read.
class MshReader {
public:
    MshReader(std::string_view bytes, const PartFile& file) : m_in(bytes, file.name) {}

    ElementMesh run() && {
        read_format();
        for (std::string section(m_in.word()); !section.empty(); section = m_in.word()) {
            if (section.front() != '$') {
                m_in.fail("Expected a section, such as $Nodes.");
            }
            m_in.rest_of_line();
            const std::string end = "$End" + section.substr(1);
            if (!read_section(section)) {
                m_in.skip_past(end);
            } else if (m_in.word() != end) {
                m_in.fail(fmt::format("Expected {}, since the section has all the items that it announced.", end));
            }
        }
        name_groups();
        return std::move(m_mesh);
    }

private:
    using Tag = std::pair<int, int>; // a dimension and a number

    void read_format() {
        std::string_view first = m_in.word();
        if (first == "$Comments") {
            m_in.skip_past("$EndComments");
            first = m_in.word();
        }
        if (first != "$MeshFormat") {
            m_in.fail("Expected $MeshFormat, with which a Gmsh mesh starts. Other programs' .msh files are not read.");
        }
        const auto version = m_in.written<double>();
        m_is_old = version >= 2 && version < 3;
        if (!m_is_old && version != 4.1) {
            m_in.fail(fmt::format("The mesh has the format {}. Save it from Gmsh in the format 4.1 or 2.2.", version));
        }
        const bool is_binary = m_in.written<int>() != 0;
        const int width = m_in.written<int>();
        m_in.rest_of_line();
        m_in.is_binary = is_binary;
        if (is_binary && (width != sizeof(std::size_t) || m_in.next<int>() != 1)) {
            m_in.fail("This binary mesh was written by another kind of processor, or is damaged. Save it as text.");
        }
        m_in.skip_past("$EndMeshFormat");
    }

    bool read_section(const std::string& section) {
        if (section == "$PhysicalNames") {
            read_names();
        } else if (section == "$Entities" && !m_is_old) {
            read_entities();
        } else if (section == "$Nodes") {
            m_is_old ? read_old_nodes() : read_nodes();
        } else if (section == "$Elements") {
            m_is_old ? read_old_elements() : read_elements();
        } else if (section == "$PartitionedEntities" || section == "$ParametricNodes") {
            m_in.fail("The mesh is partitioned, or has parametric nodes. Save it from Gmsh without that option.");
        } else {
            return false;
        }
        return true;
    }

    void read_names() {
        for (auto count = m_in.written<std::size_t>(); count > 0; --count) {
            const int dimension = m_in.written<int>();
            const int number = m_in.written<int>();
            const std::string line = decode_text(m_in.rest_of_line());
            const std::size_t open = line.find('"');
            if (open == line.rfind('"')) {
                m_in.fail("Expected a group's name, in quotation marks, on the line before this.");
            }
            m_names[{dimension, number}] = line.substr(open + 1, line.rfind('"') - open - 1);
        }
    }

    std::vector<int> read_numbers() {
        std::vector<int> numbers;
        for (auto count = m_in.next<std::size_t>(); count > 0; --count) {
            numbers.push_back(m_in.next<int>());
        }
        return numbers;
    }

    template <typename Number>
    void skip(int count) {
        for (; count > 0; --count) {
            m_in.next<Number>();
        }
    }

    void read_entities() {
        std::array<std::size_t, 4> counts{};
        std::ranges::generate(counts, [this] { return m_in.next<std::size_t>(); });
        for (int dimension = 0; dimension < 4; ++dimension) {
            for (std::size_t i = 0; i < counts.at(dimension); ++i) {
                const int number = m_in.next<int>();
                skip<double>(dimension == 0 ? 3 : 6); // its bounds
                m_groups_of[{dimension, number}] = read_numbers();
                if (dimension > 0) {
                    read_numbers(); // what bounds it
                }
            }
        }
    }

    void read_node(std::size_t number) {
        std::array<double, 3> position{};
        for (double& value : position) {
            value = m_in.next<double>();
            if (!(std::abs(value) < largest_node_coordinate)) {
                m_in.fail("A node's coordinates must be finite, and below 1e15.");
            }
        }
        if (!m_nodes.emplace(number, m_mesh.nodes.size()).second) {
            m_in.fail(fmt::format("The node {} is listed twice.", number));
        }
        m_mesh.nodes.push_back(position);
    }

    // The number of a node or an element.
    std::size_t read_label() { return m_is_old ? m_in.next<unsigned>() : m_in.next<std::size_t>(); }

    std::size_t read_old_count() {
        const auto count = m_in.written<std::size_t>();
        m_in.rest_of_line();
        return count;
    }

    void read_old_nodes() {
        for (std::size_t count = read_old_count(); count > 0; --count) {
            read_node(read_label());
        }
    }

    void read_nodes() {
        auto blocks = m_in.next<std::size_t>();
        skip<std::size_t>(3);
        for (; blocks > 0; --blocks) {
            const int dimension = m_in.next<int>();
            skip<int>(1);
            const bool is_parametric = m_in.next<int>() != 0;
            std::vector<std::size_t> numbers;
            for (auto count = m_in.next<std::size_t>(); count > 0; --count) {
                numbers.push_back(read_label());
            }
            for (const std::size_t number : numbers) {
                read_node(number);
                skip<double>(is_parametric ? dimension : 0);
            }
        }
    }

    const MshElementType& read_type() {
        const int number = m_in.next<int>();
        const auto* type = std::ranges::find(msh_element_types, number, &MshElementType::number);
        if (type == msh_element_types.end()) {
            m_in.fail(fmt::format("Elements of the type {} are not read. Save the mesh at the order 1 or 2.", number));
        }
        return *type;
    }

    // The old format lists an element once for each of its groups.
    void read_element(const MshElementType& type, std::size_t number, int entity, std::span<const int> groups) {
        ElementMesh::Element element{type.kind, type.order, std::vector<int>(type.nodes), entity, number};
        for (int& node : element.nodes) {
            const std::size_t label = read_label();
            const auto found = m_nodes.find(label);
            if (found == m_nodes.end()) {
                m_in.fail(fmt::format("The element {} has the node {}, which $Nodes does not list.", number, label));
            }
            node = found->second;
        }
        if (type.dimension == 0) {
            return;
        }
        std::vector<ElementMesh::Element>& elements = m_mesh.elements.at(type.dimension);
        std::vector<int> key = element.nodes;
        std::ranges::sort(key);
        const auto [known, is_new] = m_elements.at(type.dimension).emplace(std::move(key), elements.size());
        if (is_new) {
            elements.push_back(std::move(element));
        }
        for (const int group : groups) {
            // A sign only turns a group's elements round.
            m_members[{type.dimension, std::abs(std::max(group, -std::numeric_limits<int>::max()))}].push_back(
                known->second);
        }
        m_member_count += groups.size();
        if (m_member_count > most_group_members || m_members.size() > most_mesh_groups) {
            m_in.fail("A mesh is limited to 1,000 groups, with 20 million members in all.");
        }
    }

    void read_old_elements() {
        for (std::size_t left = read_old_count(); left > 0;) {
            std::size_t number = m_in.is_binary ? 0 : read_label();
            const MshElementType& type = read_type();
            std::size_t count = m_in.is_binary ? read_label() : 1;
            const std::size_t tag_count = read_label();
            if (count > left) {
                m_in.fail("There are more elements than the section announced.");
            }
            for (left -= count; count > 0; --count) {
                number = m_in.is_binary ? read_label() : number;
                std::array<int, 3> tags{}; // its group, its entity, and any more
                for (std::size_t i = 0; i < tag_count; ++i) {
                    tags.at(std::min<std::size_t>(i, 2)) = m_in.next<int>();
                }
                read_element(type, number, tags[1], std::span(tags).first(tags[0] != 0 ? 1 : 0));
            }
        }
    }

    void read_elements() {
        auto blocks = m_in.next<std::size_t>();
        skip<std::size_t>(3);
        for (; blocks > 0; --blocks) {
            const int dimension = m_in.next<int>();
            const int entity = m_in.next<int>();
            const MshElementType& type = read_type();
            for (auto count = m_in.next<std::size_t>(); count > 0; --count) {
                read_element(type, read_label(), entity, m_groups_of[{dimension, entity}]);
            }
        }
    }

    void name_groups() {
        constexpr std::array kinds{"point", "curve", "surface", "volume"};
        for (auto& [tag, members] : m_members) {
            std::ranges::sort(members);
            members.erase(std::unique(members.begin(), members.end()), members.end());
            const std::string& name = m_names[tag];
            m_mesh.groups.push_back(
                {tag.first, name.empty() ? fmt::format("{}{}", kinds.at(tag.first), tag.second) : name, members});
        }
    }

    MshCursor m_in;
    bool m_is_old = false;
    ElementMesh m_mesh;
    std::map<Tag, std::string> m_names;
    std::map<Tag, std::vector<int>> m_groups_of; // by entity
    std::map<Tag, std::vector<int>> m_members;   // by group
    std::size_t m_member_count = 0;
    std::unordered_map<std::size_t, int> m_nodes;
    std::array<std::map<std::vector<int>, int>, 4> m_elements; // by their sorted nodes
};

} // namespace

ElementMesh parse_msh(const PartFile& file) {
    // One with a byte-order mark was saved by an editor, and so is text.
    const bool is_marked = !file.bytes.empty() && (file.bytes.front() & 0x80) != 0;
    const std::string text = is_marked ? decode_text(file.bytes) : "";
    return MshReader(is_marked ? text : file.bytes, file).run();
}

} // namespace pinnate
