find_package(doctest REQUIRED)

add_library(vgpu_test_main STATIC main.cpp)
target_link_libraries(vgpu_test_main PUBLIC doctest::doctest)
target_compile_definitions(vgpu_test_main PUBLIC DOCTEST_CONFIG_SUPER_FAST_ASSERTS)
target_include_directories(vgpu_test_main PUBLIC ${CMAKE_CURRENT_SOURCE_DIR})
vgpu_strict(vgpu_test_main)

# Builds the current folder into the program test_<name>, linked with the given libraries.
function(vgpu_test_program name)
    file(GLOB sources CONFIGURE_DEPENDS *.cpp)
    add_executable(test_${name} ${sources})
    target_link_libraries(test_${name} PRIVATE vgpu_test_main ${ARGN})
    # Tests spend their time in the library, so they are built the quickest way: as one file, not optimised.
    target_compile_options(test_${name} PRIVATE -O0)
    set_target_properties(test_${name} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests
        UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)
    vgpu_strict(test_${name})
endfunction()

# The set-ups that a test can run under, as environment variables.
set(vgpu_setup_cpu VGPU_DEVICE=cpu VGPU_CPU_JIT=never)
set(vgpu_setup_cpu_jit VGPU_DEVICE=cpu VGPU_CPU_JIT=always VGPU_LOG=warn)
set(vgpu_setup_gl VGPU_DEVICE=gl)
set(vgpu_setup_gl_small_blocks VGPU_DEVICE=gl VGPU_LIMITS=small-blocks)
set(vgpu_setup_cpu_tiles ${vgpu_setup_cpu} VGPU_TILES=always)
set(vgpu_setup_gl_tiles ${vgpu_setup_gl} VGPU_TILES=always)
set(vgpu_setup_gles VGPU_DEVICE=gles MESA_GLES_VERSION_OVERRIDE=3.1)
set(vgpu_setup_gles_min ${vgpu_setup_gles} VGPU_LIMITS=es31-min)
# Mesa then takes another name, so that it gets the kernels of that family.
set(vgpu_setup_gl_as_nvidia ${vgpu_setup_gl} force_gl_vendor=NVIDIA force_gl_renderer=NVIDIA)
set(vgpu_setup_gles_as_nvidia ${vgpu_setup_gles} force_gl_vendor=NVIDIA force_gl_renderer=NVIDIA)

# A kernel that the C compiler rejects still gives the right answer, so only this warning shows the fault.
set(vgpu_fallback_warning "CPU kernels stay in the interpreter")

# Put before a command, this also checks every shader that the command uses.
set(with_valid_shaders ${CMAKE_CURRENT_SOURCE_DIR}/with_valid_shaders.sh)

# vgpu_test(<name> COMMAND <program> <arguments>... [ON <set-up>...]) runs a command once, or once per set-up.
function(vgpu_test name)
    cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "COMMAND;ON")
    set(common VGPU_CACHE_DIR=${PROJECT_BINARY_DIR}/test-cache VGPU_TUNE=off)
    if(NOT arg_ON)
        add_test(NAME ${name} COMMAND ${arg_COMMAND})
        set_tests_properties(${name} PROPERTIES ENVIRONMENT "${common}")
    endif()
    foreach(setup IN LISTS arg_ON)
        add_test(NAME ${name}.${setup} COMMAND ${arg_COMMAND})
        set_tests_properties(${name}.${setup} PROPERTIES ENVIRONMENT "${common};${vgpu_setup_${setup}}")
        if(setup STREQUAL "cpu_jit")
            set_tests_properties(${name}.${setup} PROPERTIES FAIL_REGULAR_EXPRESSION "${vgpu_fallback_warning}")
        endif()
    endforeach()
endfunction()

file(GLOB suites CONFIGURE_DEPENDS */CMakeLists.txt)
foreach(suite IN LISTS suites)
    cmake_path(GET suite PARENT_PATH folder)
    add_subdirectory(${folder})
endforeach()
