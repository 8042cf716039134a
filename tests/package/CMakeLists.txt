if(NOT VGPU_INSTALL)
    return()
endif()

vgpu_test(package COMMAND ${CMAKE_COMMAND} -E env CXX=${CMAKE_CXX_COMPILER} "CXXFLAGS=${CMAKE_CXX_FLAGS}"
    ${CMAKE_CURRENT_SOURCE_DIR}/use_installed.sh ${PROJECT_BINARY_DIR} ON gl)
