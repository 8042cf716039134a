#include <iostream>
#include <vgpu/window.hpp>

// It runs without a display.
int main() {
    try {
        const vgpu::Window window;
    } catch (const vgpu::Error& error) {
        std::cout << error.what() << '\n';
        return 0;
    }
    return 1;
}
