vgpu_test_program(property vgpu_frontend fmt::fmt)
# The reference does as much arithmetic as the library does.
set_source_files_properties(eager_axes.cpp eager_elementwise.cpp PROPERTIES COMPILE_OPTIONS -O2)

# Each set-up takes seeds of its own. Only the interpreter is cheap enough for many.
function(property_test name setup first_seed count)
    vgpu_test(${name} COMMAND ${ARGN} $<TARGET_FILE:test_property> ON ${setup})
    set_property(TEST ${name}.${setup} APPEND PROPERTY ENVIRONMENT
        VGPU_PROPERTY_SEED=${first_seed} VGPU_PROPERTY_COUNT=${count})
endfunction()

property_test(property cpu 0 15)
property_test(property.slow cpu 15 85)
property_test(property cpu_jit 1000 5)
property_test(property gl 2000 6 ${with_valid_shaders})
property_test(property gles 3000 4 ${with_valid_shaders})
property_test(property gles_min 4000 7 ${with_valid_shaders})
property_test(property gl_small_blocks 5000 4)
property_test(property cpu_tiles 6000 40)
property_test(property gl_tiles 7000 3 ${with_valid_shaders})
