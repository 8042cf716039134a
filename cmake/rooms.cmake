# Compiles one of our own targets with the project's warnings.
function(vgpu_strict target)
    target_compile_features(${target} PUBLIC cxx_std_20)
    target_compile_options(${target} PRIVATE
        -Wall -Wextra -Wpedantic -Wshadow -Wconversion -Wno-sign-conversion -Wold-style-cast
        -Wnon-virtual-dtor -Woverloaded-virtual -Wimplicit-fallthrough -Wno-missing-field-initializers
        $<$<BOOL:${VGPU_WERROR}>:-Werror>)
endfunction()

# Makes the current folder the library vgpu_<room>, which may include the rooms listed after its name.
# Each room's include path holds a link to that room alone, so including any other room fails to compile.
function(vgpu_room room)
    file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
    add_library(vgpu_${room} STATIC ${sources})
    set(door ${PROJECT_BINARY_DIR}/rooms/${room})
    file(MAKE_DIRECTORY ${door})
    file(CREATE_LINK ${CMAKE_CURRENT_SOURCE_DIR} ${door}/${room} SYMBOLIC)
    target_include_directories(vgpu_${room} PUBLIC ${door} ${PROJECT_SOURCE_DIR}/include)
    list(TRANSFORM ARGN PREPEND vgpu_)
    target_link_libraries(vgpu_${room} PUBLIC ${ARGN} fmt::fmt)
    set_target_properties(vgpu_${room} PROPERTIES POSITION_INDEPENDENT_CODE ON)
    # Results must not depend on where the compiler chooses to fuse a multiply and an add.
    target_compile_options(vgpu_${room} PRIVATE -ffp-contract=off -fno-semantic-interposition)
    vgpu_strict(vgpu_${room})
endfunction()
