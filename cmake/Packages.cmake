# What `cpack` makes: a tarball, and a .deb where Debian's tools are installed.
set(CPACK_GENERATOR TGZ)
find_program(BREAKEVEN_SHLIBDEPS dpkg-shlibdeps)
if(BREAKEVEN_SHLIBDEPS)
  list(APPEND CPACK_GENERATOR DEB)
endif()
set(CPACK_VERBATIM_VARIABLES ON)
set(CPACK_PACKAGE_FILE_NAME breakeven-${PROJECT_VERSION}-linux-${CMAKE_SYSTEM_PROCESSOR})
set(CPACK_PACKAGE_CONTACT "The breakeven authors" CACHE STRING "The maintainer that a .deb names")
set(CPACK_PACKAGE_DESCRIPTION
    "A C++ library, a drop-in BLAS and LAPACK, and a command. They measure the CPU,
the GPU and the link between them, and run each call on the faster side. With
no NVIDIA driver, cuBLAS or cuSOLVER, every call runs on the CPU.")
set(CPACK_STRIP_FILES ON)
set(CPACK_SOURCE_GENERATOR TGZ)
set(CPACK_SOURCE_IGNORE_FILES "^${PROJECT_SOURCE_DIR}/(build/|\\.git(/|$))" /__pycache__/)

set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION math)
file(CONFIGURE OUTPUT packaging/triggers CONTENT "activate-noawait ldconfig\n")
set(CPACK_DEBIAN_PACKAGE_CONTROL_EXTRA ${PROJECT_BINARY_DIR}/packaging/triggers)
set(CPACK_DEBIAN_PACKAGE_CONTROL_STRICT_PERMISSION ON)

# The BLAS is opened at run time, so no tool can see that it is needed.
set(CPACK_DEBIAN_PACKAGE_DEPENDS "libopenblas0 | libblas.so.3, libopenblas0 | liblapack.so.3")
set(CPACK_DEBIAN_PACKAGE_SUGGESTS libeigen3-dev)
if(BREAKEVEN_HAS_CUDA)
  set(release ${CUDAToolkit_VERSION_MAJOR}-${CUDAToolkit_VERSION_MINOR})
  string(APPEND CPACK_DEBIAN_PACKAGE_SUGGESTS ", libcublas-${release}, libcusolver-${release}")
endif()

# CPack's own search for dependencies would make CUDA one.
set(binaries breakeven breakeven_blas breakeven_cli ${BREAKEVEN_MODULES})
list(REMOVE_ITEM binaries breakeven_cuda)
list(TRANSFORM binaries REPLACE ".+" "$<TARGET_FILE:\\0>")
file(GENERATE OUTPUT packaging/binaries-$<CONFIG> CONTENT "${binaries}")
set(CPACK_BREAKEVEN_FOLDER ${PROJECT_BINARY_DIR}/packaging)
set(CPACK_BREAKEVEN_BUILD_TYPE ${CMAKE_BUILD_TYPE})
set(CPACK_PROJECT_CONFIG_FILE ${CMAKE_CURRENT_LIST_DIR}/DebianDependencies.cmake)

include(CPack)
