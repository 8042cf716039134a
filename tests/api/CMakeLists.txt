vgpu_test_program(api vgpu::vgpu Threads::Threads)
vgpu_test(api COMMAND test_api --test-suite-exclude=distributions ON cpu gl gles_min)
vgpu_test(api.distributions COMMAND test_api --test-suite=distributions ON cpu gl gles_min)
vgpu_test(api.complex COMMAND ${with_valid_shaders} $<TARGET_FILE:test_api> --test-suite=complex ON gles_as_nvidia)

foreach(mistake 1 2 3)
    vgpu_test(api.no_return.${mistake} COMMAND ${CMAKE_CXX_COMPILER} -std=c++20 -fsyntax-only -DFORGOTTEN_RETURN=${mistake}
        -I${PROJECT_SOURCE_DIR}/include ${CMAKE_CURRENT_SOURCE_DIR}/refused/no_return.cpp)
    set_tests_properties(api.no_return.${mistake} PROPERTIES
        PASS_REGULAR_EXPRESSION "has no return, but must return" FAIL_REGULAR_EXPRESSION "error: .*error: ")
endforeach()
