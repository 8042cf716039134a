vgpu_test_program(property vgpu::vgpu fmt::fmt)
# The reference does as much arithmetic as the library does.
set_source_files_properties(eager_axes.cpp eager_elementwise.cpp PROPERTIES COMPILE_OPTIONS -O2)

# Each set-up takes seeds of its own. Only the interpreter is cheap enough for many.
function(property_test setup first_seed count)
    vgpu_test(property COMMAND ${ARGN} $<TARGET_FILE:test_property> ON ${setup})
    set_property(TEST property.${setup} APPEND PROPERTY ENVIRONMENT
        VGPU_PROPERTY_SEED=${first_seed} VGPU_PROPERTY_COUNT=${count})
endfunction()

property_test(cpu 0 150)
property_test(cpu_jit 1000 5)
property_test(gl 2000 10 ${with_valid_shaders})
property_test(gles 3000 4 ${with_valid_shaders})
property_test(gles_min 4000 10 ${with_valid_shaders})
