#include <cmath>
#include <cstdlib>
#include <future>
#include <vgpu/window.hpp>

#include "api/support.hpp"
#include "scratch_folder.hpp"

// After vgpu, since Xlib's macros take common names.
#include <X11/Xlib.h>
#include <X11/Xutil.h>
#include <X11/keysym.h>

namespace {

using namespace std::chrono_literals;

/// Looks at the screen and presses keys, through a connection of its own.
class User {
public:
    User() { REQUIRE(display_ != nullptr); }

    /// Waits for a window with this title to be on the screen.
    ::Window find(const std::string& title) const {
        for (int attempt = 0; attempt < 6000; ++attempt, std::this_thread::sleep_for(10ms)) {
            ::Window root = 0, parent = 0, *children = nullptr;
            unsigned count = 0;
            XQueryTree(display_.get(), DefaultRootWindow(display_.get()), &root, &parent, &children, &count);
            const std::vector<::Window> windows(children, children + count);
            XFree(children);
            for (const ::Window window : windows) {
                if (title_if_seen(window) == title) return window;
            }
        }
        FAIL("no window is called ", title);
        return 0;
    }

    void press(const std::string& title, KeySym key) {
        XEvent event{.xkey = {.window = find(title), .keycode = XKeysymToKeycode(display_.get(), key)}};
        for (const int type : {KeyPress, KeyRelease}) {
            event.type = type;
            event.xkey.time = time_ += 100;  // GLFW takes presses in quick succession for one.
            XSendEvent(display_.get(), event.xkey.window, False, 0, &event);
        }
        XSync(display_.get(), False);
    }

    /// The window's pixels, as (height, width, 3).
    Array look(const std::string& title, int width, int height) const {
        XImage* image = XGetImage(display_.get(), find(title), 0, 0, width, height, AllPlanes, ZPixmap);
        std::vector<int> channels;
        for (int k = 0; k < width * height; ++k) {
            for (const int shift : {16, 8, 0})
                channels.push_back(static_cast<int>(XGetPixel(image, k % width, k / width) >> shift & 255));
        }
        XDestroyImage(image);
        return vg::array(channels, {height, width, 3}).to("cpu");
    }

private:
    std::string title_if_seen(::Window window) const {
        XWindowAttributes attributes{};
        char* name = nullptr;
        XGetWindowAttributes(display_.get(), window, &attributes);
        if (attributes.map_state != IsViewable || XFetchName(display_.get(), window, &name) == 0) return "";
        std::string title = name;
        XFree(name);
        return title;
    }

    std::unique_ptr<Display, int (*)(Display*)> display_{XOpenDisplay(nullptr), XCloseDisplay};
    Time time_ = 0;
};

TEST_CASE_FIXTURE(User, "the screen shows what save_image writes, in the middle of the window") {
    const vg::test::ScratchFolder folder;
    vg::Window window("picture", 40, 20);
    const auto check_picture = [&](const Array& a, const vg::ImageOptions& options) {
        vg::save_image(folder / "a.png", a, options);
        const Array saved = vg::reshape(vg::load_image(folder / "a.png").to("cpu"), {10, 15, -1});
        const Array expected = vg::repeat(vg::repeat(saved, 2, 0), 2, 1);
        // The second frame is drawn only when the first has reached the screen.
        CHECK((window.show(a, options) && window.show(a, options)));
        const Array screen = look("picture", 40, 20);
        CHECK(vg::max(vg::abs(screen(slice(), slice(5, 35)) - expected)).item<int>() <= 3);
        CHECK_FALSE(vg::any(screen(slice(), slice(0, 5))));
    };
    const Array ramp = vg::reshape(vg::arange(150.f), {10, 15});
    check_picture(ramp, {});
    Array field = ramp.to(window.device()) - 60;
    field(2, 3) = NAN;
    field(4, 5) = INFINITY;
    check_picture(field, {.colormap = vg::Colormap::inferno});
    check_picture(field, {.colormap = vg::Colormap::coolwarm, .low = -20, .high = 20});
    check_picture(field > 0, {});
    const Array times = ramp.astype(vg::int32) + 1'700'000'000;
    check_picture(times, {});
    check_picture(times, {.low = 1'700'000'020, .high = 1'700'000'090});
    check_picture(vg::stack({ramp / 150, 1 - ramp / 150, ramp / 600}, -1), {});
    CHECK(window.show(vg::ones({3, 40'000})));
    CHECK_ERROR(window.show(vg::ones({5})),
                "show: an image has the shape (height, width) or (height, width, 1 to 4), not (5,)");
}

TEST_CASE_FIXTURE(User, "space pauses and resumes, and Q closes") {
    vg::Window window("keys", 20, 20);
    const Array a = vg::ones({2, 2});
    press("keys", XK_space);
    std::atomic<bool> resumed = false;
    auto user = std::async(std::launch::async, [&] {
        find("keys (paused)");
        resumed = true;
        press("keys (paused)", XK_space);
    });
    CHECK(window.show(a));
    CHECK(resumed);
    user.get();

    press("keys", XK_q);
    window.wait();
    CHECK_FALSE(window.show(a));
}

#ifdef VGPU_HEAT
TEST_CASE_FIXTURE(User, "an example with --show waits for the user, and still writes its picture") {
    const vg::test::ScratchFolder folder;
    const auto picture = folder / "heat.png";
    const std::string command =
        "env -u VGPU_DEVICE '" VGPU_HEAT "' --show --size 64 --steps 200 --output '" + picture + "'";
    // NOLINTNEXTLINE(bugprone-command-processor)
    auto status = std::async(std::launch::async, [&] { return std::system(command.c_str()); });
    while (!std::filesystem::exists(picture) && status.wait_for(10ms) != std::future_status::ready) continue;
    CHECK(vg::max(look("heat", 768, 768)).item<int>() > 200);
    press("heat", XK_Escape);
    CHECK(status.get() == 0);
}
#endif

}  // namespace
