set(CPACK_GENERATOR DEB)
set(CPACK_PACKAGE_CONTACT "The vgpu authors")
set(CPACK_PACKAGE_DESCRIPTION "A C++20 array library that fuses expressions into OpenGL compute shaders,
or into vectorised code for the CPU.")
set(CPACK_STRIP_FILES ON)

set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION libdevel)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
# These are looked for at run time: a GPU's driver, and the compiler of the CPU's kernels.
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS "libegl1, gcc | c-compiler")
set(CPACK_DEBIAN_PACKAGE_SUGGESTS libglfw3)
if(is_static)
    set(CPACK_DEBIAN_PACKAGE_DEPENDS
        "libfmt-dev, libopenblas-dev, libtbb-dev, libutf8proc-dev, libxxhash-dev, libzip-dev, pkg-config, zlib1g-dev")
endif()

include(CPack)
