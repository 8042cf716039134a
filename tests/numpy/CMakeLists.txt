# Debian's NumPy belongs to the system's Python, which another Python may hide on the PATH.
find_program(VGPU_PYTHON python3 HINTS /usr/bin REQUIRED DOC "A Python that has NumPy")

set(data ${CMAKE_CURRENT_BINARY_DIR}/data)
vgpu_test(numpy.generate COMMAND
    ${VGPU_PYTHON} ${CMAKE_CURRENT_SOURCE_DIR}/generate.py ${data} --headers ${PROJECT_SOURCE_DIR}/include/vgpu)
set_tests_properties(numpy.generate PROPERTIES FIXTURES_SETUP numpy_data)

vgpu_test_program(numpy vgpu::vgpu fmt::fmt)

# Where each case costs a compile or a sanitiser's checks, a set-up takes a share of the cases.
function(numpy_test setup share)
    vgpu_test(numpy COMMAND ${ARGN} $<TARGET_FILE:test_numpy> ON ${setup})
    set_property(TEST numpy.${setup} APPEND PROPERTY ENVIRONMENT VGPU_NUMPY_DATA=${data} VGPU_NUMPY_SHARE=${share})
    set_tests_properties(numpy.${setup} PROPERTIES FIXTURES_REQUIRED numpy_data)
endfunction()

if(CMAKE_CXX_FLAGS MATCHES -fsanitize)
    numpy_test(cpu 0/5)
else()
    numpy_test(cpu 0/1)
endif()
numpy_test(cpu_jit 0/59)
numpy_test(gl 1/29 ${with_valid_shaders})
numpy_test(gles 2/53 ${with_valid_shaders})
numpy_test(gles_min 3/31 ${with_valid_shaders})
