#include "archive/zip.hpp"

#include "archive/json.hpp"

#include <pinnate/error.hpp>
#include <pinnate/files.hpp>

#include <fmt/core.h>
#include <zip.h>

#include <array>
#include <cerrno>
#include <cstdio>
#include <memory>
#include <tuple>

namespace pinnate {
namespace {

constexpr const char* format_entry = "format.json";
constexpr std::string_view format_prefix = "pinnate-";

constexpr std::size_t size_limit = 2'000'000'000;
constexpr std::size_t json_limit = 100'000'000; // parsed, it takes many times its size
constexpr const char* limits = "An archive may unpack to 2 GB, with no JSON entry over 100 MB.";

bool within_limits(const std::string& name, std::size_t size, std::size_t size_before) {
    return size <= (name.ends_with(".json") ? json_limit : size_limit) && size_before + size <= size_limit;
}

template <auto release>
struct Releaser {
    void operator()(auto* resource) const { release(resource); }
};

using Source = std::unique_ptr<zip_source_t, Releaser<zip_source_free>>;
using Zip = std::unique_ptr<zip_t, Releaser<zip_discard>>;
using ZipEntry = std::unique_ptr<zip_file_t, Releaser<zip_fclose>>;

Source memory_source(std::string_view bytes) {
    Source source(zip_source_buffer_create(bytes.data(), bytes.size(), 0, nullptr));
    if (!source) {
        throw std::bad_alloc();
    }
    return source;
}

// Null if the source holds no archive.
Zip open_zip(const Source& source, int flags) {
    Zip archive(zip_open_from_source(source.get(), flags, nullptr));
    if (archive) {
        zip_source_keep(source.get()); // the archive has taken our reference
    }
    return archive;
}

void require(bool succeeded) {
    if (!succeeded) {
        throw std::runtime_error("An archive could not be packed.");
    }
}

void add_entry(zip_t* archive, const std::string& name, std::string_view bytes) {
    const Source source = memory_source(bytes);
    const zip_int64_t index = zip_file_add(archive, name.c_str(), source.get(), ZIP_FL_ENC_UTF_8);
    require(index >= 0);
    zip_source_keep(source.get());
    const bool is_stored = name.ends_with(".safetensors"); // weights hardly compress
    const zip_int32_t method = is_stored ? ZIP_CM_STORE : ZIP_CM_DEFLATE;
    const zip_uint32_t level = is_stored ? 0 : 1;
    require(zip_set_file_compression(archive, index, method, level) == 0);
    // A fixed date makes equal contents give equal files.
    constexpr zip_uint16_t first_of_january_1980 = (1 << 5) | 1;
    require(zip_file_set_dostime(archive, index, 0, first_of_january_1980, 0) == 0);
}

bool states_sizes_within_limits(zip_t* archive) {
    std::size_t total = 0;
    for (zip_int64_t index = 0; index < zip_get_num_entries(archive, 0); ++index) {
        zip_stat_t status;
        if (zip_stat_index(archive, index, 0, &status) != 0 || !within_limits(status.name, status.size, total)) {
            return false;
        }
        total += status.size;
    }
    return true;
}

std::string contents(const Source& source) {
    zip_stat_t status;
    require(zip_source_stat(source.get(), &status) == 0 && zip_source_open(source.get()) == 0);
    std::string bytes(status.size, '\0');
    const zip_int64_t count = zip_source_read(source.get(), bytes.data(), bytes.size());
    zip_source_close(source.get());
    require(count == std::ssize(bytes));
    return bytes;
}

} // namespace

ArchiveWriter::ArchiveWriter(const Format& format) {
    add(format_entry, fmt::format(R"({{"format":"{}{}","version":{}}})", format_prefix, format.name, format.version));
}

void ArchiveWriter::add(const std::string& name, std::string bytes) {
    if (!within_limits(name, bytes.size(), m_size)) {
        throw InputError(fmt::format("This is too large to save. {}", limits));
    }
    m_size += bytes.size();
    m_entries.push_back({name, std::move(bytes)});
}

std::string ArchiveWriter::share(const std::string& folder, const std::string& ending, const std::string& bytes) {
    for (const std::size_t index : m_shared) {
        if (const Entry& entry = m_entries[index];
            entry.bytes == bytes && within_limits(entry.name, bytes.size(), m_size)) {
            m_size += bytes.size();
            return entry.name;
        }
    }
    add(fmt::format("{}/{}{}", folder, m_shared.size(), ending), bytes);
    m_shared.push_back(m_entries.size() - 1);
    return m_entries.back().name;
}

void ArchiveWriter::save(const std::filesystem::path& path) const {
    write_file(path, bytes());
}

std::string ArchiveWriter::bytes() const {
    const Source packed = memory_source({});
    Zip archive = open_zip(packed, ZIP_TRUNCATE);
    require(archive != nullptr);
    for (const Entry& entry : m_entries) {
        add_entry(archive.get(), entry.name, entry.bytes);
    }
    require(zip_close(archive.get()) == 0);
    std::ignore = archive.release(); // closing has freed it
    return contents(packed);
}

void ArchiveReader::unpack(std::string_view bytes, const std::function<void(ArchiveReader&)>& use) {
    if (!try_unpack(bytes, use)) {
        throw std::runtime_error("An archive could not be unpacked.");
    }
}

bool ArchiveReader::try_unpack(std::string_view bytes, const std::function<void(ArchiveReader&)>& use) {
    const Source source = memory_source(bytes);
    const Zip archive = open_zip(source, ZIP_RDONLY);
    if (archive) {
        ArchiveReader reader(archive.get());
        use(reader);
    }
    return archive != nullptr;
}

std::optional<std::size_t> ArchiveReader::size_of(const std::string& name) const {
    zip_stat_t status;
    return zip_stat(m_archive, name.c_str(), 0, &status) == 0 ? std::optional<std::size_t>(status.size) : std::nullopt;
}

void ArchiveReader::open(const std::filesystem::path& path, const Format& format,
                         const std::function<void(ArchiveReader&)>& use) {
    const auto refuse = [&](const std::string& reason) { throw InputError(reason, {path.string()}); };
    const auto as_damage = [&](const auto& step) {
        try {
            step();
        } catch (const InputError& error) {
            refuse(fmt::format("This {} is damaged. {}", format.name, error.reason()));
        }
    };
    std::FILE* file = std::fopen(path.c_str(), "rb");
    if (file == nullptr) {
        refuse(fmt::format("Cannot read this file: {}.", std::generic_category().message(errno)));
    }
    const int first_byte = std::fgetc(file);
    const bool is_empty = std::feof(file) != 0;
    const bool starts_as_zip = first_byte == 'P' && std::fgetc(file) == 'K';
    // Through the open file, which stays the same one if another is saved in its place.
    const Source source(zip_source_filep_create(file, 0, -1, nullptr));
    if (!source) {
        std::fclose(file);
    }
    const Zip archive = source ? open_zip(source, ZIP_RDONLY) : nullptr;
    if (!archive && starts_as_zip) {
        refuse(fmt::format("This {} is cut off or damaged: its table of contents cannot be read.", format.name));
    }
    if (!archive || zip_name_locate(archive.get(), format_entry, 0) < 0) {
        refuse(fmt::format("This is not a Pinnate {}{}.", format.name, is_empty ? ": the file is empty" : ""));
    }
    if (!states_sizes_within_limits(archive.get())) {
        refuse(fmt::format("This {} is too large, or damaged. {}", format.name, limits));
    }

    ArchiveReader reader(archive.get());
    std::string name;
    int version = 0;
    as_damage([&] {
        const JsonView stated(reader.read(format_entry));
        name = stated["format"].text();
        version = stated["version"].small_count();
    });
    if (name != fmt::format("{}{}", format_prefix, format.name)) {
        refuse(fmt::format("This is not a Pinnate {}: its format is '{:.40}'.", format.name, name));
    }
    if (version > format.version) {
        refuse(fmt::format("This {} needs a newer Pinnate: its format is version {}, and this build reads up to {}.",
                           format.name, version, format.version));
    }
    if (version < format.oldest) {
        refuse(
            fmt::format("This {} is too old: its format is version {}, and this build reads from {} on. Pinnate 0.1.0 "
                        "can open it, and saves it in the newer format.",
                        format.name, version, format.oldest));
    }
    as_damage([&] { use(reader); });
}

std::string ArchiveReader::read(const std::string& name) {
    zip_stat_t status;
    if (zip_stat(m_archive, name.c_str(), 0, &status) != 0) {
        throw InputError(fmt::format("It lacks the entry '{:.80}'.", name));
    }
    if (!within_limits(name, status.size, m_size)) {
        throw InputError(limits);
    }
    m_size += status.size;
    const ZipEntry entry(zip_fopen_index(m_archive, status.index, 0));
    std::string bytes;
    std::array<char, 16384> block{};
    // The stated size is not trusted with an allocation, and only the read after the last byte checks the checksum.
    zip_int64_t count = -1;
    while (entry && bytes.size() <= status.size && (count = zip_fread(entry.get(), block.data(), block.size())) > 0) {
        bytes.append(block.data(), count);
    }
    if (count != 0 || bytes.size() != status.size) {
        throw InputError(fmt::format("The entry '{:.80}' does not unpack to its stated size and checksum.", name));
    }
    return bytes;
}

} // namespace pinnate
