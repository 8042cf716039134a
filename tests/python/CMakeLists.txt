if(NOT VGPU_BUILD_PYTHON)
    return()
endif()

set(pytest ${CMAKE_COMMAND} -E env PYTHONPATH=${PROJECT_BINARY_DIR}/python PYTHONDONTWRITEBYTECODE=1
    ${Python_EXECUTABLE} -m pytest --quiet -p no:cacheprovider ${CMAKE_CURRENT_SOURCE_DIR})
vgpu_test(python COMMAND ${pytest} ON cpu)
# Each pair of types, and each random program, has shaders of its own to compile.
vgpu_test(python COMMAND ${CMAKE_COMMAND} -E env VGPU_TEST_PROGRAMS=15 ${pytest}
    -k "aliasing or loops or interop or workers or cavity or wave" ON gl)

add_test(NAME python.wheel COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/wheel.sh ${Python_EXECUTABLE} ${PROJECT_SOURCE_DIR})
