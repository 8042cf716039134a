#include <EGL/egl.h>
#include <EGL/eglext.h>

#include <string_view>

#include "backend_gl/context/context.hpp"
#include "ir/base/errors.hpp"
#include "runtime/log.hpp"
#include "runtime/os/files.hpp"
#include "runtime/os/shared_library.hpp"

namespace vgpu::gl {
namespace {

struct Egl {
    os::SharedLibrary library{"libEGL.so.1"};
    PFNEGLGETPROCADDRESSPROC get_proc_address = library["eglGetProcAddress"];
    PFNEGLGETERRORPROC get_error = library["eglGetError"];
    PFNEGLQUERYSTRINGPROC query_string = library["eglQueryString"];
    PFNEGLINITIALIZEPROC initialize = library["eglInitialize"];
    PFNEGLBINDAPIPROC bind_api = library["eglBindAPI"];
    PFNEGLCREATECONTEXTPROC create_context = library["eglCreateContext"];
    PFNEGLDESTROYCONTEXTPROC destroy_context = library["eglDestroyContext"];
    PFNEGLMAKECURRENTPROC make_current = library["eglMakeCurrent"];
    PFNEGLRELEASETHREADPROC release_thread = library["eglReleaseThread"];
};

const Egl& egl() {
    static const Egl functions;
    return functions;
}

template <class Pointer>
Pointer extension_function(const char* name) {
    const auto function = egl().get_proc_address(name);
    if (function == nullptr) fail("EGL has no {}", name);
    return reinterpret_cast<Pointer>(function);
}

bool lists(const char* extensions, std::string_view name) {
    return extensions != nullptr &&
           fmt::format(" {} ", extensions).find(fmt::format(" {} ", name)) != std::string::npos;
}

void require_extension(std::string_view name) {
    if (!lists(egl().query_string(EGL_NO_DISPLAY, EGL_EXTENSIONS), name)) fail("no driver offers {}", name);
}

/// A display is never terminated, since that would destroy the application's contexts on it too.
EGLDisplay open_display(EGLenum platform, void* device) {
    const auto get_display = extension_function<PFNEGLGETPLATFORMDISPLAYEXTPROC>("eglGetPlatformDisplayEXT");
    EGLDisplay display = get_display(platform, device, nullptr);
    if (display == EGL_NO_DISPLAY || egl().initialize(display, nullptr, nullptr) == EGL_FALSE) {
        fail("the driver does not start (EGL error {:#x})", egl().get_error());
    }
    return display;
}

EGLContext create_context(EGLDisplay display, Api api, bool report_resets) {
    const ApiVersion version = version_of(api);
    std::vector<EGLint> attributes{EGL_CONTEXT_MAJOR_VERSION, version.major, EGL_CONTEXT_MINOR_VERSION,
                                   version.minor};
    if (report_resets) {
        attributes.push_back(api == Api::es ? EGL_CONTEXT_OPENGL_RESET_NOTIFICATION_STRATEGY_EXT
                                            : EGL_CONTEXT_OPENGL_RESET_NOTIFICATION_STRATEGY_KHR);
        attributes.push_back(EGL_LOSE_CONTEXT_ON_RESET);
    }
    attributes.push_back(EGL_NONE);
    if (egl().bind_api(api == Api::es ? EGL_OPENGL_ES_API : EGL_OPENGL_API) == EGL_FALSE) {
        return EGL_NO_CONTEXT;
    }
    return egl().create_context(display, EGL_NO_CONFIG_KHR, EGL_NO_CONTEXT, attributes.data());
}

class EglContext final : public Context {
public:
    EglContext(EGLDisplay display, Api api)
        : display_(display), context_(create_context(display, api, true)) {
        if (context_ == EGL_NO_CONTEXT) context_ = create_context(display, api, false);
        if (context_ == EGL_NO_CONTEXT) fail("the driver refuses (EGL error {:#x})", egl().get_error());
        if (egl().make_current(display_, EGL_NO_SURFACE, EGL_NO_SURFACE, context_) == EGL_FALSE) {
            egl().destroy_context(display_, context_);
            fail("the driver needs a window");
        }
    }

    ~EglContext() override {
        egl().make_current(display_, EGL_NO_SURFACE, EGL_NO_SURFACE, EGL_NO_CONTEXT);
        egl().destroy_context(display_, context_);
        egl().release_thread();
    }

    Function find_function(const char* name) const override { return egl().get_proc_address(name); }

private:
    EGLDisplay display_;
    EGLContext context_;
};

const char* device_string(EGLDeviceEXT device, EGLint name) {
    return extension_function<PFNEGLQUERYDEVICESTRINGEXTPROC>("eglQueryDeviceStringEXT")(device, name);
}

bool device_has(EGLDeviceEXT device, std::string_view extension) {
    return lists(device_string(device, EGL_EXTENSIONS), extension);
}

/// Mesa would complain on standard error, and not say what to do. NVIDIA's driver does not need the node.
void require_access(EGLDeviceEXT device) {
    if (device_has(device, "EGL_NV_device_cuda") || !device_has(device, "EGL_EXT_device_drm_render_node")) {
        return;
    }
    const char* node = device_string(device, EGL_DRM_RENDER_NODE_FILE_EXT);
    if (node != nullptr && !os::may_read_and_write(node)) {
        fail("cannot open {}; join the group that owns it", node);
    }
}

std::vector<EGLDeviceEXT> query_devices() {
    require_extension("EGL_EXT_platform_device");
    const auto query = extension_function<PFNEGLQUERYDEVICESEXTPROC>("eglQueryDevicesEXT");
    std::vector<EGLDeviceEXT> devices(64);
    EGLint count = 0;
    query(static_cast<EGLint>(devices.size()), devices.data(), &count);
    devices.resize(count);
    return devices;
}

}  // namespace

std::vector<Route> egl_devices() {
    std::vector<Route> routes;
    try {
        for (EGLDeviceEXT device : query_devices()) {
            const auto open = [device](Api api) {
                require_access(device);
                return std::make_unique<EglContext>(open_display(EGL_PLATFORM_DEVICE_EXT, device), api);
            };
            routes.push_back({.name = fmt::format("EGL device {}", routes.size()),
                              .software = device_has(device, "EGL_MESA_device_software"),
                              .open = open});
        }
    } catch (const Error& error) {
        runtime::log_debug(fmt::format("EGL lists no devices: {}", error.what()));
    }
    return routes;
}

Route egl_surfaceless() {
    const auto open = [](Api api) {
        require_extension("EGL_MESA_platform_surfaceless");
        return std::make_unique<EglContext>(open_display(EGL_PLATFORM_SURFACELESS_MESA, nullptr), api);
    };
    return {.name = "surfaceless EGL", .open = open};
}

}  // namespace vgpu::gl
