#include "frontend/files/image_formats.hpp"

// A private copy of stb, so that an application's own copy and its settings stay apart from ours.
#define STB_IMAGE_STATIC
#define STB_IMAGE_WRITE_STATIC
#define STBI_ONLY_JPEG
#define STBI_ONLY_PNG
#define STBI_NO_LINEAR
#define STBI_NO_STDIO
#define STBI_WRITE_NO_STDIO
#define STBI_FAILURE_USERMSG
#ifndef __clang_analyzer__
#define STB_IMAGE_IMPLEMENTATION
#define STB_IMAGE_WRITE_IMPLEMENTATION
#endif
#include <stb_image.h>
#include <stb_image_write.h>
#include <zlib.h>

#include <cstring>
#include <limits>

#include "ir/base/errors.hpp"

namespace vgpu::files {
namespace {

constexpr std::string_view png_magic = "\x89PNG\r\n\x1a\n";
constexpr std::string_view jpeg_magic = "\xff\xd8";
constexpr std::int64_t side_limit = 1 << 20;
constexpr std::int64_t pixel_limit = 1 << 27;
/// No PNG or JPEG file holds more pixels per byte than deflate gives at one bit each.
constexpr std::int64_t densest = std::int64_t{1032} * 8;

const unsigned char* unsigned_bytes(std::string_view text) {
    return reinterpret_cast<const unsigned char*>(text.data());
}

std::size_t big_endian_word(std::string_view bytes) {
    std::size_t word = 0;
    for (const unsigned char byte : bytes.substr(0, 4)) word = word << 8 | byte;
    return word;
}

/// stb skips the checksums, and would give wrong pixels for a damaged file.
void check_png_chunks(std::string_view chunks) {
    constexpr std::size_t frame = 12;  // A length, a type and a checksum.
    for (std::string_view type; type != "IEND";) {
        const std::size_t length = big_endian_word(chunks);
        if (chunks.size() < frame || length > chunks.size() - frame) fail("it is truncated");
        type = chunks.substr(4, 4);
        if (crc32_z(0, unsigned_bytes(type), 4 + length) != big_endian_word(chunks.substr(8 + length))) {
            fail("it is damaged: the checksum of chunk {} is wrong", in_quotes(type));
        }
        chunks.remove_prefix(frame + length);
    }
}

[[noreturn]] void fail_to_decode() {
    const char* const reason = stbi_failure_reason();
    fail("it is truncated, damaged or of an unusual kind: {}",
         reason != nullptr ? reason : "no reason given");
}

}  // namespace

void check_image_size(std::int64_t height, std::int64_t width) {
    if (height > side_limit || width > side_limit || height * width > pixel_limit) {
        fail("{} x {} pixels are past the limit of {} a side and {} in all", width, height, side_limit,
             pixel_limit);
    }
}

HostArray decode_image(std::string_view bytes) {
    if (bytes.size() > std::numeric_limits<int>::max())
        fail("it is past the limit of 2 GiB for an image file");
    if (bytes.starts_with(png_magic)) {
        check_png_chunks(bytes.substr(png_magic.size()));
    } else if (!bytes.starts_with(jpeg_magic)) {
        fail("it is neither PNG nor JPEG");
    }
    const auto size = static_cast<int>(bytes.size());
    int width = 0;
    int height = 0;
    int channels = 0;
    if (stbi_info_from_memory(unsigned_bytes(bytes), size, &width, &height, &channels) == 0) fail_to_decode();
    check_image_size(height, width);
    if (std::int64_t{height} * width > densest * size) {
        fail("it is truncated: {} bytes cannot hold {} x {} pixels", size, width, height);
    }
    const std::unique_ptr<stbi_uc, decltype(&stbi_image_free)> decoded(
        stbi_load_from_memory(unsigned_bytes(bytes), size, &width, &height, &channels, 0), stbi_image_free);
    if (!decoded) fail_to_decode();
    HostArray pixels(channels == 1 ? Shape{height, width} : Shape{height, width, channels}, uint8);
    std::memcpy(pixels.bytes().data(), decoded.get(), pixels.bytes().size());
    return pixels;
}

std::string encode_png(const HostArray& pixels) {
    std::string file;
    const auto append = [](void* text, void* data, int size) {
        static_cast<std::string*>(text)->append(static_cast<const char*>(data), size);
    };
    const auto extent = [&](int axis) { return static_cast<int>(pixels.shape[axis]); };
    if (stbi_write_png_to_func(append, &file, extent(1), extent(0), extent(2), pixels.bytes().data(), 0) ==
        0) {
        fail("there is not enough memory to encode it");
    }
    return file;
}

}  // namespace vgpu::files
