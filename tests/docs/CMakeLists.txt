find_program(VGPU_PYTHON python3 HINTS /usr/bin REQUIRED DOC "A Python that has NumPy")

# Makes the source <name>.cpp from the C++ blocks of some pages.
function(extract kind name)
    set(script ${CMAKE_CURRENT_SOURCE_DIR}/extract.py)
    list(TRANSFORM ARGN PREPEND ${PROJECT_SOURCE_DIR}/ OUTPUT_VARIABLE paths)
    add_custom_command(OUTPUT ${name}.cpp
        COMMAND ${VGPU_PYTHON} ${script} ${kind} ${CMAKE_CURRENT_BINARY_DIR}/${name}.cpp ${ARGN}
        WORKING_DIRECTORY ${PROJECT_SOURCE_DIR} DEPENDS ${script} ${paths} VERBATIM)
endfunction()

add_compile_options(-O0)

file(GLOB pages CONFIGURE_DEPENDS RELATIVE ${PROJECT_SOURCE_DIR}
    ${PROJECT_SOURCE_DIR}/*.md ${PROJECT_SOURCE_DIR}/docs/*.md ${PROJECT_SOURCE_DIR}/examples/*.md)
foreach(page IN LISTS pages)
    file(STRINGS ${PROJECT_SOURCE_DIR}/${page} main REGEX "^int main\\(")
    if(NOT main)
        list(APPEND pages_of_fragments ${page})
        continue()
    endif()
    cmake_path(GET page STEM name)
    string(TOLOWER ${name} name)
    extract(program ${name} ${page})
    add_executable(docs_${name} ${name}.cpp)
    target_link_libraries(docs_${name} PRIVATE vgpu::vgpu)
    set(command docs_${name})
    if(name STREQUAL "tutorial")
        set(command ${VGPU_PYTHON} ${CMAKE_CURRENT_SOURCE_DIR}/check_output.py ${PROJECT_SOURCE_DIR}/${page} $<TARGET_FILE:docs_${name}>)
    endif()
    vgpu_test(docs.${name} COMMAND ${command} ON cpu)
endforeach()

extract(fragments fragments ${pages_of_fragments})
add_library(docs_fragments OBJECT fragments.cpp)
target_include_directories(docs_fragments PRIVATE ${CMAKE_CURRENT_SOURCE_DIR} ${VGPU_GLFW_HEADERS})
target_compile_definitions(docs_fragments PRIVATE VGPU_HAVE_MPI=$<TARGET_EXISTS:vgpu::mpi>)
target_link_libraries(docs_fragments PRIVATE vgpu::vgpu $<TARGET_NAME_IF_EXISTS:vgpu::mpi>)
