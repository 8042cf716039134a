# With Clang: cmake --build build --target fuzz_files && build/tests/files/fuzz/fuzz_files -max_total_time=60
# The parsers are compiled again here, with the fuzzer's instrumentation.
set(parsers contents csv csv_cell csv_layout csv_rows disk gzip matrix_market npy npz python_literal text)
list(TRANSFORM parsers REPLACE .+ ${PROJECT_SOURCE_DIR}/frontend/files/\\0.cpp)

add_executable(fuzz_files fuzz_files.cpp ${parsers})
target_include_directories(fuzz_files PRIVATE ${PROJECT_SOURCE_DIR})
target_link_libraries(fuzz_files PRIVATE vgpu_runtime PkgConfig::vgpu_libzip PkgConfig::vgpu_utf8proc ZLIB::ZLIB)
target_compile_definitions(fuzz_files PRIVATE _GLIBCXX_ASSERTIONS)
set(sanitizers -fsanitize=fuzzer,address,undefined -fno-sanitize-recover=all)
target_compile_options(fuzz_files PRIVATE -O1 ${sanitizers})
target_link_options(fuzz_files PRIVATE ${sanitizers})
