#include "codegen/glsl/buffers.hpp"
#include "codegen/glsl/kinds.hpp"
#include "codegen/glsl/library.hpp"
#include "ir/geometry.hpp"

namespace vgpu::codegen::glsl {

void print_merge(Source& source) {
    enum Buffer : std::uint8_t { keys, order, merged_keys, merged_order };
    const DType type = source.kernel.buffers[keys];
    const auto less = [&](std::string_view a, std::string_view b) {
        return is_pair(type) ? fmt::format("{}({}, {})", library(source, "wide_below"), a, b)
                             : fmt::format("({} < {})", a, b);
    };
    Code& main = source.main;
    main.line("int i = group * {} + local;", ir::group_size(source.target.limits));
    main.line("if (i >= {}) return;", source.count("count", 0, 2));
    main.line("int column = i % {};", source.extent(1));
    main.line("int own_run = column / {};", source.integer("run", &ir::Launch::run));
    main.line("bool is_second = (own_run & 1) != 0;");
    main.line("int pair_start = (own_run & ~1) * run;");
    main.line("int other_start = is_second ? pair_start : pair_start + min(run, extent1 - pair_start);");
    main.line("{} key = {};", type_name(type), load(source, keys, "i"));
    main.line("// Counts the keys of the other run that go before this one.");
    main.line("int low = 0;");
    main.line("int high = min(run, extent1 - other_start);");
    main.open("while (low < high)");
    main.line("int middle = (low + high) >> 1;");
    main.line("{} other = {};", type_name(type), load(source, keys, "i - column + other_start + middle"));
    main.line("bool goes_before = is_second ? !{} : {};", less("key", "other"), less("other", "key"));
    main.line("low = goes_before ? middle + 1 : low;");
    main.line("high = goes_before ? high : middle;");
    main.close();
    main.line("int at = i + low - (is_second ? run : 0);");
    main.line("{}", store(source, merged_keys, "at", "key"));
    main.line("{}", store(source, merged_order, "at", "run == 1 ? column : " + load(source, order, "i")));
}

}  // namespace vgpu::codegen::glsl
