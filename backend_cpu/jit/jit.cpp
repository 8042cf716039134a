#include "backend_cpu/jit/jit.hpp"

#include "backend_cpu/jit/background.hpp"
#include "backend_cpu/jit/c_compiler.hpp"
#include "backend_cpu/machine/isa.hpp"
#include "codegen/c/printer.hpp"
#include "ir/base/errors.hpp"
#include "runtime/cache/disk_cache.hpp"
#include "runtime/inspect/counters.hpp"
#include "runtime/inspect/dump.hpp"
#include "runtime/log.hpp"
#include "runtime/os/shared_library.hpp"
#include "runtime/settings.hpp"

namespace vgpu::cpu {
namespace {

/// A compiler that has failed this often in a row is not asked again.
constexpr int tolerated_failures = 3;

std::string source_of(const BlockFunction& function) {
    return codegen::print_c(function.source(), info(host_isa()).vector_bytes);
}

void install(std::span<const std::byte> image, BlockFunction& function) {
    const auto library = std::make_shared<os::SharedLibrary>(image);
    function.set_native((*library)[codegen::c_entry_point], library);
}

}  // namespace

class Jit::Toolchain {
public:
    Toolchain(const std::string& name, std::chrono::milliseconds time_limit)
        : name_(name), compiler_(name, time_limit) {}

    bool load(BlockFunction& function) const {
        if (!compiler_.found()) return false;
        const auto image =
            runtime::disk_cache().load({function.source().hash, compiler_.identity(), source_of(function)});
        if (!image) return false;
        try {
            install(*image, function);
        } catch (const Error& error) {
            runtime::log_debug(error.what());
            return false;
        }
        ++runtime::counters().disk_hits;
        return true;
    }

    void compile(BlockFunction& function, const std::atomic<bool>& cancelled) {
        if (failures_ >= tolerated_failures) return;
        try {
            if (!compiler_.found()) fail("there is no C compiler named '{}'", name_);
            const std::string source = source_of(function);
            const std::vector<std::byte> image = compiler_.build(source, cancelled);
            install(image, function);
            runtime::disk_cache().store({function.source().hash, compiler_.identity(), source}, image);
            failures_ = 0;
            ++runtime::counters().compiles;
        } catch (const std::exception& error) {
            ++failures_;
            const auto log = cancelled || warned_.exchange(true) ? runtime::log_debug : runtime::log_warning;
            log(fmt::format("CPU kernels stay in the interpreter, which is slower: {}", error.what()));
        }
    }

private:
    const std::string name_;
    const CCompiler compiler_;
    std::atomic<int> failures_ = 0;
    std::atomic<bool> warned_ = false;
};

void dump_c_source(const BlockFunction& function) {
    if (!runtime::settings().dump_dir.empty())
        runtime::dump_source(function.source().hash, "c", source_of(function));
}

Jit::Jit(const std::string& compiler, std::chrono::milliseconds time_limit)
    : toolchain_(std::make_shared<Toolchain>(compiler, time_limit)) {}

bool Jit::load(BlockFunction& function) const { return toolchain_->load(function); }

void Jit::compile(BlockFunction& function) const { toolchain_->compile(function, false); }

void Jit::compile_in_background(const std::shared_ptr<BlockFunction>& function) const {
    run_in_background([toolchain = toolchain_, weak = std::weak_ptr(function)](const auto& cancelled) {
        if (const auto wanted = weak.lock()) toolchain->compile(*wanted, cancelled);
    });
}

}  // namespace vgpu::cpu
