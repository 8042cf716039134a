#pragma once

#include <tuple>
#include <type_traits>
#include <utility>

#include "vgpu/array.hpp"

namespace vgpu {

/// What `iterate_until` gives: `auto [u, steps, converged] = iterate_until(...)`.
template <class State>
struct Iterated {
    State state;
    std::int64_t steps = 0;
    bool converged = false;
};

namespace detail {

using Arrays = std::vector<Array>;
using LoopBody = Callback<Arrays, const Array& /*step*/, Arrays& /*state*/>;
using LoopTest = Callback<bool, Arrays& /*state*/>;

Arrays run_loop(std::int64_t steps, LoopBody body, Arrays state);
Iterated<Arrays> run_loop_until(std::int64_t max_steps, std::int64_t check_every, LoopBody body,
                                LoopTest done, Arrays state);

/// A loop's state is one vector of arrays, or one or more arrays.
template <class... State>
concept VectorState = sizeof...(State) == 1 && (std::same_as<State, Arrays> && ...);
template <class... State>
concept LoopState = VectorState<State...> ||(sizeof...(State) > 0 && (ArrayLike<State> && ...));

/// Lists an array, or the arrays in a vector, tuple or pair.
template <class T>
Arrays to_list(const T& arrays) {
    if constexpr (ArrayLike<T>) {
        return {arrays};
    } else if constexpr (std::same_as<T, Arrays>) {
        return arrays;
    } else {
        return std::apply([](const auto&... each) { return Arrays{each...}; }, arrays);
    }
}

/// Calls `f` with `leading`, and then the state in the form that the user gave it.
template <class... State, class F, class... Leading>
auto call_with_state(F&& f, Arrays& state, const Leading&... leading) {
    if constexpr (VectorState<State...>) {
        return f(leading..., state);
    } else {
        return [&]<std::size_t... K>(std::index_sequence<K...>) { return f(leading..., state[K]...); }
        (std::index_sequence_for<State...>{});
    }
}

template <class... State, class Body, class... Leading>
Arrays next_state(Body& body, Arrays& state, const Leading&... leading) {
    constexpr bool returns = !std::is_void_v<decltype(call_with_state<State...>(body, state, leading...))>;
    static_assert(returns, "iterate: the body has no return, but must return the next state");
    if constexpr (returns) return to_list(call_with_state<State...>(body, state, leading...));
    return {};
}

/// The state as a loop returns it: a vector, an array or a tuple of arrays.
template <class... State>
auto from_list(Arrays state) {
    const auto collect = [](auto&... each) {
        if constexpr (sizeof...(each) == 1) {
            return (std::move(each), ...);
        } else {
            return std::tuple{std::move(each)...};
        }
    };
    return call_with_state<State...>(collect, state);
}

}  // namespace detail

/// As `iterate`, with the step number as the body's first argument: a 0-d int32 array that counts from 0.
template <class Body, class... State>
requires detail::LoopState<State...>
auto iterate_indexed(detail::AnyInteger steps, Body&& body, const State&... state) {
    const auto trace = [&](const Array& step, detail::Arrays& now) {
        return detail::next_state<State...>(body, now, step);
    };
    return detail::from_list<State...>(detail::run_loop(steps.value, trace, detail::Arrays{state...}));
}

/// Applies `body` to the state `steps` times, as one loop that the compiler can fuse in time.
///
/// The state is an array, several arrays (the body and the loop return a tuple) or a vector of arrays.
/// The body is called once, to trace it: it must keep the state's shapes and types, and cannot read it.
template <class Body, class... State>
requires detail::LoopState<State...>
auto iterate(detail::AnyInteger steps, Body&& body, const State&... state) {
    return vgpu::iterate_indexed(
        steps, [&](const Array& /*step*/, auto&... now) { return body(now...); }, state...);
}

/// Iterates until `done(state...)` gives a true array or bool, but for at most `max_steps`.
/// It traces the body again, and waits for `done`, once every `check_every` steps.
template <class Body, class Done, class... State>
requires detail::LoopState<State...>
auto iterate_until(detail::AnyInteger max_steps, detail::AnyInteger check_every, Body&& body, Done&& done,
                   const State&... state) {
    const auto trace = [&](const Array& /*step*/, detail::Arrays& now) {
        return detail::next_state<State...>(body, now);
    };
    const auto test = [&](detail::Arrays& now) {
        constexpr bool returns = !std::is_void_v<decltype(detail::call_with_state<State...>(done, now))>;
        static_assert(returns, "iterate_until: done has no return, but must return whether to stop");
        if constexpr (returns) return static_cast<bool>(detail::call_with_state<State...>(done, now));
        return false;
    };
    auto run =
        detail::run_loop_until(max_steps.value, check_every.value, trace, test, detail::Arrays{state...});
    auto last = detail::from_list<State...>(std::move(run.state));
    return Iterated<decltype(last)>{std::move(last), run.steps, run.converged};
}

}  // namespace vgpu
