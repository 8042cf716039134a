// Compiles shader files one by one. After whatever the driver prints for each, it prints the file and the
// processor's seconds, which other work on the machine does not stretch.

#include <ctime>
#include <fstream>
#include <iostream>
#include <span>
#include <sstream>

#include "backend_gl/worker.hpp"

int main(int argc, char** argv) try {
    using namespace vgpu::gl;
    const auto worker = Worker::start({});
    constexpr int most_buffers = 16;
    DispatchCommand dispatch{.groups = 1, .is_counted = worker->info().limits.counts_groups};
    worker->call([&](Engine& engine) { dispatch.buffers.assign(most_buffers, engine.create_buffer(256)); });
    for (const char* path : std::span(argv, argc).subspan(1)) {
        std::ostringstream source;
        source << std::ifstream(path).rdbuf();
        const std::clock_t start = std::clock();
        worker->call([&](Engine& engine) {
            dispatch.program =
                engine.add_program(LinkedProgram::compile(engine.driver(), {.source = source.str()}));
            engine.dispatch(dispatch);  // The Raspberry Pi's driver compiles only now.
            engine.finish();
        });
        const double seconds = static_cast<double>(std::clock() - start) / CLOCKS_PER_SEC;
        std::cerr << "compiled " << path << " in " << seconds << " s\n";
    }
    worker->stop();
} catch (const std::exception& error) {
    std::cerr << error.what() << '\n';
    return 1;
}
