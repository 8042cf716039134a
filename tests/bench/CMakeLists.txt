if(VGPU_BUILD_BENCH)
    find_program(VGPU_PYTHON python3 HINTS /usr/bin REQUIRED DOC "A Python that has NumPy")
    vgpu_test(bench COMMAND ${VGPU_PYTHON} -B ${CMAKE_CURRENT_SOURCE_DIR}/test_agreement.py $<TARGET_FILE:bench_vgpu> ON cpu gl)
endif()
