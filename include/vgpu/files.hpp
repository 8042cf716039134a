#pragma once

#include <concepts>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "vgpu/array.hpp"

namespace vgpu {

namespace detail {

/// A file's name from a string of any kind or a std::filesystem::path, without that type's heavy header.
struct Path {
    template <std::convertible_to<std::string_view> Text>
    Path(const Text& text) : name(std::string_view(text)) {}
    template <class T>
    requires requires(const T& path) { std::string(path.native()); }
    Path(const T& path) : name(path.native()) {}

    std::string name;
};

class Catalogue;

}  // namespace detail

/// Reads a NumPy .npy file onto the default device, with the file's own shape and type.
Array load(const detail::Path& path);

/// Writes a .npy file at exactly `path`. If that fails, a file that was there stays as it was.
void save(const detail::Path& path, const Array& a);

/// The members of an .npz file or the columns of a table, in the file's order.
class NamedArrays {
public:
    /// These throw for an entry that does not exist, and for one that is not made of numbers, saying why.
    /// A table's columns are found whatever their case or padding. Negative positions count from the last.
    Array operator[](std::string_view name) const;
    template <detail::Integer T>
    Array operator[](T position) const {
        return at(static_cast<std::int64_t>(position));
    }

    bool contains(std::string_view name) const;
    /// One for each entry. A column without a name has an empty one.
    std::vector<std::string> names() const;
    std::size_t size() const;

private:
    friend detail::Catalogue;

    explicit NamedArrays(std::shared_ptr<const detail::Catalogue> catalogue)
        : catalogue_(std::move(catalogue)) {}

    Array at(std::int64_t position) const;

    std::shared_ptr<const detail::Catalogue> catalogue_;
};

/// Reads all the arrays of a NumPy .npz file onto the default device.
NamedArrays load_npz(const detail::Path& path);

/// Writes an uncompressed .npz file as safely as `save` does: `save_npz("state.npz", {{"u", u}, {"v", v}})`.
void save_npz(const detail::Path& path, const std::vector<std::pair<std::string, Array>>& members);

/// What is left unset is found from the file.
struct CsvOptions {
    DType type = float32;  ///< Or float64.
    /// What stands between cells. A space means any run of spaces and tabs.
    std::optional<char> delimiter = {};
    std::optional<char> decimal = {};  ///< '.' or ','.
    /// Whether the first row of the table's full width holds names.
    std::optional<bool> header = {};
};

/// Reads a table of numbers, as solvers and spreadsheets save them, as one 1-d array per column.
/// An empty cell is NaN. A file that could mean two things throws, naming the line and the option to set.
NamedArrays load_csv(const detail::Path& path, const CsvOptions& options = {});

/// Reads a PNG or JPEG file as uint8: (height, width) if it is grey, else (height, width, channels).
Array load_image(const detail::Path& path);

/// How numbers become colours. `coolwarm` diverges from a pale middle to blue below and red above.
enum class Colormap : std::uint8_t { grey, viridis, inferno, coolwarm };

struct ImageOptions {
    /// For 2-d arrays. The default is grey for bool and uint8, and viridis for other types.
    std::optional<Colormap> colormap = {};
    /// The values at the two ends of the colour scale. Values beyond them take the colour of the end.
    std::optional<double> low = {};
    std::optional<double> high = {};
};

/// Writes a PNG file, with row 0 at the top, from (height, width) values or (height, width, 1 to 4) channels.
/// By default uint8 spans 0 to 255, bool is black and white, other 2-d arrays span their finite values, and
/// float channels span 0 to 1. For example: `save_image("u.png", u, {.colormap = Colormap::inferno})`.
void save_image(const detail::Path& path, const Array& a, const ImageOptions& options = {});

}  // namespace vgpu
