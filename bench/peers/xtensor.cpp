#include <xtensor/xadapt.hpp>
#include <xtensor/xnoalias.hpp>
#include <xtensor/xview.hpp>

#include "peer.hpp"

namespace bench {
namespace {

auto vector(std::vector<float>& data) { return xt::adapt(data, std::array{data.size()}); }

auto matrix(std::vector<float>& data, std::size_t rows) {
    return xt::adapt(data, std::array{rows, data.size() / rows});
}

void mises(Data& d) {
    const auto a = vector(d.a);
    const auto b = vector(d.b);
    const auto c = vector(d.c);
    xt::noalias(vector(d.result)) = xt::sqrt(a * a + b * b - a * b + 3.0F * c * c);
}

void heat(Data& d) {
    const auto u = matrix(d.a, d.size);
    auto next = matrix(d.result, d.size);
    const auto from = [&](std::int64_t start) { return xt::range(start, start + d.size - 2); };
    const auto at = [&](int y, int x) { return xt::view(u, from(y), from(x)); };
    xt::noalias(xt::view(next, from(1), from(1))) =
        at(1, 1) + 0.2F * (at(1, 0) + at(1, 2) + at(0, 1) + at(2, 1) - 4.0F * at(1, 1));
}

void double_pendulum(Data& d) {
    const auto a = vector(d.a);
    const auto b = vector(d.b);
    xt::noalias(vector(d.second)) =
        vector(d.c) - 0.015F * (2.0F * xt::sin(a) + xt::sin(b)) / (2.0F - xt::square(xt::cos(a - b)));
    xt::noalias(vector(d.result)) = a + 0.015F * vector(d.second);
}

void softmax(Data& d) {
    const auto x = matrix(d.a, d.size);
    auto y = matrix(d.result, d.size);
    const auto now = xt::keep_dims | xt::evaluation_strategy::immediate;
    xt::noalias(y) = xt::exp(x - xt::amax(x, {1}, now));
    xt::noalias(y) /= xt::sum(y, {1}, now);
}

}  // namespace

Peer xtensor_peer() {
    const auto sum = [](Data& d) {
        d.result[0] = xt::sum(vector(d.a), xt::evaluation_strategy::immediate)();
    };
    return {{"mises", mises},
            {"sum", sum},
            {"heat", heat},
            {"double_pendulum", double_pendulum},
            {"softmax", softmax}};
}

}  // namespace bench
