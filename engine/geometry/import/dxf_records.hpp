#pragma once

#include <pinnate/error.hpp>

#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace pinnate {

// A value, and the code that says what it is.
struct DxfGroup {
    int code = 0;
    int line = 0; // of the value
    std::string_view text;

    // Throws InputError, with a line but no file.
    [[nodiscard]] double number() const;
};

// The groups from one of code 0, which holds its type, to the next.
struct DxfRecord {
    std::string_view type;
    int line = 0;
    std::vector<DxfGroup> groups;
    std::vector<DxfRecord> vertices; // of a POLYLINE

    [[nodiscard]] std::string_view text(int code, std::string_view otherwise = {}) const;
    [[nodiscard]] double number(int code, double otherwise = 0) const;
    [[nodiscard]] int whole_number(int code, int otherwise = 0) const;
    [[nodiscard]] std::vector<double> numbers(int code) const;
    [[noreturn]] void fail(const std::string& reason) const { throw InputError(reason, {"", line}); }
};

// What a part needs of a DXF file. Names, in which case does not count, are keys in lower case.
struct DxfFile {
    struct Block {
        DxfRecord head;
        std::vector<DxfRecord> entities;
    };

    std::optional<double> unit; // in metres
    std::map<std::string, DxfRecord> layers;
    std::map<std::string, Block> blocks;
    std::vector<DxfRecord> entities;
};

// The result refers to `text`. Throws InputError, with a line but no file.
DxfFile parse_dxf(std::string_view text);

std::string dxf_key(std::string_view name);

} // namespace pinnate
