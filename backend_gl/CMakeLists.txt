# Only the headers of EGL and GLFW are used here: the libraries are loaded when a program asks for a GPU.
find_path(VGPU_EGL_HEADERS EGL/egl.h REQUIRED)
find_path(VGPU_GLFW_HEADERS GLFW/glfw3.h REQUIRED)
find_program(VGPU_GLAD glad REQUIRED)

set(glad ${CMAKE_CURRENT_BINARY_DIR}/glad)
add_custom_command(
    OUTPUT ${glad}/src/gl.c ${glad}/include/glad/gl.h
    COMMAND ${VGPU_GLAD} --quiet --reproducible --merge --api gl:core=4.3,gles2=3.1
        --extensions GL_ARB_buffer_storage,GL_EXT_buffer_storage,GL_EXT_disjoint_timer_query,GL_KHR_robustness,GL_KHR_shader_subgroup
        --out-path ${glad} c --mx
    COMMENT "Generating the OpenGL loader"
    VERBATIM)
add_library(vgpu_glad STATIC ${glad}/src/gl.c)
target_include_directories(vgpu_glad SYSTEM PUBLIC ${glad}/include)
set_target_properties(vgpu_glad PROPERTIES POSITION_INDEPENDENT_CODE ON)
# Renamed, so that an application can link a glad of its own.
foreach(symbol gladLoadGLContext gladLoadGLContextUserPtr gladLoadGLES2Context gladLoadGLES2ContextUserPtr)
    target_compile_definitions(vgpu_glad PUBLIC ${symbol}=vgpu_${symbol})
endforeach()

vgpu_layer(backend_gl runtime)
target_include_directories(vgpu_backend_gl SYSTEM PRIVATE ${VGPU_EGL_HEADERS} ${VGPU_GLFW_HEADERS})
target_compile_definitions(vgpu_backend_gl PRIVATE EGL_NO_X11 GLFW_INCLUDE_NONE)
target_link_libraries(vgpu_backend_gl PRIVATE vgpu_glad Threads::Threads)
