#include "frontend/files/npz.hpp"

#include <zip.h>

#include <algorithm>
#include <array>
#include <deque>
#include <memory>

#include "frontend/files/npy.hpp"
#include "ir/base/errors.hpp"

namespace vgpu::files {
namespace {

constexpr std::string_view suffix = ".npy";
/// No deflate stream expands by more than this.
constexpr std::uint64_t greatest_ratio = 1032;

using ZipSource = std::unique_ptr<zip_source_t, decltype(&zip_source_free)>;
using Archive = std::unique_ptr<zip_t, decltype(&zip_discard)>;

ZipSource owned(zip_source_t* source) {
    if (source == nullptr) throw std::bad_alloc();
    return {source, zip_source_free};
}

/// The archive shares the source.
Archive open_archive(const ZipSource& source, int flags) {
    zip_error_t error;
    zip_error_init(&error);
    Archive archive(zip_open_from_source(source.get(), flags, &error), zip_discard);
    const std::string reason = zip_error_strerror(&error);
    zip_error_fini(&error);
    if (!archive) fail("it is truncated, or not a zip archive: {}", reason);
    zip_source_keep(source.get());
    return archive;
}

void check(bool succeeded, zip_t* archive) {
    if (!succeeded) fail("{}", zip_strerror(archive));
}

ArrayOrRefusal read_member(zip_t* archive, const zip_stat_t& member) {
    if (!std::string_view(member.name).ends_with(suffix)) return Refusal{"it is not a .npy file"};
    if (member.comp_method == ZIP_CM_STORE
            ? member.size != member.comp_size
            : member.comp_method == ZIP_CM_DEFLATE && member.size / greatest_ratio > member.comp_size) {
        fail("{} stored bytes cannot hold the {} that it claims", member.comp_size, member.size);
    }
    const std::unique_ptr<zip_file_t, decltype(&zip_fclose)> file(zip_fopen_index(archive, member.index, 0),
                                                                  zip_fclose);
    check(file != nullptr, archive);
    const auto read = [&](std::span<std::byte> bytes) {
        const zip_int64_t count = zip_fread(file.get(), bytes.data(), bytes.size());
        if (count < 0) fail("it is damaged: {}", zip_file_strerror(file.get()));
        return static_cast<std::size_t>(count);
    };
    Source source(member.size, read);
    ArrayOrRefusal contents = read_npy(source);
    if (std::holds_alternative<HostArray>(contents)) {
        std::array<std::byte, 1> extra{};
        // This read also compares the checksum.
        if (read(extra) != 0) fail("it is longer than its header says");
    }
    return contents;
}

std::string contents_of(const ZipSource& source) {
    zip_stat_t status;
    std::string bytes(zip_source_stat(source.get(), &status) == 0 ? status.size : 0, '\0');
    if (zip_source_open(source.get()) != 0 ||
        zip_source_read(source.get(), bytes.data(), bytes.size()) != std::ssize(bytes)) {
        fail("{}", zip_error_strerror(zip_source_error(source.get())));
    }
    return bytes;
}

}  // namespace

std::vector<NamedEntry> read_npz(std::string_view bytes) {
    if (bytes.empty()) fail("it is empty");
    if (bytes.starts_with("\x93NUMPY")) fail("it is a single .npy array: use load");
    const Archive archive =
        open_archive(owned(zip_source_buffer_create(bytes.data(), bytes.size(), 0, nullptr)), ZIP_RDONLY);
    std::vector<zip_stat_t> members(zip_get_num_entries(archive.get(), 0));
    double total = 0;
    for (std::size_t index = 0; index < members.size(); ++index) {
        check(zip_stat_index(archive.get(), index, 0, &members[index]) == 0, archive.get());
        total += static_cast<double>(members[index].size);
    }
    check_size_limit(total);

    std::vector<NamedEntry> entries;
    for (const zip_stat_t& member : members) {
        std::string_view name = member.name;
        if (name.ends_with('/') || name.starts_with("__MACOSX/")) continue;
        if (name.ends_with(suffix)) name.remove_suffix(suffix.size());
        try {
            entries.push_back({std::string(name), read_member(archive.get(), member)});
        } catch (const Error& error) {
            fail("member {}: {}", in_quotes(name), error.what());
        }
    }
    return entries;
}

std::string write_npz(const std::vector<std::pair<std::string, HostArray>>& members) {
    // libzip writes nothing for an archive with no members. This is its closing record alone.
    if (members.empty()) return "PK\x05\x06" + std::string(18, '\0');
    const ZipSource output = owned(zip_source_buffer_create(nullptr, 0, 0, nullptr));
    std::deque<std::string> headers;  // The archive reads them when it closes.
    Archive archive = open_archive(output, ZIP_TRUNCATE);
    for (const auto& [name, array] : members) {
        std::string& header = headers.emplace_back(npy_header(array));
        auto* const elements = reinterpret_cast<zip_uint8_t*>(const_cast<std::byte*>(array.bytes().data()));
        const std::array<zip_buffer_fragment_t, 2> parts{
            {{reinterpret_cast<zip_uint8_t*>(header.data()), header.size()},
             {elements, array.bytes().size()}}};
        const ZipSource source =
            owned(zip_source_buffer_fragment_create(parts.data(), parts.size(), 0, nullptr));
        const zip_int64_t index =
            zip_file_add(archive.get(), (name + std::string(suffix)).c_str(), source.get(), ZIP_FL_ENC_UTF_8);
        if (index < 0) fail("cannot add a member named {}: {}", in_quotes(name), zip_strerror(archive.get()));
        zip_source_keep(source.get());
        check(zip_set_file_compression(archive.get(), index, ZIP_CM_STORE, 0) == 0, archive.get());
    }
    check(zip_close(archive.get()) == 0, archive.get());
    [[maybe_unused]] const zip_t* const freed_by_closing = archive.release();
    return contents_of(output);
}

}  // namespace vgpu::files
