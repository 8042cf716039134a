#include "frontend/files/npy.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <charconv>
#include <optional>

#include "frontend/files/python_literal.hpp"
#include "ir/base/errors.hpp"
#include "ir/base/types.hpp"

namespace vgpu::files {
namespace {

using Kind = Literal::Kind;

constexpr std::string_view magic = "\x93NUMPY";
constexpr std::uint64_t header_limit = 1 << 20;
constexpr char host_order = std::endian::native == std::endian::little ? '<' : '>';
constexpr char other_order = host_order == '<' ? '>' : '<';

/// NumPy's code for a type without the byte order, such as "f4".
std::string code_of(DType type) {
    constexpr std::string_view letters = "biufc";  // In the order of `ir::Kind`.
    return fmt::format("{}{}", letters[static_cast<std::size_t>(ir::info(type).kind)], ir::bytes_of(type));
}

std::string_view without_order(std::string_view descriptor) {
    return descriptor.substr(descriptor.find_first_of("<>=|") == 0 ? 1 : 0);
}

std::optional<DType> type_of(const Literal& descriptor) {
    const std::string_view code = without_order(descriptor.text);
    if (code == "?") return bool_;
    for (std::size_t row = 0; row < ir::type_table.size(); ++row) {
        const auto type = static_cast<DType>(row);
        if (code == code_of(type) || descriptor.text == ir::info(type).name) return type;
    }
    return {};
}

Refusal refuse(const Literal& descriptor) {
    if (descriptor.kind != Kind::string) return {"it holds a structured array, which vgpu has no type for"};
    constexpr std::array<std::pair<std::string_view, std::string_view>, 6> kinds{
        {{"O", "pickled Python objects"},
         {"cG", "extended-precision complex numbers"},
         {"SUa", "text"},
         {"V", "structured or raw records"},
         {"Mm", "dates or durations"},
         {"fg", "extended-precision floats"}}};
    std::string_view what = "elements of an unknown kind";
    for (const auto& [letters, name] : kinds) {
        if (without_order(descriptor.text).find_first_of(letters) == 0) what = name;
    }
    return {fmt::format("it holds {} ({}), which vgpu has no type for", what, in_quotes(descriptor.text))};
}

std::string read_header(Source& source) {
    if (source.remaining() == 0) fail("it is empty");
    const std::string start = source.read_text(std::min<std::uint64_t>(magic.size(), source.remaining()));
    if (start.starts_with("PK")) fail("it is a zip archive: use load_npz");
    if (start.starts_with('\x80')) fail("it holds pickled Python objects, not a .npy array");
    if (!magic.starts_with(start)) fail("it is not a .npy file");
    const std::string version = source.read_text(2);
    if (version[0] < 1 || version[0] > 3 || version[1] != 0) {
        fail("it has version {}.{} of the .npy format, not 1.0 to 3.0", version[0] & 0xff, version[1] & 0xff);
    }
    const std::string digits = source.read_text(version[0] == 1 ? 2 : 4);
    std::uint64_t length = 0;
    for (std::size_t k = 0; k < digits.size(); ++k)
        length |= std::uint64_t{static_cast<unsigned char>(digits[k])} << 8 * k;
    if (length > header_limit) fail("its header of {} bytes is past the limit of 1 MiB", length);
    return source.read_text(length);
}

const Literal& field(const Literal& header, std::string_view key) {
    for (std::size_t k = 0; header.kind == Kind::dictionary && k < header.items.size(); k += 2) {
        if (header.items[k].text == key) return header.items[k + 1];
    }
    fail("its header lacks '{}'", key);
}

bool is_fortran_order(const Literal& header) {
    const std::string_view word = field(header, "fortran_order").text;
    if (word != "True" && word != "False") fail("its header has {} for 'fortran_order'", in_quotes(word));
    return word == "True";
}

std::vector<std::int64_t> extents_of(const Literal& header) {
    const Literal& tuple = field(header, "shape");
    if (tuple.kind != Kind::tuple) fail("its header has no tuple for 'shape'");
    std::vector<std::int64_t> extents;
    for (const Literal& item : tuple.items) {
        std::string_view digits = item.text;
        if (digits.ends_with('L')) digits.remove_suffix(1);  // Python 2 marks its long integers.
        const auto [end, error] = std::from_chars(digits.begin(), digits.end(), extents.emplace_back());
        if (error != std::errc() || end != digits.end() || extents.back() < 0) {
            fail("its header has {} for an extent", in_quotes(item.text));
        }
    }
    return extents;
}

void swap_bytes(HostArray& array) {
    const int width = ir::bytes_of(ir::part_type(array.type));
    for (auto element = array.bytes().begin(); element != array.bytes().end(); element += width) {
        std::reverse(element, element + width);
    }
}

}  // namespace

ArrayOrRefusal read_npy(Source& source) {
    const std::string text = read_header(source);
    const Literal header = parse_literal(text);
    const Literal& descriptor = field(header, "descr");
    const bool fortran_order = is_fortran_order(header);
    std::vector<std::int64_t> extents = extents_of(header);
    const std::optional<DType> type = type_of(descriptor);
    if (!type) return refuse(descriptor);
    if (std::ssize(extents) > max_ndim) {
        return Refusal{fmt::format("it has {} axes, and an array has at most {}", extents.size(), max_ndim)};
    }
    if (const double needed = HostArray::bytes_needed(extents, *type);
        needed > static_cast<double>(source.remaining())) {
        fail("it is truncated: {} of shape {} takes {:.0f} bytes, and {} are there", ir::info(*type).name,
             to_string(Shape(extents)), needed, source.remaining());
    }

    if (fortran_order) std::ranges::reverse(extents);
    HostArray array(extents, *type);
    array.transposed = fortran_order;
    source.read(array.bytes());
    if (descriptor.text.starts_with(other_order)) swap_bytes(array);
    if (array.type == bool_) {
        for (std::byte& element : array.bytes()) element = static_cast<std::byte>(element != std::byte{0});
    }
    return array;
}

std::string npy_header(const HostArray& array) {
    std::string text = fmt::format("{{'descr': '{}{}', 'fortran_order': False, 'shape': {}, }}",
                                   ir::bytes_of(array.type) == 1 ? '|' : host_order, code_of(array.type),
                                   to_string(array.shape));
    // The elements start at a multiple of 64 bytes, for readers that map the file.
    constexpr std::int64_t preamble = std::ssize(magic) + 4;
    const std::int64_t length = ir::round_up(preamble + std::ssize(text) + 1, 64) - preamble;
    text.resize(length - 1, ' ');
    return std::string(magic) + std::string{1, 0, static_cast<char>(length), static_cast<char>(length >> 8)} +
           text + '\n';
}

}  // namespace vgpu::files
