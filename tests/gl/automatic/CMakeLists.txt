vgpu_test_program(gl_automatic vgpu_frontend Threads::Threads)
target_sources(test_gl_automatic PRIVATE ../../cases/support.cpp)
# In a window, only its name tells that a driver is a software one, and Mesa lets the test choose that name.
vgpu_test(gl.automatic COMMAND ${VGPU_XVFB_RUN} --auto-servernum
    ${with} LD_LIBRARY_PATH=${no_egl} VGPU_DEVICE=auto $<TARGET_FILE:test_gl_automatic>)
