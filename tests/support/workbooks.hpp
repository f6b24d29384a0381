#pragma once

#include "archive/zip.hpp"

#include <fmt/core.h>

namespace pinnate::testing {

// An .xlsx file, from the XML inside each of its parts.
struct Workbook {
    struct Sheet {
        std::string attributes; // such as name="Log"
        std::string rows;
    };

    std::vector<Sheet> sheets;
    std::string strings;
    std::string styles;
    std::string properties;

    [[nodiscard]] std::string bytes() const {
        const auto link = [](const std::string& id, const char* type, const std::string& target) {
            return fmt::format(R"(<Relationship Id="{}" Type="http://schemas.openxmlformats.org/{}" Target="{}"/>)", id,
                               type, target);
        };
        ArchiveWriter archive({"test"});
        std::string links = link("a", "sharedStrings", "strings.xml") + link("b", "styles", "/xl/styles.xml");
        std::string list;
        for (std::size_t index = 0; index < sheets.size(); ++index) {
            const std::string part = fmt::format("sheets/{}.xml", index);
            links += link(std::to_string(index), "worksheet", part);
            list += fmt::format(R"(<sheet {} r:id="{}"/>)", sheets[index].attributes, index);
            archive.add("xl/" + part, "<worksheet><sheetData>" + sheets[index].rows + "</sheetData></worksheet>");
        }
        archive.add("_rels/.rels", "<Relationships>" + link("a", "officeDocument", "xl/book.xml") + "</Relationships>");
        archive.add("xl/_rels/book.xml.rels", "<Relationships>" + links + "</Relationships>");
        archive.add("xl/book.xml", "<x:workbook>" + properties + "<x:sheets>" + list + "</x:sheets></x:workbook>");
        archive.add("xl/strings.xml", "<sst>" + strings + "</sst>");
        archive.add("xl/styles.xml", "<styleSheet>" + styles + "</styleSheet>");
        return archive.bytes();
    }
};

} // namespace pinnate::testing
