vgpu_layer(backend_cpu runtime)
target_include_directories(vgpu_backend_cpu SYSTEM PRIVATE ${VGPU_CBLAS_INCLUDE_DIR})
target_link_libraries(vgpu_backend_cpu PRIVATE TBB::tbb ${VGPU_LAPACK_LIBRARY} ${VGPU_CBLAS_LIBRARY} Threads::Threads)

check_library_exists(${VGPU_CBLAS_LIBRARY} openblas_set_num_threads "" VGPU_HAVE_OPENBLAS)
target_compile_definitions(vgpu_backend_cpu PRIVATE VGPU_HAVE_OPENBLAS=$<BOOL:${VGPU_HAVE_OPENBLAS}>)

# The loops over elements, which the compiler must vectorise. -fopenmp-simd uses no OpenMP runtime.
# Clang warns of each loop that a sanitiser keeps it from vectorising.
set_source_files_properties(kernels/butterflies.cpp kernels/combine.cpp interpreter/primitives.cpp blocks/strided.cpp PROPERTIES COMPILE_OPTIONS
    "$<$<NOT:$<CONFIG:Debug>>:-O3>;-fopenmp-simd;-fno-math-errno;-fno-trapping-math;$<$<CXX_COMPILER_ID:Clang>:-Wno-pass-failed>")
