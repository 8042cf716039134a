#pragma once

#include <cstdint>
#include <memory>
#include <vector>

namespace vgpu::cpu {

/// The powers of exp(-2 pi i / n). For a large n, each is the product of an entry from each of two short
/// tables.
class RootsOfUnity {
public:
    struct Root {
        double re;
        double im;
    };

    explicit RootsOfUnity(std::int64_t n);
    /// Tables that were asked for lately are kept.
    static std::shared_ptr<const RootsOfUnity> of(std::int64_t n);

    Root operator[](std::int64_t power) const {
        const Root a = coarse_[power >> shift_];
        if (shift_ == 0) return a;
        const Root b = fine_[power & ((std::int64_t{1} << shift_) - 1)];
        return {a.re * b.re - a.im * b.im, a.re * b.im + a.im * b.re};
    }

private:
    int shift_;
    std::vector<Root> coarse_;
    std::vector<Root> fine_;
};

}  // namespace vgpu::cpu
