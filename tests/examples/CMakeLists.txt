if(NOT VGPU_BUILD_EXAMPLES)
    return()
endif()

# Each example checks itself against a known answer, and its exit status gives the verdict.
function(example_test name)
    foreach(setup cpu gl gles_min)
        set(output --output ${name}.${setup}.png)
        if(name STREQUAL patterns)
            set(output)
        endif()
        vgpu_test(example.${name} COMMAND example_${name} ${ARGN} ${output} ON ${setup})
    endforeach()
endfunction()

example_test(von_mises --size 203)
example_test(heat --size 101 --steps 700)
example_test(pendulum --count 300 --duration 3 --dt 0.005 --frames 30)
example_test(mlp --samples 1000 --epochs 4 --batch 50)

example_test(patterns --size 70001)
example_test(image --size 150)
example_test(nbody --count 200 --steps 50)
example_test(fireworks --sparks 50 --steps 60 --size 100)
example_test(raytrace --size 120 --bounces 1)
example_test(raster --size 150)
example_test(mandelbrot --size 200 --steps 400)
example_test(poisson --size 45)
example_test(wave --size 250)
example_test(cavity --size 41)
# Its thousands of steps take minutes in a software driver's tiles, or with the four bindings of gles_min.
set(vortex_street $<TARGET_FILE:example_vortex_street> --size 60 --duration 40 --output)
vgpu_test(example.vortex_street ON cpu COMMAND ${vortex_street} vortex_street.cpu.png)
vgpu_test(example.vortex_street ON gl
    COMMAND ${CMAKE_COMMAND} -E env VGPU_TILES=never ${vortex_street} vortex_street.gl.png)
example_test(dam_break --size 101 --duration 0.16)
example_test(inversion --size 32 --rounds 10)
example_test(turbulence --size 32 --duration 1)
example_test(plane_stress --size 16)

find_path(VGPU_FASHION_MNIST train-images-idx3-ubyte.gz PATHS /usr/share/datasets/fashion-mnist
    DOC "The folder of Fashion-MNIST's IDX files")
if(VGPU_FASHION_MNIST)
    vgpu_test(example.fashion_mnist ON cpu COMMAND
        example_mlp --data ${VGPU_FASHION_MNIST} --epochs 3 --least-accuracy 0.85 --output fashion.png)
else()
    message(WARNING "Fashion-MNIST is not tested: set VGPU_FASHION_MNIST, or install dataset-fashion-mnist")
endif()

vgpu_test_program(examples vgpu_example_support)
target_include_directories(test_examples PRIVATE ${PROJECT_SOURCE_DIR}/examples)
target_compile_definitions(test_examples PRIVATE VGPU_EXAMPLES="${PROJECT_BINARY_DIR}/examples")
add_dependencies(test_examples example_heat example_image example_mlp example_pendulum example_von_mises)
vgpu_test(examples COMMAND test_examples ON cpu)
