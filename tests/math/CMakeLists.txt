file(GLOB harness CONFIGURE_DEPENDS harness/*.cpp)
add_library(vgpu_math_harness STATIC ${harness})
target_link_libraries(vgpu_math_harness PUBLIC vgpu::vgpu vgpu_codegen)
target_compile_options(vgpu_math_harness PRIVATE -O1 -ffp-contract=off)
vgpu_strict(vgpu_math_harness)

vgpu_test_program(math vgpu_math_harness)
vgpu_test(math COMMAND test_math ON cpu cpu_jit gl gles gles_min)

# Runs the suite on a simulated device. Further arguments go to doctest.
function(vgpu_model_test model)
    vgpu_test(math.model_${model} COMMAND ${CMAKE_COMMAND} -E env VGPU_TEST_MODEL=${model}
        $<TARGET_FILE:test_math> --source-file-exclude=*expressions.cpp ${ARGN})
endfunction()
vgpu_model_test(cpu_without_fma)
vgpu_model_test(desktop_gpu)
vgpu_model_test(small_gpu)
# A driver whose fma() turns out to round twice keeps every bound, but not the last bit of a quotient.
vgpu_model_test(desktop_gpu_without_fma --test-case-exclude=quotients*)

add_executable(accuracy table/accuracy.cpp)
target_link_libraries(accuracy PRIVATE vgpu_math_harness)
target_include_directories(accuracy PRIVATE ${CMAKE_CURRENT_SOURCE_DIR})
set_target_properties(accuracy PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)
vgpu_strict(accuracy)
