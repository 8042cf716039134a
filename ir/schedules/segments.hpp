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
    /// It is the same on all devices, so that a stored layout serves each. An invocation of a usual group
    /// gets an odd share of it, and so uses other banks than its neighbours.
    static constexpr int tile = 7 * 256;
    struct Arguments {
        std::int64_t segments = 0;
    };

    void share_out(const Kernel& kernel, const Limits& limits, TuningParameter parameter,
                   Launch& launch) const;
};

}  // namespace vgpu::ir
