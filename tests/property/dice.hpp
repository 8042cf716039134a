#pragma once

#include <cstdint>
#include <initializer_list>
#include <iterator>
#include <random>
#include <utility>

namespace property {

/// Random choices. It avoids the standard distributions, whose results differ between standard libraries.
class Dice {
public:
    Dice() = default;
    explicit Dice(std::initializer_list<int> seeds) {
        std::seed_seq sequence(seeds);
        engine_.seed(sequence);
    }

    /// Both ends are included.
    int between(std::int64_t low, std::int64_t high) {
        return static_cast<int>(low + static_cast<std::int64_t>(engine_() % (high - low + 1)));
    }
    int below(std::int64_t count) { return between(0, count - 1); }
    /// From 0 up to 1, with every digit of a double.
    double fraction() { return static_cast<double>(engine_() >> 11) * 0x1p-53; }
    bool one_in(int count) { return below(count) == 0; }

    template <class List>
    auto among(const List& options) {
        return *std::next(std::begin(options), below(std::ssize(options)));
    }
    template <class T>
    T among(std::initializer_list<T> options) {
        return among<std::initializer_list<T>>(options);
    }

    template <class List>
    List shuffled(List list) {
        for (auto k = std::ssize(list); k > 1; --k) std::swap(list[k - 1], list[below(k)]);
        return list;
    }

private:
    std::mt19937_64 engine_;
};

}  // namespace property
