#pragma once

#include <doctest/doctest.h>

#include <string>
#include <string_view>

#include "scratch_folder.hpp"
#include "vgpu/vgpu.hpp"

namespace vgpu::test {

/// Checks that a call throws `Error` with a message that holds `cause`.
template <class Call>
void check_refused(const Call& call, const std::string& cause) {
    std::string message = "no error";
    try {
        call();
    } catch (const Error& error) {
        message = error.what();
    }
    INFO("wanted: ", cause, "\ngot: ", message);
    CHECK(message.find(cause) != std::string::npos);
}

}  // namespace vgpu::test
