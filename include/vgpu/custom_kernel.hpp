#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "vgpu/array.hpp"

namespace vgpu {

/// Your own GLSL as an operation on arrays. It is lazy and cached like any other, and cheap to copy.
class CustomKernel {
    struct State;

public:
    /// The type is float32, int32, uint32 or float64.
    struct Parameter {
        std::string name;
        DType type = float32;
    };

    /// What the CPU function gets. It is valid until the function returns.
    /// A name or a type that the kernel does not have throws.
    class Call {
    public:
        std::int64_t invocations() const { return invocations_; }

        template <detail::Element T>
        std::span<const T> input(std::string_view name) const {
            return elements<T>(Role::input, name);
        }
        template <detail::Element T>
        std::span<T> output(std::string_view name) const {
            return elements<T>(Role::output, name);
        }
        template <detail::Element T>
        T scalar(std::string_view name) const {
            return elements<T>(Role::scalar, name)[0];
        }

    private:
        friend CustomKernel;
        enum class Role : std::uint8_t { output, input, scalar };

        Call(const State& kernel, std::int64_t invocations, std::span<const std::span<std::byte>> bytes)
            : kernel_(&kernel), invocations_(invocations), bytes_(bytes) {}

        std::span<std::byte> find(Role role, std::string_view name, DType type) const;
        template <class T>
        std::span<T> elements(Role role, std::string_view name) const {
            const std::span<std::byte> bytes = find(role, name, detail::dtype_of<T>());
            return {reinterpret_cast<T*>(bytes.data()), bytes.size() / sizeof(T)};
        }

        const State* kernel_;
        std::int64_t invocations_;
        std::span<const std::span<std::byte>> bytes_;
    };

    struct Definition {
        std::string name = "kernel";  ///< For errors and `explain`.
        std::vector<Parameter> inputs = {};
        std::vector<Parameter> outputs = {};
        std::vector<Parameter> scalars = {};
        int group_size = 64;
        /// A compute shader without its #version and its layout. Each array `a` is declared for it as `a[]`
        /// with `int a_size`, each scalar as a uniform, and so is `int invocations`.
        std::string glsl = {};
        /// Does the work of all invocations, where there is no GPU to run the GLSL.
        std::function<void(const Call&)> cpu = {};
    };

    struct Arguments {
        std::int64_t invocations = -1;  ///< Must be given. A GPU rounds it up to whole groups.
        std::vector<Array> inputs = {};
        std::vector<Array> outputs = {};  ///< The value that each output starts with.
        std::vector<detail::Scalar> scalars = {};
    };

    explicit CustomKernel(const Definition& definition);
    // A move copies, so that no kernel is ever empty.
    CustomKernel(const CustomKernel&) = default;
    CustomKernel& operator=(const CustomKernel&) = default;

    /// The outputs as the kernel leaves them. No argument changes.
    [[nodiscard]] std::vector<Array> operator()(const Arguments& arguments) const;

private:
    std::shared_ptr<const State> kernel_;
};

}  // namespace vgpu
