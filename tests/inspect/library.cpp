#include <algorithm>
#include <bit>
#include <nlohmann/json.hpp>
#include <sstream>
#include <vgpu/vgpu.hpp>

#include "support.hpp"

namespace vg = vgpu;
using nlohmann::json;
using vg::Array, vg::slice;

namespace {

Array stored(const vg::Shape& shape, double value) {
    Array a = vg::full(shape, value);
    vg::eval(a);
    return a;
}

Array length(const std::string& x_name, const std::string& square_name, const std::string& result_name) {
    const Array x = vg::named(vg::array({3.F, 5.F}), x_name);
    const Array y = vg::array({4.F, 12.F});
    return vg::named(vg::sqrt(vg::named(x * x, square_name) + y * y), result_name);
}

std::string line_with(const std::string& text, const std::string& word) {
    std::istringstream lines(text);
    for (std::string line; std::getline(lines, line);) {
        if (line.find(word) != std::string::npos) return line;
    }
    return "";
}

/// DOT with the contents of its strings removed.
std::string skeleton(const std::string& dot) {
    std::string rest;
    bool quoted = false;
    for (std::size_t k = 0; k < dot.size(); ++k) {
        if (dot[k] == '"') quoted = !quoted;
        if (!quoted) rest += dot[k];
        if (quoted && dot[k] == '\\') ++k;
    }
    return rest;
}

std::vector<json> launches() {
    std::vector<json> found;
    const json trace = json::parse(vg::profile_trace());
    for (const json& event : trace.at("traceEvents")) {
        if (event.at("ph") == "X") found.push_back(event);
    }
    return found;
}

}  // namespace

TEST_CASE("names show everywhere, before and after evaluation") {
    const Array a = length("dx", "square", "distance");
    for (const bool evaluated : {false, true}) {
        if (evaluated) vg::eval(a);
        for (const std::string& text : {vg::explain(a), vg::glsl(a), vg::c_source(a)}) {
            CHECK_HAS(text, "square = dx * dx\n");
            CHECK_HAS(text, "distance = sqrt(square + (");
        }
        CHECK_HAS(vg::glsl(a), " dx_data[]");
        CHECK_HAS(vg::c_source(a), "// in0 is dx\n");
        CHECK_HAS(vg::graphviz(a), "\"dx\\n2 x float32\"");
        CHECK_HAS(vg::graphviz(a), "\"square\\nmultiply\"");
    }
    CHECK_HAS(vg::explain(vg::named(a, "later")), "later = sqrt(");
}

TEST_CASE("names change no kernel, and arrays that share a plan keep their own") {
    const Array plain = length("", "", "");
    const Array first = length("x", "xx", "first");
    const Array second = length("y", "yy", "second");
    CHECK(plain.to_vector<float>() == std::vector{5.F, 13.F});
    const vg::Stats before = vg::stats();
    CHECK(first.to_vector<float>() == std::vector{5.F, 13.F});
    CHECK(second.to_vector<float>() == std::vector{5.F, 13.F});
    CHECK(vg::stats().memory_hits == before.memory_hits + 2);
    CHECK(vg::stats().dispatches == before.dispatches + 2);

    CHECK_HAS(vg::explain(first), "xx = x * x");
    CHECK_HAS(vg::explain(second), "yy = y * y");
    CHECK_HAS(vg::explain(plain), "t2 = sqrt((t0 * t0) + (t1 * t1))");
    CHECK_HAS(line_with(vg::glsl(first), "// vgpu"), "map");
    CHECK(line_with(vg::glsl(first), "// vgpu") == line_with(vg::glsl(plain), "// vgpu"));
}

