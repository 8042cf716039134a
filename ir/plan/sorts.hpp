#pragma once

#include "ir/plan/task_list.hpp"

namespace vgpu::ir {

struct SortRequest {
    int keys = 0;    ///< An array of rows.
    int result = 0;  ///< The array for the sorted keys, or for their order.
    std::int64_t length = 0;
    bool gives_order = false;
    int digits = 0;  ///< The low bytes in which keys may differ.
};

/// The passes of a sort. It adds the arrays between them.
std::vector<Step> draft_sort(const SortRequest& request, TaskList& list, const Limits& limits);

}  // namespace vgpu::ir
