#include "vgpu/files.hpp"

#include "frontend/array/elements.hpp"
#include "frontend/array/transfer.hpp"
#include "frontend/files/catalogue.hpp"
#include "frontend/files/colours.hpp"
#include "frontend/files/csv.hpp"
#include "frontend/files/image_formats.hpp"
#include "frontend/files/matrix_market.hpp"
#include "frontend/files/npy.hpp"
#include "frontend/files/npz.hpp"
#include "frontend/sparse/sparsity.hpp"
#include "ir/base/errors.hpp"
#include "ir/base/types.hpp"
#include "runtime/os/files.hpp"
#include "vgpu/complex.hpp"
#include "vgpu/creation.hpp"
#include "vgpu/devices.hpp"
#include "vgpu/manipulation.hpp"

namespace vgpu {
namespace {

using detail::Catalogue;
using files::HostArray;
using files::Source;

constexpr std::uint64_t csv_limit = std::uint64_t{1} << 30;

std::string origin(std::string_view call, const detail::Path& path) {
    return fmt::format("{}: {}", call, path.name);
}

/// Does the work of a public call, and puts the call and the file before any error.
template <class Work>
auto on_file(std::string_view call, const detail::Path& path, const Work& work) {
    try {
        return work();
    } catch (const Error& error) {
        fail("{}: {}", origin(call, path), error.what());
    } catch (const std::bad_alloc&) {
        fail("{}: there is not enough memory", origin(call, path));
    }
}

Array to_device(const HostArray& host) {
    const auto bytes = host.bytes();
    Array array =
        detail::from_memory(bytes.data(), bytes.size() / ir::bytes_of(host.type), host.type, host.shape);
    if (host.transposed) {
        array = transpose(array);
        eval(array);  // Once, so that no later kernel reads across memory.
    }
    return array;
}

HostArray to_host(const Array& array) {
    HostArray host(array.shape(), array.dtype());
    frontend::download_to("reading the array", array, host.bytes().data());
    return host;
}

NamedArrays to_device(std::string origin, Catalogue::Kind kind, std::vector<files::NamedEntry> entries) {
    std::vector<Catalogue::Item> items;
    for (files::NamedEntry& slot : entries) {
        const files::NamedEntry entry = std::move(slot);  // Frees each copy on the host in turn.
        if (const auto* const host = std::get_if<HostArray>(&entry.contents)) {
            items.push_back({entry.name, to_device(*host)});
        } else {
            items.push_back({entry.name, std::get<files::Refusal>(entry.contents)});
        }
    }
    return Catalogue(std::move(origin), kind, std::move(items)).publish();
}

}  // namespace

Array load(const detail::Path& path) {
    return on_file("load", path, [&] {
        Source source = Source::open(path.name);
        const files::ArrayOrRefusal contents = files::read_npy(source);
        if (const auto* const refusal = std::get_if<files::Refusal>(&contents)) fail("{}", refusal->reason);
        return to_device(std::get<HostArray>(contents));
    });
}

void save(const detail::Path& path, const Array& a) {
    on_file("save", path, [&] {
        const HostArray host = to_host(a);
        os::replace_file(path.name, {files::bytes_of(files::npy_header(host)), host.bytes()});
    });
}

NamedArrays load_npz(const detail::Path& path) {
    return on_file("load_npz", path, [&] {
        std::vector<files::NamedEntry> members = files::read_npz(Source::open(path.name).read_rest());
        return to_device(origin("load_npz", path), Catalogue::Kind::members, std::move(members));
    });
}

void save_npz(const detail::Path& path, const std::vector<std::pair<std::string, Array>>& members) {
    on_file("save_npz", path, [&] {
        std::vector<std::pair<std::string, HostArray>> copies;
        copies.reserve(members.size());
        for (const auto& [name, array] : members) copies.emplace_back(name, to_host(array));
        os::replace_file(path.name, {files::bytes_of(files::write_npz(copies))});
    });
}

NamedArrays load_csv(const detail::Path& path, const CsvOptions& options) {
    return on_file("load_csv", path, [&] {
        Source source = Source::open(path.name);
        if (source.remaining() > csv_limit) fail("it is past the limit of 1 GiB for a table: use .npy");
        return to_device(origin("load_csv", path), Catalogue::Kind::columns,
                         files::read_csv(source.read_rest(), options));
    });
}

Array load_image(const detail::Path& path) {
    return on_file("load_image", path,
                   [&] { return to_device(files::decode_image(Source::open(path.name).read_rest())); });
}

void save_image(const detail::Path& path, const Array& a, const ImageOptions& options) {
    on_file("save_image", path, [&] {
        os::replace_file(path.name, {files::bytes_of(files::encode_png(files::paint(a, options)))});
    });
}

sparse::Matrix sparse::load_mtx(const detail::Path& path, DType type) {
    return on_file("load_mtx", path, [&] {
        if (type != float32 && type != float64)
            fail("the type must be float32 or float64, not {}", to_string(type));
        const files::Triplets file =
            files::read_matrix_market(Source::open(path.name).read_rest(), frontend::greatest_float(type));
        const Array re = array(file.real, type);
        return from_coo(array(file.rows), array(file.columns),
                        file.is_complex ? make_complex(re, array(file.imaginary, type)) : re, file.shape);
    });
}

void sparse::save_mtx(const detail::Path& path, const Matrix& a) {
    on_file("save_mtx", path, [&] {
        const Array values = a.data();
        files::Triplets file{.shape = a.shape(),
                             .rows = Sparsity::of(a)->rows_of_entries().to_vector<std::int32_t>(),
                             .columns = a.indices().to_vector<std::int32_t>(),
                             .real = real(values).to_vector<double>(),
                             .is_complex = ir::is_complex(a.dtype())};
        if (file.is_complex) file.imaginary = imag(values).to_vector<double>();
        os::replace_file(path.name, {files::bytes_of(files::write_matrix_market(
                                        file, ir::part_type(a.dtype()) == float64 ? 17 : 9))});
    });
}

}  // namespace vgpu
