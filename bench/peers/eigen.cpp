#include <Eigen/Core>

#include "peer.hpp"

namespace bench {
namespace {

auto vector(std::vector<float>& data) { return Eigen::Map<Eigen::ArrayXf>(data.data(), std::ssize(data)); }

auto matrix(std::vector<float>& data, std::int64_t rows) {
    using Matrix = Eigen::Array<float, Eigen::Dynamic, Eigen::Dynamic, Eigen::RowMajor>;
    return Eigen::Map<Matrix>(data.data(), rows, std::ssize(data) / rows);
}

void mises(Data& d) {
    const auto a = vector(d.a);
    const auto b = vector(d.b);
    vector(d.result) = (a * a + b * b - a * b + 3 * vector(d.c).square()).sqrt();
}

void heat(Data& d) {
    const auto u = matrix(d.a, d.size);
    const std::int64_t n = d.size - 2;
    const auto at = [&](int y, int x) { return u.block(y, x, n, n); };
    matrix(d.result, d.size).block(1, 1, n, n) =
        at(1, 1) + 0.2F * (at(1, 0) + at(1, 2) + at(0, 1) + at(2, 1) - 4 * at(1, 1));
}

void double_pendulum(Data& d) {
    const auto a = vector(d.a);
    const auto b = vector(d.b);
    vector(d.second) = vector(d.c) - 0.015F * (2 * a.sin() + b.sin()) / (2 - (a - b).cos().square());
    vector(d.result) = a + 0.015F * vector(d.second);
}

void softmax(Data& d) {
    const auto x = matrix(d.a, d.size);
    auto y = matrix(d.result, d.size);
    for (std::int64_t row = 0; row < d.size; ++row) {
        y.row(row) = (x.row(row) - x.row(row).maxCoeff()).exp();
        y.row(row) /= y.row(row).sum();
    }
}

}  // namespace

Peer eigen_peer() {
    const auto sum = [](Data& d) { d.result[0] = vector(d.a).sum(); };
    return {{"mises", mises},
            {"sum", sum},
            {"heat", heat},
            {"double_pendulum", double_pendulum},
            {"softmax", softmax}};
}

}  // namespace bench
