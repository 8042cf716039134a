// What must not compile, each beside its nearest neighbour that must.

#include "support.hpp"

namespace {

// An expression is only checked without being compiled if it depends on a template's parameter.
#define COMPILES(...)                                                   \
    []<class A = Array>() {                                             \
        return requires(A u, const A fixed, A a, A b) { __VA_ARGS__; }; \
    }                                                                   \
    ()

static_assert(COMPILES(u(1, 2) = 5));
static_assert(!COMPILES(u(1)(2) = 5));
static_assert(COMPILES(u(1, 2) += 5));
static_assert(!COMPILES(u(1)(2) += 5));
static_assert(COMPILES(u(0) = fixed(0)));
static_assert(!COMPILES(fixed(0) = 5));
static_assert(!COMPILES(fixed(0) = a));
static_assert(!COMPILES(fixed(0) += 5));
static_assert(!COMPILES(transpose(u)(0) = 5));
static_assert(!COMPILES(transpose(u) = a));
static_assert(!COMPILES((a + b) += 1));

static_assert(COMPILES(u(vg::ellipsis) = 0));
static_assert(!COMPILES(u = 0));
static_assert(!COMPILES(u = 0.5));

static_assert(COMPILES(maximum(a, 0.5F), maximum(a, b), max(a, 0)));
static_assert(!COMPILES(max(a, 0.5F)));
static_assert(!COMPILES(max(a, b)));
static_assert(!COMPILES(min(a, b)));
static_assert(!COMPILES(max(a(0), b(0))));

static_assert(COMPILES(sum(a, 0, vg::keepdims), sum(a, {0, 2}), flip(a, 1), cumsum(a, 0)));
static_assert(!COMPILES(sum(a, true)));
static_assert(!COMPILES(sum(a, {true})));
static_assert(!COMPILES(sum(a, 0, true)));
static_assert(!COMPILES(flip(a, false)));
static_assert(!COMPILES(cumsum(a, true)));
static_assert(!COMPILES(softmax(a, true)));
static_assert(!COMPILES(concatenate(std::vector{a, b}, true)));

static_assert(COMPILES(a(std::size_t{1}, short{2}, slice(1U, 2L)), reshape(a, {std::size_t{2}, -1})));
static_assert(!COMPILES(a(1.5)));
static_assert(!COMPILES(a(true)));
static_assert(COMPILES(a(std::vector{a, b})));
static_assert(!COMPILES(a({a, b})));
static_assert(!COMPILES(reshape(a, {2.0, 3})));

static_assert(std::is_constructible_v<bool, Array> && !std::is_convertible_v<Array, bool>);
static_assert(std::is_nothrow_move_constructible_v<Array> && std::is_nothrow_copy_constructible_v<Array>);

}  // namespace
