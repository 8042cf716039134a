#include "frontend/files/gzip.hpp"

#define ZLIB_CONST
#include <zlib.h>

#include <array>
#include <memory>

#include "ir/base/errors.hpp"

namespace vgpu::files {

std::string gunzip(std::string_view bytes) {
    constexpr std::size_t limit = std::size_t{1} << 31;
    constexpr int with_gzip_header = 16 + MAX_WBITS;
    z_stream stream{.next_in = reinterpret_cast<const Bytef*>(bytes.data()),
                    .avail_in = static_cast<uInt>(std::min(bytes.size(), limit))};
    if (inflateInit2_(&stream, with_gzip_header, ZLIB_VERSION, sizeof stream) != Z_OK) throw std::bad_alloc();
    const std::unique_ptr<z_stream, decltype(&inflateEnd)> closer(&stream, inflateEnd);
    std::string text;
    std::array<char, 1 << 16> piece;
    for (int status = Z_OK;
         status != Z_STREAM_END || is_gzip(bytes.substr(bytes.size() - stream.avail_in));) {
        if (status == Z_STREAM_END) inflateReset(&stream);
        stream.next_out = reinterpret_cast<Bytef*>(piece.data());
        stream.avail_out = piece.size();
        status = inflate(&stream, Z_NO_FLUSH);
        if (status != Z_OK && status != Z_STREAM_END) fail("its compressed data are truncated or damaged");
        text.append(piece.data(), piece.size() - stream.avail_out);
        if (text.size() > limit) fail("it unpacks to more than 2 GiB: unpack it first");
    }
    return text;
}

}  // namespace vgpu::files
