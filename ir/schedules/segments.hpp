#pragma once

#include "ir/schedules/basic.hpp"

namespace vgpu::ir {

/// Sums the body's values over consecutive segments of a 1-d domain, however uneven they are.
///
/// Think of a list in which each segment has a heading, and then its terms. A group or a thread takes a tile
/// of that list. It sums the segments whose headings are there, as far as the tile goes, and the lead: the
/// terms before the first heading. A second launch, which has no body, adds the leads to their segments.
///
/// The last input is the layout: where each segment starts and the last ends, and then the number of headings
/// before each tile and in all. The output has each segment's sum, and then each tile's lead.
struct Segments : BasicSchedule {
    static constexpr std::string_view name = "segmented sum";
    /// An invocation's part of a tile. It is odd, so that neighbouring invocations use different banks.
    static constexpr int share = 7;
    static constexpr std::int64_t tile_on_cpu = 4096;
    struct Arguments {
        std::int64_t segments = 0;
    };

    static std::int64_t tile(const Limits& limits) {
        return limits.gpu ? std::int64_t{share} * limits.group_size() : tile_on_cpu;
    }

    void share_out(const Kernel& kernel, const Limits& limits, TuningParameter parameter,
                   Launch& launch) const;
};

}  // namespace vgpu::ir
