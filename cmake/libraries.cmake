# vgpu_library(<name> <target> LAYERS <layer>...) gathers the layers' objects into vgpu::<name>, a library for programs
# to link. It is shared if BUILD_SHARED_LIBS says so.
function(vgpu_library name target)
    cmake_parse_arguments(PARSE_ARGV 2 arg "" "" LAYERS)
    list(TRANSFORM arg_LAYERS REPLACE .+ $<TARGET_OBJECTS:vgpu_\\0> OUTPUT_VARIABLE objects)
    add_library(${target} ${objects})
    add_library(vgpu::${name} ALIAS ${target})
    target_include_directories(${target} INTERFACE $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>)
    target_compile_features(${target} INTERFACE cxx_std_20)

    set(exports ${CMAKE_CURRENT_FUNCTION_LIST_DIR}/exports.map)
    target_link_options(${target} PRIVATE LINKER:--version-script=${exports})
    set_target_properties(${target} PROPERTIES
        EXPORT_NAME ${name}
        LINKER_LANGUAGE CXX
        LINK_DEPENDS ${exports}
        ARCHIVE_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib
        LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib
        VERSION ${PROJECT_VERSION}
        SOVERSION ${PROJECT_VERSION_MAJOR}.${PROJECT_VERSION_MINOR})
    set_property(GLOBAL APPEND PROPERTY vgpu_libraries ${target})
endfunction()

# Makes a layer the library vgpu::<layer>, which programs link beside vgpu::vgpu. They also get the given libraries.
function(vgpu_extension layer)
    set(target vgpu_${layer}_library)
    vgpu_library(${layer} ${target} LAYERS ${layer})
    target_link_libraries(${target} PUBLIC vgpu ${ARGN} PRIVATE fmt::fmt)
    set_target_properties(${target} PROPERTIES OUTPUT_NAME vgpu_${layer} INSTALL_RPATH $ORIGIN)
endfunction()
