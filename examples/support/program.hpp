#pragma once

#include <fmt/core.h>

#include <functional>
#include <memory>
#include <string>
#include <string_view>
#include <vgpu/vgpu.hpp>

namespace vg = vgpu;

namespace example {

enum class Picture : bool { no, yes };

/// What all examples share: a command line with --help, --device, --dump-glsl, --report, --output and
/// --show, and checks that decide the exit status.
class Program {
public:
    Program(const std::string& name, const std::string& description, Picture picture = Picture::yes);
    ~Program();

    // An option's default is the value that its variable has now.
    void option(const std::string& flag, int& count, const std::string& help, int least = 1);
    void option(const std::string& flag, double& positive, const std::string& help);
    void option(const std::string& flag, std::string& text, const std::string& help);

    /// Reads the command line and calls `solve`. Gives 0 unless something throws or a check fails.
    int run(int argc, char** argv, const std::function<void()>& solve);

    /// With --dump-glsl, prints the shaders that compute `a`. Only the first call prints.
    void dump_glsl(const vg::Array& a);
    /// With --show, draws a frame. If the user has closed the window, the program ends.
    void show(const vg::Array& a, const vg::ImageOptions& options = {});
    /// With --show, the picture also stays on the screen until the user closes it.
    void save_picture(const vg::Array& a, const vg::ImageOptions& options = {});

    // These print their verdict. NaN never passes.
    void check_near(std::string_view what, double value, double expected, double tolerance);
    void check_at_most(std::string_view what, double value, double limit);
    void check_at_least(std::string_view what, double value, double limit);

private:
    void record(std::string_view what, double value, std::string_view expectation, bool passed);

    struct State;
    std::unique_ptr<State> state_;
};

/// Ends the program with a message about its input.
template <class... Args>
[[noreturn]] void refuse(fmt::format_string<Args...> message, Args&&... args) {
    throw vg::Error(fmt::format(message, std::forward<Args>(args)...));
}

/// Reads a .npy file of any type as float32, or as float64 if that is what it holds.
vg::Array load_field(const std::string& path);

}  // namespace example
