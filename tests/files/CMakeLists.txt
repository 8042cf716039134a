# Debian's NumPy belongs to the system's Python, which another Python may hide on the PATH.
find_program(VGPU_PYTHON python3 HINTS /usr/bin REQUIRED DOC "A Python that has NumPy")

vgpu_test_program(files vgpu::vgpu ZLIB::ZLIB)
target_compile_definitions(test_files PRIVATE
    VGPU_PYTHON="${VGPU_PYTHON}" VGPU_TEST_FOLDER="${CMAKE_CURRENT_SOURCE_DIR}")
vgpu_test(files COMMAND test_files ON cpu gles_min)

if(CMAKE_CXX_COMPILER_ID STREQUAL "Clang")
    add_subdirectory(fuzz EXCLUDE_FROM_ALL)
endif()