TEST_CASE("a name keeps no subexpression from being shared, and no loop from being rolled") {
    const Array x = vg::named(stored({40, 40}, 1), "x");
    CHECK_HAS(vg::explain(vg::named(vg::exp(x), "e") + vg::exp(x)), " = e + e\n");

    Array u = x;
    for (int step = 0; step < 50; ++step)
        u = vg::named(0.5 * (u + vg::roll(u, 1, 0)), "u" + std::to_string(step));
    CHECK_HAS(vg::explain(u), "a loop of");
    CHECK_HAS(vg::explain(u), "u49");
    CHECK(vg::sum(u).item<float>() == 1600);
    CHECK_HAS(vg::explain(vg::iterate(
                  9, [](Array v) { return vg::sin(vg::named(v, "angle")); }, u + 1)),
              "angle");
}

TEST_CASE("explain follows arrays from kernel to kernel, and counts each element once") {
    const Array m = vg::named(stored({32, 16}, 1), "m");
    const std::string plan = vg::explain(vg::matmul(vg::exp(m), vg::transpose(m)));
    CHECK_HAS(
        plan,
        "1 operation, moving 4096 bytes; stored because its consumer reads it from memory\n   t0 = exp(m)");
    CHECK_HAS(plan, "1 operation, moving 8192 bytes; stored because the program keeps it\n   t1 = t0 @ m");
    CHECK_HAS(vg::explain(m + vg::named(stored({16}, 2), "t0")), "t1 = m + t0");
    CHECK_HAS(vg::explain(m + stored({16}, 2)), "moving 4160 bytes");
    CHECK_HAS(vg::explain(m(0, slice(1, {})) - m(0, slice(0, -1))), "moving 124 bytes");
}

TEST_CASE("a copy may have the name of its source") {
    const Array u = vg::named(stored({8}, 1), "u");
    CHECK_HAS(vg::explain(vg::named(u(slice(2, 5)), "u")), "\n   u = u\n");
}

TEST_CASE("any name stays text") {
    using namespace std::string_literals;
    const std::string plain_graph = skeleton(vg::graphviz(length("", "", "")));
    std::string accents;
    for (int k = 0; k < 300; ++k) accents += "é";
    for (const std::string& name :
         {"main"s, "gl_x__y 9"s, "b"s, "input"s, "vec4"s, "imageCube"s, "sqrt"s, "local"s, "point"s,
          "uintBitsToFloat"s, "σ \"x\" \\N &lt; {0}\\"s, "*/\r\n#error ?\?/"s, "\0\xff\xe2\x80"s, accents}) {
        CAPTURE(name);
        const Array a = length(name, name, name);
        check_compiles(vg::glsl(a), "kernel.comp", "glslangValidator");
        check_compiles(vg::c_source(a), "kernel.c", "cc -std=c11 -Werror=comment -fsyntax-only");
        CHECK(skeleton(vg::graphviz(a)) == plain_graph);
        CHECK(std::ranges::count(vg::explain(a), '\n') == 4);
        CHECK_NOTHROW(json(vg::explain(a) + vg::graphviz(a)).dump());  // Which takes only UTF-8.
        vg::start_profile();
        vg::eval(a);
        vg::stop_profile();
        CHECK(launches().size() == 1);
    }
    CHECK_HAS(vg::explain(length("σ \"x\"\n", "", "")), R"("σ \"x\"\n" * )");
    CHECK_HAS(vg::graphviz(length("\\N&", "", "")), R"(\"\\\\N&amp;\")");
}

