vgpu_test_program(faults vgpu_frontend Threads::Threads)
target_sources(test_faults PRIVATE ../cases/support.cpp)
vgpu_test(faults COMMAND test_faults --test-suite-exclude=native_heap ON cpu gl gles_min)
# A sanitiser's heap can neither be measured, nor be used in a child that was forked while it was locked.
vgpu_test(faults.native_heap COMMAND test_faults --test-suite=native_heap ON cpu)
