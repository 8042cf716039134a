#pragma once

#include <vector>

namespace vgpu::ir {

/// The position of an item in a list, to which it is added if it is new.
template <class T>
int intern(std::vector<T>& list, const T& item) {
    for (std::size_t k = 0; k < list.size(); ++k) {
        if (list[k] == item) return static_cast<int>(k);
    }
    list.push_back(item);
    return static_cast<int>(list.size()) - 1;
}

}  // namespace vgpu::ir
