# What a wheel holds besides the package's sources. It can hold no links, so each library has only
# its soname.
foreach(library breakeven breakeven_blas)
  get_property(soversion TARGET ${library} PROPERTY SOVERSION)
  set_property(TARGET ${library} PROPERTY VERSION ${soversion})
  install(TARGETS ${library} LIBRARY DESTINATION breakeven/lib NAMELINK_SKIP)
endforeach()
get_property(modules TARGET breakeven_modules PROPERTY MANUALLY_ADDED_DEPENDENCIES)
foreach(module IN LISTS modules)
  get_property(folder TARGET ${module} PROPERTY BREAKEVEN_FOLDER)
  install(TARGETS ${module} DESTINATION breakeven/lib/${folder})
endforeach()
if(BREAKEVEN_HAS_CUDA)
  # The last places to look for cuBLAS and cuSOLVER: the conda environment that holds
  # lib/python3.N/site-packages, and where NVIDIA's installers put them.
  set(toolkits /usr/local/cuda-${CUDAToolkit_VERSION_MAJOR}/lib64 /usr/local/cuda/lib64)
  set(environment $ORIGIN/../../../../..)
  set_property(TARGET breakeven_cuda APPEND PROPERTY INSTALL_RPATH ${environment} ${toolkits})
  # NVIDIA's wheels were in a temporary folder, which anyone could make again.
  if(NOT TARGET CUDA::toolkit)
    set_property(TARGET breakeven_cuda PROPERTY INSTALL_RPATH_USE_LINK_PATH OFF)
  endif()
endif()
set_property(TARGET breakeven_cli APPEND PROPERTY INSTALL_RPATH $ORIGIN/../lib)
install(TARGETS breakeven_cli DESTINATION breakeven/bin)
install(TARGETS breakeven_python DESTINATION breakeven)
install(DIRECTORY ${PROJECT_SOURCE_DIR}/profiles DESTINATION breakeven/lib/breakeven)
install(FILES breakeven.pth DESTINATION .)
