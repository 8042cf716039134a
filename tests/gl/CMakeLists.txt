find_program(VGPU_XVFB_RUN xvfb-run REQUIRED)

# Empty files with the names of GL's libraries stand for a machine that lacks them.
foreach(library no-egl/libEGL.so.1 no-glfw/libglfw.so.3)
    file(CONFIGURE OUTPUT ${library} CONTENT "")
endforeach()
set(no_egl ${CMAKE_CURRENT_BINARY_DIR}/no-egl)
set(no_glfw ${CMAKE_CURRENT_BINARY_DIR}/no-glfw)
set(with ${CMAKE_COMMAND} -E env)

vgpu_test_program(gl vgpu_backend_gl vgpu_glad)
vgpu_test(gl COMMAND test_gl ON gl gles gles_min)
# A driver with no more than ES 3.1 demands: buffers cannot stay mapped, and programs have no binaries.
vgpu_test(gl.plain_driver ON gles COMMAND ${with} MESA_SHADER_CACHE_DISABLE=true
    "MESA_EXTENSION_OVERRIDE=-GL_ARB_buffer_storage -GL_EXT_buffer_storage" $<TARGET_FILE:test_gl>)
vgpu_test(gl.window ON gl COMMAND
    ${VGPU_XVFB_RUN} --auto-servernum ${with} LD_LIBRARY_PATH=${no_egl} $<TARGET_FILE:test_gl>)

add_subdirectory(automatic)
add_subdirectory(exit)
add_subdirectory(no_driver)
