find_package(X11)
if(NOT X11_FOUND)
    message(WARNING "vgpu::window is not tested: install the headers of Xlib")
    return()
endif()
find_program(VGPU_XVFB_RUN xvfb-run REQUIRED)

vgpu_test_program(window vgpu::window X11::X11 Threads::Threads)
set(on_screen ${VGPU_XVFB_RUN} --auto-servernum "--server-args=-screen 0 1024x1024x24")
if(VGPU_BUILD_EXAMPLES)
    target_compile_definitions(test_window PRIVATE VGPU_HEAT="$<TARGET_FILE:example_heat>")
    add_dependencies(test_window example_heat)
endif()
vgpu_test(window COMMAND ${on_screen} $<TARGET_FILE:test_window> ON cpu)
# As on a Raspberry Pi, whose desktop OpenGL has no compute shaders.
vgpu_test(window ON gles_min COMMAND
    ${on_screen} ${CMAKE_COMMAND} -E env MESA_GL_VERSION_OVERRIDE=3.1 $<TARGET_FILE:test_window>)
