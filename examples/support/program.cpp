#include "program.hpp"

#include <CLI/App.hpp>
#include <CLI/Config.hpp>
#include <CLI/Formatter.hpp>
#include <chrono>
#include <cmath>
#include <cstdlib>
#include <filesystem>
#include <optional>
#include <vgpu/window.hpp>

namespace example {
namespace {

/// Accepts the finite numbers for which `holds` is true.
CLI::Validator number_that(const std::string& rule, const std::function<bool(double)>& holds) {
    const auto judge = [=](const std::string& text) {
        char* end = nullptr;
        const double number = std::strtod(text.c_str(), &end);
        const bool valid = *end == '\0' && std::isfinite(number) && holds(number);
        return valid ? std::string() : fmt::format("'{}' is not {}", text, rule);
    };
    return {judge, ""};
}

/// Finds a mistyped folder before the work, not after it.
std::string judge_output(const std::string& path) {
    const std::filesystem::path folder = std::filesystem::path(path).parent_path();
    return folder.empty() ? "" : CLI::ExistingDirectory(folder.string());
}

struct WindowClosed {};

}  // namespace

struct Program::State {
    State(const std::string& name, const std::string& description)
        : app(description, name), output(name + ".png") {}

    CLI::App app;
    std::string device;
    std::string output;
    bool dump_glsl = false;
    bool report = false;
    bool show = false;
    bool failed = false;
    std::optional<vg::Window> window;
};

Program::Program(const std::string& name, const std::string& description, Picture picture)
    : state_(std::make_unique<State>(name, description)) {
    CLI::App& app = state_->app;
    app.add_option("--device", state_->device,
                   "auto, cpu, gl, gles or gl:N; by default VGPU_DEVICE, or auto");
    app.add_flag("--dump-glsl", state_->dump_glsl, "Print the shaders of the main computation");
    app.add_flag("--report", state_->report, "Print what ran on which device");
    if (picture == Picture::yes) {
        app.add_option("--output", state_->output, "The PNG file to write")
            ->capture_default_str()
            ->check(judge_output);
        app.add_flag("--show", state_->show, "Watch in a window: space pauses, and Escape quits");
    }
}

Program::~Program() = default;

void Program::option(const std::string& flag, int& count, const std::string& help, int least) {
    const std::string rule = fmt::format("a whole number of at least {}", least);
    state_->app.add_option(flag, count, help)
        ->capture_default_str()
        ->check(number_that(rule,
                            [=](double number) { return number >= least && number == std::floor(number); }));
}

void Program::option(const std::string& flag, double& positive, const std::string& help) {
    CLI::Option* added = state_->app.add_option(flag, positive, help);
    added->check(number_that("a positive number", [](double number) { return number > 0; }));
    if (positive > 0) added->capture_default_str();
}

void Program::option(const std::string& flag, std::string& text, const std::string& help) {
    state_->app.add_option(flag, text, help);
}

int Program::run(int argc, char** argv, const std::function<void()>& solve) {
    try {
        state_->app.parse(argc, argv);
        if (state_->show) {
            const vg::Window& window = state_->window.emplace(state_->app.get_name());
            if (state_->device.empty() && std::getenv("VGPU_DEVICE") == nullptr)
                state_->device = window.device();
        }
        if (!state_->device.empty()) vg::set_default_device(state_->device);
        fmt::print("device: {}\n", vg::default_device());
        const auto start = std::chrono::steady_clock::now();
        solve();
        const std::chrono::duration<double> time = std::chrono::steady_clock::now() - start;
        fmt::print("took {:.2f} s\n{}", time.count(), state_->report ? vg::report() : "");
        std::fflush(stdout);
        if (state_->window) state_->window->wait();
        return state_->failed ? EXIT_FAILURE : EXIT_SUCCESS;
    } catch (const WindowClosed&) {
        fmt::print("stopped, since the window was closed\n");
        return state_->failed ? EXIT_FAILURE : EXIT_SUCCESS;
    } catch (const CLI::ParseError& error) {
        return state_->app.exit(error) == 0 ? EXIT_SUCCESS : EXIT_FAILURE;
    } catch (const std::exception& error) {
        std::fflush(stdout);
        fmt::print(stderr, "{}: {}\n", state_->app.get_name(), error.what());
        return EXIT_FAILURE;
    }
}

void Program::dump_glsl(const vg::Array& a) {
    if (std::exchange(state_->dump_glsl, false)) fmt::print("{}\n", vg::glsl(a));
}

void Program::show(const vg::Array& a, const vg::ImageOptions& options) {
    if (state_->window && !state_->window->show(a, options)) throw WindowClosed{};
}

void Program::save_picture(const vg::Array& a, const vg::ImageOptions& options) {
    if (state_->window) state_->window->show(a, options);
    vg::save_image(state_->output, a, options);
    fmt::print("wrote {}\n", state_->output);
}

void Program::check_near(std::string_view what, double value, double expected, double tolerance) {
    record(what, value, fmt::format("{:.6g} +- {:.2g}", expected, tolerance),
           std::abs(value - expected) <= tolerance);
}

void Program::check_at_most(std::string_view what, double value, double limit) {
    record(what, value, fmt::format("at most {:.3g}", limit), value <= limit);
}

void Program::check_at_least(std::string_view what, double value, double limit) {
    record(what, value, fmt::format("at least {:.3g}", limit), value >= limit);
}

void Program::record(std::string_view what, double value, std::string_view expectation, bool passed) {
    fmt::print("{}: {:.6g} (expected {}) {}\n", what, value, expectation, passed ? "ok" : "FAILED");
    if (!passed) state_->failed = true;
}

vg::Array load_field(const std::string& path) {
    const vg::Array field = vg::load(path);
    if (field.size() == 0) refuse("{} holds no numbers", path);
    return field.dtype() == vg::float64 ? field : field.astype(vg::float32);
}

}  // namespace example
