vgpu_test_program(gl_no_driver vgpu_backend_gl)
set(program $<TARGET_FILE:test_gl_no_driver>)
vgpu_test(gl.no_libraries COMMAND ${with} LD_LIBRARY_PATH=${no_egl}:${no_glfw} DISPLAY=unused ${program})
vgpu_test(gl.no_driver COMMAND
    ${with} --unset=DISPLAY --unset=WAYLAND_DISPLAY __EGL_VENDOR_LIBRARY_FILENAMES=none.json ${program})
