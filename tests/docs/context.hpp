#pragma once

// What the manual's fragments take for granted. They are compiled and never linked, so nothing is defined.

#define GL_GLEXT_PROTOTYPES
#define GLFW_INCLUDE_GLCOREARB
#include <GLFW/glfw3.h>

#include <fstream>
#include <iostream>
#include <vgpu/vgpu.hpp>
#include <vgpu/window.hpp>
#if VGPU_HAVE_MPI
#include <vgpu/mpi.hpp>
#endif

namespace docs {

namespace vg = vgpu;
using vg::Array, vg::slice;

extern Array a, left, plate, rest, right, source, spread, u, v, x;
extern std::vector<Array> parameters;
extern int columns, count, max_steps, n, rows, steps;
extern double dt, time;
extern const slice in;
extern GLFWwindow* window;
extern GLuint vertex_buffer;

Array heat_step(Array state);
Array hot_patch();
Array laplacian(const Array& grid);
Array model(const std::vector<Array>& weights);
Array solve(const Array& problem = {});
std::vector<float> read_sensor();
void read_into(std::span<float> elements);
void log(float value);

}  // namespace docs
