#include "interpreter.hpp"

#include <atomic>
#include <csignal>
#include <thread>

#include "runtime/long_work.hpp"

namespace vgpu::python {
namespace {

struct ThreadState {
    bool may_unlock = false;
    PyThreadState* unlocked = nullptr;
    bool hears_interrupts = false;
};
thread_local constinit ThreadState this_thread;

std::atomic<bool> was_interrupted = false;
std::atomic<PyOS_sighandler_t> interpreters_handler = nullptr;
PyObject* package_items = nullptr;

void note_interrupt(int number) {
    was_interrupted = true;
    interpreters_handler.load()(number);
}

void unlock_for_long_work() {
    if (!this_thread.may_unlock || this_thread.unlocked != nullptr) return;
    // Asking the interpreter for signals needs its lock, which a thread may hold while it waits for this
    // evaluation.
    if (package_item("stops_at_interrupt")().is(nb::bool_(true))) {
        this_thread.hears_interrupts = true;
        interpreters_handler = PyOS_getsig(SIGINT);
        PyOS_setsig(SIGINT, note_interrupt);
    }
    this_thread.unlocked = PyEval_SaveThread();
}

/// An interpreter that is ending unwinds the daemon threads that ask for its lock. The destructors above this
/// call would turn that into an abort, so such a thread stays here instead.
void restore_thread(PyThreadState* state) {
    struct Trap {
        bool is_set = true;
        ~Trap() {
            while (is_set) std::this_thread::sleep_for(std::chrono::hours(1));
        }
    } trap;
    PyEval_RestoreThread(state);
    trap.is_set = false;
}

void lock_again() {
    this_thread.may_unlock = false;
    if (this_thread.unlocked == nullptr) return;
    if (std::exchange(this_thread.hears_interrupts, false)) {
        PyOS_setsig(SIGINT, interpreters_handler);
        was_interrupted = false;
    }
    restore_thread(std::exchange(this_thread.unlocked, nullptr));
}

}  // namespace

MayUnlock::MayUnlock() { this_thread.may_unlock = true; }
MayUnlock::~MayUnlock() { lock_again(); }
KeepsLock::KeepsLock() { lock_again(); }
KeepsLock::~KeepsLock() { this_thread.may_unlock = true; }

void watch_long_work() {
    static constexpr runtime::LongWorkHooks hooks{
        unlock_for_long_work, [] { return this_thread.hears_interrupts && was_interrupted; }};
    runtime::long_work_hooks = &hooks;
}

nb::handle package_item(const char* name) {
    PyObject* const item = PyDict_GetItemString(package_items, name);
    if (item == nullptr) throw nb::import_error("vgpu._core is only for the package vgpu: import that");
    return item;
}

void bind_package_items(nb::module_& module) {
    package_items = nb::dict().release().ptr();
    module.attr("package_items") = nb::handle(package_items);
}

}  // namespace vgpu::python
