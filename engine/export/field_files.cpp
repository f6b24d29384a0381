#include "export/field_files.hpp"

#include "archive/csv.hpp"

#include <pinnate/data.hpp>
#include <pinnate/units.hpp>

#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <cstdint>

namespace pinnate {
namespace {

std::string to_attribute(std::string_view text) {
    std::string safe;
    for (const char c : text) {
        if (std::string_view("&<>\"").find(c) != std::string_view::npos) {
            safe += fmt::format("&#{};", static_cast<int>(c));
        } else {
            safe += static_cast<unsigned char>(c) < ' ' ? ' ' : c; // XML has no control characters
        }
    }
    return safe;
}

// RFC 4648, section 4.
void append_base64(std::string& text, std::string_view bytes) {
    constexpr std::string_view digits = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
    for (std::size_t first = 0; first < bytes.size(); first += 3) {
        const std::string_view group = bytes.substr(first, 3);
        std::uint32_t bits = 0;
        for (std::size_t i = 0; i < group.size(); ++i) {
            bits |= static_cast<std::uint32_t>(static_cast<unsigned char>(group[i])) << (16 - 8 * i);
        }
        for (std::size_t i = 0; i < 4; ++i) {
            text += i <= group.size() ? digits[(bits >> (18 - 6 * i)) % digits.size()] : '=';
        }
    }
}

// The count of bytes, and then the numbers as they lie in memory. As text, VTK would read -inf as +inf.
template <typename Number>
void append_array(std::string& text, std::string_view attributes, const std::vector<Number>& values,
                  const std::string& unit = {}) {
    static_assert(std::endian::native == std::endian::little && sizeof(Number) == 8);
    const std::uint64_t size = values.size() * sizeof(Number);
    std::string bytes(reinterpret_cast<const char*>(&size), sizeof size);
    bytes.append(reinterpret_cast<const char*>(values.data()), size);
    text += fmt::format("<DataArray type=\"{}\" {} format=\"binary\">\n",
                        std::is_integral_v<Number> ? "Int64" : "Float64", attributes);
    append_base64(text, bytes);
    if (!unit.empty()) {
        text += fmt::format("\n<InformationKey name=\"UNITS_LABEL\" location=\"vtkDataArray\">{}</InformationKey>",
                            to_attribute(unit));
    }
    text += "\n</DataArray>\n";
}

std::vector<double> interleaved(const FieldTable& table, const ColumnGroup& group) {
    const std::size_t width = group.columns.size();
    std::vector<double> values(width * table.columns.front().size());
    for (std::size_t k = 0; k < width; ++k) {
        const std::size_t column = std::ranges::find(table.names, group.columns[k]) - table.names.begin();
        for (std::size_t point = 0; column < table.names.size() && point < table.columns[column].size(); ++point) {
            values[width * point + k] = table.columns[column][point];
        }
    }
    return values;
}

std::string opening(std::string_view type) {
    return fmt::format(
        "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n"
        "<VTKFile type=\"{0}\" version=\"1.0\" byte_order=\"LittleEndian\" header_type=\"UInt64\">\n<{0}>\n",
        type);
}

} // namespace

std::string to_csv(const FieldTable& table) {
    return to_csv(table.names, table.columns, "nan");
}

std::string to_vtu(const FieldTable& table, std::span<const std::size_t> axes, std::span<const Cells> cells,
                   std::span<const ColumnGroup> groups) {
    const std::size_t count = table.columns.front().size();
    std::vector<double> positions(3 * count);
    for (std::size_t k = 0; k < axes.size(); ++k) {
        for (std::size_t point = 0; point < count; ++point) {
            positions[3 * point + k] = table.columns[axes[k]][point];
        }
    }
    std::vector<std::size_t> connectivity;
    std::vector<std::size_t> ends;
    std::vector<std::size_t> kinds;
    for (const Cells& each : cells) {
        for (std::size_t end = each.corners; end <= each.points.size(); end += each.corners) {
            ends.push_back(connectivity.size() + end);
            kinds.push_back(static_cast<std::size_t>(each.kind));
        }
        connectivity.insert(connectivity.end(), each.points.begin(), each.points.end());
    }
    std::string text = opening("UnstructuredGrid");
    text += fmt::format("<Piece NumberOfPoints=\"{}\" NumberOfCells=\"{}\">\n<Points>\n", count, ends.size());
    append_array(text, "NumberOfComponents=\"3\"", positions);
    text += "</Points>\n<Cells>\n";
    append_array(text, "Name=\"connectivity\"", connectivity);
    append_array(text, "Name=\"offsets\"", ends);
    append_array(text, "Name=\"types\"", kinds);
    text += "</Cells>\n<PointData>\n";
    for (std::size_t column = 0; column < table.columns.size(); ++column) {
        append_array(text, fmt::format("Name=\"{}\"", to_attribute(table.names[column])), table.columns[column],
                     unit_in(table.units, table.names[column]));
    }
    for (const ColumnGroup& group : groups) {
        append_array(
            text, fmt::format(R"(Name="{}" NumberOfComponents="{}")", to_attribute(group.name), group.columns.size()),
            interleaved(table, group), unit_in(table.units, std::ranges::max(group.columns)));
    }
    text += "</PointData>\n</Piece>\n</UnstructuredGrid>\n</VTKFile>\n";
    return text;
}

std::string to_pvd(std::span<const double> times, std::span<const std::string> files) {
    std::string text = opening("Collection");
    for (std::size_t i = 0; i < times.size(); ++i) {
        text += fmt::format("<DataSet timestep=\"{}\" file=\"{}\"/>\n", times[i], to_attribute(files[i]));
    }
    return text + "</Collection>\n</VTKFile>\n";
}

} // namespace pinnate
