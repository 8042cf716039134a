#include "support.hpp"

#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <numeric>

namespace {

constexpr const char* child_variable = "VGPU_TEST_CHILD";

/// A filter that matches the current test case alone. In a filter, a comma would separate two names.
std::string current_test_filter() {
    std::string name = doctest::getContextOptions()->currentTest->m_name;
    for (char& letter : name) letter = letter == ',' ? '?' : letter;
    return "--test-case=" + name;
}

}  // namespace

Values repeated(const Values& pattern, int times) {
    Values values;
    for (int k = 0; k < times; ++k) values.insert(values.end(), pattern.begin(), pattern.end());
    return values;
}

Values counting(int length, double first) {
    Values values(length);
    std::iota(values.begin(), values.end(), first);
    return values;
}

Array stored(const Values& values, vg::DType type) {
    // Converting on the host keeps float64 away from devices that lack it.
    const auto as = [&]<class T>(T) {
        return vg::array(std::vector<T>(values.begin(), values.end()), {values.size()});
    };
    if (type == vg::float64) return as(double{});
    return evaluated((type == vg::float32 ? as(float{}) : as(std::int32_t{})).astype(type));
}

Array evaluated(Array a) {
    vg::eval(a);
    return a;
}

bool on_gl() { return environment("VGPU_DEVICE").starts_with("gl"); }

bool on_roomy_gl() { return on_gl() && std::getenv("VGPU_LIMITS") == nullptr; }

bool report_mentions(const std::string& words) { return vg::report().find(words) != std::string::npos; }

bool in_child() { return !environment(child_variable).empty(); }

void rerun_in_child(const std::vector<std::string>& settings, int children) {
    std::vector<std::string> words{"env", std::string(child_variable) + "=1"};
    words.insert(words.end(), settings.begin(), settings.end());
    words.insert(words.end(), {fmt::format("/proc/{}/exe", getpid()), "--minimal", current_test_filter()});
    std::vector<char*> arguments;
    arguments.reserve(words.size() + 1);
    for (std::string& word : words) arguments.push_back(word.data());
    arguments.push_back(nullptr);

    std::vector<pid_t> started(children);
    for (pid_t& child : started)
        REQUIRE(posix_spawnp(&child, "env", nullptr, nullptr, arguments.data(), environ) == 0);
    for (const pid_t child : started) CHECK(exit_status(child) == 0);
}

bool delegated() {
    if (!in_child()) rerun_in_child();
    return !in_child();
}

int exit_status(int child) {
    int status = 0;
    REQUIRE(waitpid(child, &status, 0) == child);
    return WIFEXITED(status) ? WEXITSTATUS(status) : -1;
}
