#include "geometry/import/dxf_records.hpp"

#include <pinnate/files.hpp>

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cctype>
#include <charconv>
#include <cmath>

// A DXF file is pairs of lines: a group code, then a value (Autodesk, DXF Reference).
namespace pinnate {
namespace {

constexpr double largest_dxf_number = 1e15;
constexpr double largest_dxf_whole_number = 1e9;
constexpr int dxf_comment = 999;

// In metres, by the value of $INSUNITS from 1.
constexpr std::array dxf_units{0.0254,  0.3048,  1609.344, 1e-3,  1e-2, 1.0,  1e3,
                               2.54e-8, 2.54e-5, 0.9144,   1e-10, 1e-9, 1e-6, 0.1};

class DxfLines {
public:
    explicit DxfLines(std::string_view text) : m_rest(text) {}

    // Nothing at the end of the text.
    std::optional<DxfRecord> next_record() {
        while (!m_next || m_next->code != 0) {
            if (!advance()) {
                return {};
            }
        }
        DxfRecord record{m_next->text, m_next->line};
        m_next.reset();
        while (record.type != "EOF" && advance() && m_next->code != 0) {
            if (m_next->code != dxf_comment) {
                record.groups.push_back(*m_next);
            }
        }
        return record;
    }

    [[nodiscard]] int line() const { return m_line; }

private:
    std::string_view next_line() {
        const std::size_t end = std::min(m_rest.find_first_of("\r\n"), m_rest.size());
        const std::string_view line = m_rest.substr(0, end);
        m_rest.remove_prefix(end);
        m_rest.remove_prefix(m_rest.starts_with("\r\n") ? 2 : std::min<std::size_t>(1, m_rest.size()));
        ++m_line;
        return trimmed(line);
    }

    bool advance() {
        m_next.reset();
        std::string_view code;
        while (code.empty() && !m_rest.empty()) {
            code = next_line();
        }
        if (code.empty()) {
            return false;
        }
        DxfGroup group;
        const auto [last, error] = std::from_chars(code.data(), code.data() + code.size(), group.code);
        if (error != std::errc() || last != code.data() + code.size()) {
            throw InputError("Expected a group code, which is a whole number. This is no DXF file, or it is damaged.",
                             {"", m_line});
        }
        group.text = next_line();
        group.line = m_line;
        m_next = group;
        return true;
    }

    std::string_view m_rest;
    int m_line = 0;
    std::optional<DxfGroup> m_next;
};

std::optional<double> unit_in(const DxfRecord& header) {
    const auto name = std::ranges::find(header.groups, "$INSUNITS", &DxfGroup::text);
    const double code = header.groups.end() - name > 1 ? (name + 1)->number() : 0;
    return code >= 1 && code <= dxf_units.size() ? std::optional(dxf_units.at(static_cast<std::size_t>(code) - 1))
                                                 : std::nullopt;
}

void add_entity(DxfRecord record, std::vector<DxfRecord>& entities) {
    if (record.type == "VERTEX" && !entities.empty()) {
        entities.back().vertices.push_back(std::move(record));
    } else if (record.type != "SEQEND" && record.type != "ENDBLK") {
        entities.push_back(std::move(record));
    }
}

} // namespace

double DxfGroup::number() const {
    const std::string_view digits = text.substr(text.starts_with('+') ? 1 : 0);
    double value = 0;
    const auto [last, error] = std::from_chars(digits.data(), digits.data() + digits.size(), value);
    if (error != std::errc() || last != digits.data() + digits.size() || !(std::abs(value) < largest_dxf_number)) {
        throw InputError("Expected a number below 1e15, with a point as its decimal mark.", {"", line});
    }
    return value;
}

std::string_view DxfRecord::text(int code, std::string_view otherwise) const {
    const auto found = std::ranges::find(groups, code, &DxfGroup::code);
    return found != groups.end() ? found->text : otherwise;
}

double DxfRecord::number(int code, double otherwise) const {
    const auto found = std::ranges::find(groups, code, &DxfGroup::code);
    return found != groups.end() ? found->number() : otherwise;
}

int DxfRecord::whole_number(int code, int otherwise) const {
    return static_cast<int>(std::clamp(number(code, otherwise), -largest_dxf_whole_number, largest_dxf_whole_number));
}

std::vector<double> DxfRecord::numbers(int code) const {
    std::vector<double> values;
    for (const DxfGroup& group : groups) {
        if (group.code == code) {
            values.push_back(group.number());
        }
    }
    return values;
}

DxfFile parse_dxf(std::string_view text) {
    DxfFile file;
    DxfLines lines(text);
    std::optional<std::string_view> section;
    DxfFile::Block* block = nullptr;
    bool has_entities = false;
    while (std::optional<DxfRecord> record = lines.next_record()) {
        if (record->type == "EOF") {
            break;
        }
        if (record->type == "SECTION") {
            section = record->text(2);
            file.unit = section == "HEADER" ? unit_in(*record) : file.unit;
        } else if (record->type == "ENDSEC") {
            has_entities = has_entities || section == "ENTITIES";
            section.reset();
        } else if (section == "TABLES" && record->type == "LAYER") {
            file.layers[dxf_key(record->text(2))] = *record;
        } else if (section == "BLOCKS" && record->type == "BLOCK") {
            block = &(file.blocks[dxf_key(record->text(2))] = {*record});
        } else if (section == "BLOCKS" && block != nullptr) {
            add_entity(std::move(*record), block->entities);
        } else if (section == "ENTITIES") {
            add_entity(std::move(*record), file.entities);
        }
    }
    if (!has_entities) {
        throw InputError("The file ends before its section ENTITIES does. It is no DXF drawing, or was cut short.",
                         {"", lines.line()});
    }
    return file;
}

std::string dxf_key(std::string_view name) {
    std::string key(name);
    std::ranges::transform(key, key.begin(), [](unsigned char letter) { return std::tolower(letter); });
    return key;
}

} // namespace pinnate
