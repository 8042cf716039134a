#include "backend_gl/timer.hpp"

#include <utility>

namespace vgpu::gl {
namespace {

using Time = runtime::Timer::Time;

/// Whether the GPU's clock has jumped since the last call, as it may when a mobile GPU saves power.
bool was_disjoint(const Driver& driver) {
    GLint disjoint = 0;
    if (driver.info().api == Api::es) driver.gl.GetIntegerv(GL_GPU_DISJOINT_EXT, &disjoint);
    return disjoint != 0;
}

/// The marks of a timer. It lives on the context's thread, and its queries go with the context.
class Queries {
public:
    void mark(const Driver& driver) {
        if (used_ == 0) was_disjoint(driver);  // What came before does not matter.
        if (used_ == names_.size()) driver.gl.GenQueries(1, &names_.emplace_back());
        driver.gl.QueryCounter(names_[used_++], GL_TIMESTAMP);
    }

    std::vector<Time> collect(Engine& engine) {
        // One more mark, on an idle GPU, relates its clock to the host's.
        engine.finish();
        mark(engine.driver());
        const GLuint64 device_now = result(engine.driver(), names_[--used_]);
        const Time now = std::chrono::steady_clock::now();

        std::vector<Time> times;
        for (const GLuint query : std::span(names_).first(std::exchange(used_, 0)))
            times.push_back(now - std::chrono::nanoseconds(device_now - result(engine.driver(), query)));
        if (was_disjoint(engine.driver())) times.clear();
        return times;
    }

private:
    static GLuint64 result(const Driver& driver, GLuint query) {
        GLuint64 nanoseconds = 0;
        driver.gl.GetQueryObjectui64v(query, GL_QUERY_RESULT, &nanoseconds);
        return nanoseconds;
    }

    std::vector<GLuint> names_;
    std::size_t used_ = 0;
};

class QueryTimer final : public runtime::Timer {
public:
    explicit QueryTimer(std::shared_ptr<Worker> worker) : worker_(std::move(worker)) {}

    void mark() override {
        worker_->post([&](Command& command) {
            command.kind = Command::Kind::call;
            command.call = [queries = queries_](Engine& engine) { queries->mark(engine.driver()); };
        });
    }

    std::vector<Time> collect() override {
        std::vector<Time> times;
        worker_->call([&](Engine& engine) { times = queries_->collect(engine); });
        return times;
    }

private:
    std::shared_ptr<Worker> worker_;
    std::shared_ptr<Queries> queries_ = std::make_shared<Queries>();
};

}  // namespace

std::unique_ptr<runtime::Timer> make_query_timer(std::shared_ptr<Worker> worker) {
    return std::make_unique<QueryTimer>(std::move(worker));
}

}  // namespace vgpu::gl
