// A libFuzzer target: every input must give a result or a vgpu::Error.

#include "frontend/files/csv.hpp"
#include "frontend/files/matrix_market.hpp"
#include "frontend/files/npy.hpp"
#include "frontend/files/npz.hpp"

// NOLINTNEXTLINE(readability-identifier-naming)
extern "C" int LLVMFuzzerTestOneInput(const char* data, std::size_t size) {
    const std::string bytes(data, size);
    try {
        if (bytes.starts_with('\x93')) {
            vgpu::files::Source source(bytes);
            vgpu::files::read_npy(source);
        } else if (bytes.starts_with("PK")) {
            vgpu::files::read_npz(bytes);
        } else if (bytes.starts_with('%') || bytes.starts_with('\x1f')) {
            vgpu::files::read_matrix_market(bytes, 1e38);
        } else {
            vgpu::CsvOptions options;
            if (size % 4 == 0) options.header = size % 8 == 0;
            if (size % 5 == 0) options.delimiter = ',';
            vgpu::files::read_csv(bytes, options);
        }
    } catch (const vgpu::Error&) {  // NOLINT(bugprone-empty-catch): to refuse a file is no fault.
    }
    return 0;
}
