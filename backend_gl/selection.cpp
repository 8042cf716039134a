#include "backend_gl/selection.hpp"

#include <algorithm>
#include <iterator>

#include "ir/base/errors.hpp"
#include "runtime/log.hpp"

namespace vgpu::gl {
namespace {

using Routes = std::vector<Route>;

/// Routes that leave the choice of a driver to the system.
Routes system_routes() { return {egl_surfaceless(), hidden_window()}; }

/// The routes to each adapter: EGL's devices or, without any, the system's one choice.
std::vector<Routes> adapter_routes() {
    std::vector<Routes> adapters;
    for (Route& device : egl_devices()) adapters.push_back({std::move(device)});
    if (adapters.empty()) adapters.push_back(system_routes());
    return adapters;
}

/// Tries routes in turn, and keeps the reason for each refusal.
class Search {
public:
    explicit Search(std::optional<Api> api)
        : apis_(api ? std::vector{*api} : std::vector{Api::desktop, Api::es}) {}

    std::unique_ptr<Driver> first_of(const Routes& routes, bool allow_software) {
        for (const Route& route : routes) {
            auto driver = open(route);
            if (driver == nullptr) continue;
            if (allow_software || !driver->info().software) return driver;
            refuse(fmt::format("{}: {} is a software driver", route.name, driver->info().description));
        }
        return nullptr;
    }

    void refuse(const std::string& reason) {
        if (refusals_.find(reason) != std::string::npos) return;
        refusals_ += (refusals_.empty() ? "" : "; ") + reason;
    }

    const std::string& refusals() const { return refusals_; }

    std::string wanted() const {
        std::string names;
        for (const Api api : apis_) {
            const auto [name, major, minor] = version_of(api);
            names += fmt::format("{}{} {}.{}", names.empty() ? "" : " or ", name, major, minor);
        }
        return names;
    }

private:
    std::unique_ptr<Driver> open(const Route& route) {
        for (const Api api : apis_) {
            try {
                auto driver = std::make_unique<Driver>(route, api);
                runtime::log_debug(fmt::format("{} gives {}", route.name, driver->info().description));
                return driver;
            } catch (const Error& error) {
                refuse(fmt::format("{}: {}", route.name, error.what()));
            }
        }
        return nullptr;
    }

    std::vector<Api> apis_;
    std::string refusals_;
};

Routes then_system_routes(Routes routes) {
    std::ranges::move(system_routes(), std::back_inserter(routes));
    return routes;
}

std::unique_ptr<Driver> open_best(Search& search, bool allow_software) {
    Routes hardware;
    Routes software;
    for (Route& device : egl_devices()) (device.software ? software : hardware).push_back(std::move(device));

    // Starting a software driver only to turn it down would slow every program on a machine without a GPU.
    if (hardware.empty() && !software.empty()) {
        search.refuse("EGL lists only a software driver");
    } else if (auto driver = search.first_of(then_system_routes(hardware), false)) {
        return driver;
    }
    return allow_software ? search.first_of(then_system_routes(software), true) : nullptr;
}

std::unique_ptr<Driver> open_adapter(Search& search, int index, bool allow_software) {
    const std::vector<Routes> adapters = adapter_routes();
    if (index < 0 || index >= std::ssize(adapters)) {
        fail("there is no GL adapter {}: the last one is {}", index, adapters.size() - 1);
    }
    return search.first_of(adapters[index], allow_software);
}

Adapter probe(const Routes& routes) {
    Adapter adapter;
    for (const Api api : {Api::desktop, Api::es}) {
        Search search(api);
        const auto driver = search.first_of(routes, true);
        if (!adapter.desktop) adapter.description = driver ? driver->info().description : search.refusals();
        if (driver == nullptr) continue;
        adapter.software = driver->info().software;
        (api == Api::es ? adapter.es : adapter.desktop) = true;
    }
    return adapter;
}

}  // namespace

std::unique_ptr<Driver> open_driver(const Request& request) {
    Search search(request.api);
    auto driver = request.adapter ? open_adapter(search, *request.adapter, request.allow_software)
                                  : open_best(search, request.allow_software);
    if (driver == nullptr) fail("no GPU offers {} ({})", search.wanted(), search.refusals());
    return driver;
}

std::vector<Adapter> probe_adapters() {
    std::vector<Adapter> adapters;
    for (const Routes& routes : adapter_routes()) adapters.push_back(probe(routes));
    if (egl_devices().empty() && !adapters[0].desktop && !adapters[0].es) return {};
    return adapters;
}

}  // namespace vgpu::gl
