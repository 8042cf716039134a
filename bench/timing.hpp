#pragma once

#include <algorithm>
#include <array>
#include <chrono>
#include <cstdint>
#include <functional>
#include <iomanip>
#include <sstream>
#include <string>
#include <vector>

// The method that every C++ contestant shares. python_peers.py has the same one.

namespace bench {

/// The same noise between 0.1 and 1.1 in every language.
inline std::vector<float> noise(std::int64_t count, std::uint32_t seed) {
    std::vector<float> values(count);
    for (std::int64_t i = 0; i < count; ++i) {
        std::uint32_t bits = (static_cast<std::uint32_t>(i) + seed * 40503U) * 2654435761U;
        bits = (bits ^ bits >> 15) * 2246822519U;
        values[i] = static_cast<float>(bits >> 8) * 0x1p-24F + 0.1F;
    }
    return values;
}

inline double seconds_of(const std::function<void()>& work) {
    const auto start = std::chrono::steady_clock::now();
    work();
    return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
}

/// The median time of a call, from rounds of about 20 ms that each end with `wait`, after a warm-up.
inline double median_seconds(const std::function<void()>& call, const std::function<void()>& wait) {
    const auto round = [&](int calls) {
        return seconds_of([&] {
            for (int k = 0; k < calls; ++k) call();
            wait();
        });
    };
    constexpr double warm_up_seconds = 1.5;  // A slow machine compiles a hot CPU kernel within this time.
    int calls = 1;
    for (double spent = 0; spent < warm_up_seconds;) {
        const double time = round(calls);
        spent += time;
        if (time < 0.01) calls *= 2;
    }
    std::array<double, 7> times{};
    for (double& time : times) time = round(calls) / calls;
    std::ranges::sort(times);
    return times[times.size() / 2];
}

/// Some elements of each output, as JSON, to tell whether two contestants computed the same arrays.
inline std::string samples(const std::vector<std::vector<float>>& outputs) {
    constexpr std::size_t sample_size = 256;
    std::ostringstream json;
    json << std::setprecision(9) << '[';
    for (const std::vector<float>& values : outputs) {
        json << (&values == outputs.data() ? "[" : ", [") << values.front() << ", " << values.back();
        for (std::uint64_t k = 1; k < sample_size - 1; ++k)
            json << ", " << values[k * k * 2654435761U % values.size()];
        json << ']';
    }
    json << ']';
    return json.str();
}

}  // namespace bench
