# Compiles one of our own targets with the project's warnings.
function(vgpu_strict target)
    target_compile_features(${target} PUBLIC cxx_std_20)
    target_compile_options(${target} PRIVATE
        -Wall -Wextra -Wpedantic -Wshadow -Wconversion -Wno-sign-conversion -Wold-style-cast
        -Wnon-virtual-dtor -Woverloaded-virtual -Wimplicit-fallthrough -Wno-missing-field-initializers
        $<$<BOOL:${VGPU_WERROR}>:-Werror>)
endfunction()

# Makes the current folder the library vgpu_<layer>, which may include the layers listed after its name.
# Each layer's include path holds a link to that layer alone, so including any other layer fails to compile.
function(vgpu_layer layer)
    file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
    add_library(vgpu_${layer} STATIC ${sources})
    set(include_root ${PROJECT_BINARY_DIR}/layers/${layer})
    file(MAKE_DIRECTORY ${include_root})
    file(CREATE_LINK ${CMAKE_CURRENT_SOURCE_DIR} ${include_root}/${layer} SYMBOLIC)
    target_include_directories(vgpu_${layer} PUBLIC ${include_root} ${PROJECT_SOURCE_DIR}/include)
    list(TRANSFORM ARGN PREPEND vgpu_)
    target_link_libraries(vgpu_${layer} PUBLIC ${ARGN} fmt::fmt)
    set_target_properties(vgpu_${layer} PROPERTIES POSITION_INDEPENDENT_CODE ON)
    # Results must not depend on where the compiler chooses to fuse a multiply and an add.
    target_compile_options(vgpu_${layer} PRIVATE -ffp-contract=off -fno-semantic-interposition)
    # On x86 GCC clears a node with `rep stos`, which is slow to start, and a good part of the time of recording.
    if(CMAKE_CXX_COMPILER_ID STREQUAL GNU AND CMAKE_SYSTEM_PROCESSOR STREQUAL x86_64)
        target_compile_options(vgpu_${layer} PRIVATE -mstringop-strategy=libcall)
    endif()
    vgpu_strict(vgpu_${layer})
endfunction()
