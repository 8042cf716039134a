#include "machine.hpp"

#include <cstdlib>

namespace vgpu::test {

const Machine& machine() {
    static const char* const model = std::getenv("VGPU_TEST_MODEL");
    static const Machine chosen = model != nullptr ? model_machine(model) : default_machine();
    return chosen;
}

}  // namespace vgpu::test
