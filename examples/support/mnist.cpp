#include "mnist.hpp"

#include <zlib.h>

#include <algorithm>
#include <cerrno>
#include <cstring>
#include <filesystem>

#include "program.hpp"

namespace example {
namespace {

/// A file of bytes with a header that gives their shape. zlib reads plain files as they are.
class IdxFile {
public:
    explicit IdxFile(const std::string& path) : path_(path), file_(gzopen(path.c_str(), "rb"), gzclose) {
        if (file_ == nullptr) refuse("cannot open {}: {}", path, std::strerror(errno));
    }

    /// Reads any number of items of this shape.
    std::vector<std::uint8_t> read_items(const vg::Shape& item) {
        constexpr std::int64_t unsigned_bytes = 0x800;
        if (read_number() != unsigned_bytes + 1 + std::ssize(item)) {
            refuse("{} is not an IDX file of bytes with {} axes", path_, 1 + item.size());
        }
        std::int64_t size = read_number();
        if (size == 0) refuse("{} holds no items", path_);
        for (const std::int64_t extent : item) {
            if (read_number() != extent)
                refuse("the items of {} are not of shape {}", path_, to_string(item));
            size *= extent;
        }
        auto bytes = read(size);
        // Only at the end does zlib compare its checksum.
        if (gzgetc(file_.get()) != -1 || !error().empty())
            refuse("{} does not end where its header says", path_);
        return bytes;
    }

private:
    /// In pieces, so that a false header cannot claim all memory.
    std::vector<std::uint8_t> read(std::size_t size) {
        std::vector<std::uint8_t> bytes;
        while (bytes.size() < size) {
            const std::size_t piece = std::min<std::size_t>(size - bytes.size(), 1 << 20);
            bytes.resize(bytes.size() + piece);
            if (gzfread(&bytes[bytes.size() - piece], 1, piece, file_.get()) != piece) {
                refuse("{}", error().empty() ? path_ + " is cut short" : error());
            }
        }
        return bytes;
    }

    std::int64_t read_number() {
        std::int64_t number = 0;
        for (const std::uint8_t byte : read(4)) number = number << 8 | byte;
        return number;
    }

    std::string error() const { return gzerror(file_.get(), nullptr); }

    std::string path_;
    std::unique_ptr<gzFile_s, decltype(&gzclose)> file_;
};

/// Some copies of the data have a dot in place of the last dash.
std::string find_file(const std::string& stem, int axes) {
    for (const char separator : {'-', '.'}) {
        for (const char* suffix : {"", ".gz"}) {
            std::string path = fmt::format("{}{}idx{}-ubyte{}", stem, separator, axes, suffix);
            if (std::filesystem::is_regular_file(path)) return path;
        }
    }
    refuse("there is no {}-idx{}-ubyte, with or without .gz", stem, axes);
}

}  // namespace

Dataset load_mnist(const std::string& folder, const std::string& part) {
    const std::string stem = std::filesystem::path(folder) / part;
    const auto images = IdxFile(find_file(stem + "-images", 3)).read_items({Dataset::side, Dataset::side});
    const auto labels = IdxFile(find_file(stem + "-labels", 1)).read_items({});
    if (images.size() != labels.size() * Dataset::pixels) {
        refuse("{} has {} images but {} labels", stem, images.size() / Dataset::pixels, labels.size());
    }
    if (const int greatest = std::ranges::max(labels); greatest >= Dataset::classes) {
        refuse("{} has the label {}, but the classes are 0 to {}", stem, greatest, Dataset::classes - 1);
    }
    return {vg::array(images, {-1, Dataset::pixels}), vg::array(labels)};
}

}  // namespace example
