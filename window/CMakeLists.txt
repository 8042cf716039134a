# GLFW is loaded when a window opens, so a program that links this still starts on a machine without it.
vgpu_layer(window frontend)
target_include_directories(vgpu_window SYSTEM PRIVATE ${VGPU_GLFW_HEADERS})
target_compile_definitions(vgpu_window PRIVATE GLFW_INCLUDE_NONE)
target_link_libraries(vgpu_window PRIVATE vgpu_glad)
vgpu_extension(window)
# GCC lets a private struct hold a type from an unnamed namespace only in the file that it was asked to compile.
set_target_properties(vgpu_window PROPERTIES UNITY_BUILD OFF)
