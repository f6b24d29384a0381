#pragma once

#include <filesystem>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

struct zip;

namespace pinnate {

// What an archive says that it is, in its entry "format.json".
struct Format {
    std::string_view name; // such as "project"
    int version = 1;       // the one written, and the newest that is read
    int oldest = 1;        // that is read
};

class ArchiveWriter {
public:
    explicit ArchiveWriter(const Format& format);

    void add(const std::string& name, std::string bytes);
    // Adds the bytes unless an earlier shared entry holds the same, and returns the name of the entry that does.
    std::string share(const std::string& folder, const std::string& ending, const std::string& bytes);

    // Atomically. Throws InputError rather than write what is too large to be read again.
    void save(const std::filesystem::path& path) const;
    // What save() would write.
    [[nodiscard]] std::string bytes() const;

private:
    struct Entry {
        std::string name;
        std::string bytes;
    };

    std::vector<Entry> m_entries;
    std::vector<std::size_t> m_shared; // indexes m_entries
    std::size_t m_size = 0;            // as a reader counts it: a shared entry once for each use
};

class ArchiveReader {
public:
    // Opens the archive and calls `use` on it. Throws InputError, naming the file and the reason, if it is of another
    // format or of a version that is not read, or if `use` finds it damaged. Entries are read into memory and never
    // unpacked to disk.
    static void open(const std::filesystem::path& path, const Format& format,
                     const std::function<void(ArchiveReader&)>& use);
    // For what ArchiveWriter::bytes() has given in this same build.
    static void unpack(std::string_view bytes, const std::function<void(ArchiveReader&)>& use);
    // For a zip file of any kind. False if the bytes are none.
    static bool try_unpack(std::string_view bytes, const std::function<void(ArchiveReader&)>& use);

    // As the archive states it. Nothing if there is no such entry.
    [[nodiscard]] std::optional<std::size_t> size_of(const std::string& name) const;
    // An entry's bytes, which have matched their checksum.
    [[nodiscard]] std::string read(const std::string& name);

private:
    explicit ArchiveReader(zip* archive) : m_archive(archive) {}

    zip* m_archive;
    std::size_t m_size = 0; // read so far
};

} // namespace pinnate
