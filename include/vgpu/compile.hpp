#pragma once

#include <memory>

#include "vgpu/iterate.hpp"

namespace vgpu {
namespace detail {

/// What a function has recorded, for each set of shapes, types and devices.
struct Recordings;
std::shared_ptr<Recordings> new_recordings();
Arrays call_recorded(Recordings& recordings, Callback<Arrays, Arrays&> function, const Arrays& arguments);

/// Arrays in the form that a function gave them in.
template <class Result>
auto in_form_of(Arrays arrays) {
    if constexpr (ArrayLike<Result>) {
        return std::move(arrays.front());
    } else if constexpr (std::same_as<Result, Arrays>) {
        return arrays;
    } else if constexpr (requires(Result pair) { pair.second; }) {
        return std::pair{std::move(arrays[0]), std::move(arrays[1])};
    } else {
        return [&]<std::size_t... K>(std::index_sequence<K...>) {
            return std::tuple{std::move(arrays[K])...};
        }
        (std::make_index_sequence<std::tuple_size_v<Result>>{});
    }
}

}  // namespace detail

/// What `compile` gives. Its copies share their recordings, and any thread may call it.
template <class Function>
class Compiled {
public:
    explicit Compiled(Function function) : function_(std::make_shared<Function>(std::move(function))) {}

    template <class... Arguments>
    requires(sizeof...(Arguments) == 0 || detail::LoopState<Arguments...>) auto operator()(
        const Arguments&... arguments) const {
        using Result = std::remove_cvref_t<decltype(detail::call_with_state<Arguments...>(
            *function_, std::declval<detail::Arrays&>()))>;
        static_assert(!std::is_void_v<Result>, "compile: the function has no return, but must return arrays");
        const auto trace = [&](detail::Arrays& stand_ins) {
            return detail::to_list(detail::call_with_state<Arguments...>(*function_, stand_ins));
        };
        return detail::in_form_of<Result>(
            detail::call_recorded(*recordings_, trace, detail::Arrays{arguments...}));
    }

private:
    std::shared_ptr<Function> function_;
    std::shared_ptr<detail::Recordings> recordings_ = detail::new_recordings();
};

/// A function that does what `function` does, but records its operations only once for each set of shapes,
/// types and devices. Later calls take the same short time however many operations it has.
///
/// It takes arrays or a vector of them, and gives an array, a tuple, a pair or a vector. It cannot read its
/// arguments. What it captures is taken as it was in the first such call, but its draws differ on each.
template <class Function>
Compiled<Function> compile(Function function) {
    return Compiled<Function>(std::move(function));
}

}  // namespace vgpu