TEST_SUITE("recompiles") {
    TEST_CASE("changing sizes, offsets and scalars get no warning") {
        const Array x = stored({500}, 1);
        for (int k = 1; k <= 100; ++k) vg::eval(vg::tanh(x(slice(k, 3 * k))) * k);
        CHECK(vg::report().find("keeps compiling") == std::string::npos);
    }

    TEST_CASE("an expression that grows") {
        for (unsigned k = 1; k <= 32; ++k) {
            Array y = stored({3}, 1);
            for (unsigned term = 0; term < k; ++term)
                y = std::popcount(term) % 2 == 0 ? vg::sin(y + y) : vg::cos(y + y);
            vg::eval(vg::sin(vg::cos(y)));
        }
        CHECK_HAS(vg::report(), "changes its length, as from 64 operations to 66");
    }

    TEST_CASE("operations in a new order") {
        for (int bits = 0; bits < 32; ++bits) {
            Array y = vg::floor(vg::exp(stored({3}, 1)));
            for (int k = 0; k < 5; ++k) y = (bits >> k & 1) != 0 ? vg::exp(y) : vg::floor(y);
            vg::eval(y);
        }
        CHECK_HAS(vg::report(), "the same operations come in another order");
    }

    TEST_CASE("new types") {
        const Array x = vg::array({1, 2, 3});
        std::vector<Array> inputs;
        for (const auto type : {vg::int8, vg::uint8, vg::int16, vg::uint16, vg::int32, vg::int64})
            inputs.push_back(x.astype(type));
        vg::eval(inputs);
        for (const Array& a : inputs) {
            for (const Array& b : inputs) vg::eval(a ^ b(slice({}, {}, -1)));
        }
        CHECK_HAS(vg::report(), "change their types, as from int");
    }

    TEST_CASE("new patterns of broadcasting") {
        const auto operand = [](int bits) {
            return stored({1 + (bits & 1), 1 + (bits >> 1 & 1), 1 + (bits >> 2 & 1)}, 1);
        };
        for (int bits = 0; bits < 512; ++bits)
            vg::eval(vg::hypot(operand(bits), operand(bits >> 3)) - operand(bits >> 6));
        CHECK_HAS(vg::report(), "change their shapes, as from (");
    }
}

TEST_SUITE("profiler") {
    TEST_CASE("each launch is timed, with its bytes and operations") {
        const Array a = vg::named(stored({64, 32}, 1), "a");
        vg::start_profile();
        for (int k = 0; k < 3; ++k) vg::eval(vg::named(a * a + 1, "b"));
        vg::eval(vg::matmul(a, vg::transpose(a)));
        vg::stop_profile();
        vg::eval(a - 1);

        const std::vector<json> events = launches();
        REQUIRE(events.size() == 4);
        CHECK(events[0]["name"] == "b = (a * a) + s0");
        CHECK(events[0]["args"]["bytes"] == 2 * 4 * 64 * 32);
        CHECK(events[0]["args"]["flops"] == 2 * 64 * 32);
        CHECK(events[3]["args"]["flops"] == 2 * 64 * 64 * 32);
        double end = 0;
        for (const json& event : events) {
            CHECK(event["dur"] > 0);
            CHECK(event["ts"] >= end - 1e-3);
            end = event["ts"].get<double>() + event["dur"].get<double>();
        }

        const std::string report = vg::report();
        CHECK(std::stoi(line_with(report, "b = (a * a) + s0")) == 3);
        CHECK_HAS(line_with(report, "b = (a * a) + s0"), "% ");
        CHECK_HAS(report, "roofline: ");
        if (std::getenv("MESA_EXTENSION_OVERRIDE") != nullptr) {
            CHECK_HAS(report, "lacks GL_EXT_disjoint_timer_query");
        } else {
            CHECK_HAS(report, vg::default_device() == "cpu" ? "by the wall clock\n" : "by GL timer queries");
        }
    }

    TEST_CASE("a new profile starts empty, and loses none of many launches") {
        Array a = stored({4}, 0);
        vg::start_profile();
        vg::eval(a - 2);
        vg::start_profile();
        CHECK(vg::report().find("profile of") == std::string::npos);
        for (int k = 0; k < 1500; ++k) vg::eval(a += 1);
        vg::stop_profile();
        CHECK(launches().size() == 1500);
        vg::start_profile();
        vg::stop_profile();
    }

    TEST_CASE("a fused loop counts its bytes once and its operations on each step") {
        const Array a = stored({100}, 0);
        vg::start_profile();
        vg::eval(vg::iterate(
            10, [](Array x) { return x * x + 0.25; }, a));
        vg::stop_profile();
        const json loop = launches().back()["args"];
        CHECK(loop["bytes"] == 800);
        CHECK(loop["flops"] == 2000);
        vg::start_profile();
        vg::stop_profile();
    }
}
