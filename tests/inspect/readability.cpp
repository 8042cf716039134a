// The generated GLSL is there to be read.

#include <regex>
#include <vgpu/vgpu.hpp>

#include "support.hpp"

namespace vg = vgpu;
using vg::Array, vg::slice;

namespace {

/// For each schedule, the kernel that reads the named array.
std::vector<std::string> sample_shaders() {
    Array field = vg::named(vg::ones({512, 512}), "field");
    vg::eval(field);
    const auto smooth = [](Array u) {
        const slice inner(1, -1);
        u(inner, inner) = u(slice(0, -2), inner) + u(slice(2, 512), inner) + u(inner, slice(0, -2)) +
                          u(inner, slice(2, 512));
        return u;
    };
    std::vector<std::string> shaders;
    for (const Array& result :
         {field * 2, vg::transpose(field) + 1, vg::softmax(field), vg::max(field, 0), vg::cumsum(field, 1),
          vg::matmul(field, field), vg::sort(field), vg::iterate(100, smooth, field),
          vg::iterate(
              100, [](const Array& x) { return x * x; }, field)}) {
        const std::string all = vg::glsl(result);
        const std::size_t start = all.rfind("#version", all.find("field_data"));
        shaders.push_back(all.substr(start, all.find("#version", start + 1) - start));
    }
    return shaders;
}

std::ptrdiff_t count_matches(const std::string& text, const std::string& pattern) {
    const std::regex expression(pattern);
    return std::distance(std::sregex_iterator(text.begin(), text.end(), expression), std::sregex_iterator());
}

}  // namespace

TEST_CASE("every schedule's GLSL is valid, has the user's names and comments, and nothing idle") {
    for (const std::string& shader : sample_shaders()) {
        INFO(shader);
        check_compiles(shader, "kernel.comp", "glslangValidator");
        CHECK(count_matches(shader, "field_data") > 1);
        CHECK(count_matches(shader.substr(std::min(shader.find("void main"), shader.find("void vgpu_work"))),
                            "// ") > 0);
        CHECK(count_matches(shader, R"(for \(int \w+ = 0; \w+ < 1;)") == 0);
        CHECK(count_matches(shader, R"(\) \{\s+return \w+;\s+\})") == 0);
        CHECK(count_matches(shader, R"(BitsToFloat\(0x)") == count_matches(shader, "#define"));

        const std::regex declaration(R"(\b(?:float|u?int|bool|[biu]?vec4) (\w+))");
        for (auto match = std::sregex_iterator(shader.begin(), shader.end(), declaration);
             match != std::sregex_iterator(); ++match) {
            const std::string name = (*match)[1];
            CHECK_MESSAGE(count_matches(shader, "\\b" + name + "\\b") > 1, name, " is not used");
        }
    }
}

TEST_CASE("VGPU_SUBGROUPS decides how the GLSL for a desktop GPU combines a team's values" *
          doctest::test_suite("subgroups")) {
    const char* const setting = std::getenv("VGPU_SUBGROUPS");
    const std::string shader = vg::glsl(vg::softmax(vg::reshape(vg::array({1.F, 2.F, 3.F, 4.F}), {2, 2})));
    CHECK((shader.find("subgroupShuffle") == std::string::npos) == (setting != nullptr));
}
