#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <vector>

#include "ir/graph/graph.hpp"
#include "runtime/cache/lru.hpp"

namespace vgpu::runtime {

/// Notices a program that needs new kernels again and again, and finds what keeps changing.
/// Evaluations that use the same kinds of operation are taken for one line of the program.
class RecompileWatch {
public:
    /// Takes an evaluation that needed a new kernel. Warns once for each cause.
    void note(const ir::Graph& graph, const std::string& device);

    const std::vector<std::string>& warnings() const { return warnings_; }

private:
    enum class Cause : std::uint8_t { length, wiring, types, shapes, kept, variety };
    static constexpr std::size_t causes = 6;

    /// The evaluations with one set of operations.
    struct Family {
        ir::Graph last;
        int count = 0;
        std::array<int, causes> votes{};
        std::array<std::string, causes> examples;
    };

    static std::pair<Cause, std::string> compare(const ir::Graph& before, const ir::Graph& now);
    void warn(Cause cause, const std::string& message);

    LruCache<std::shared_ptr<Family>> families_{16};
    std::int64_t count_ = 0;
    std::array<bool, causes> warned_{};
    std::vector<std::string> warnings_;
};

}  // namespace vgpu::runtime
