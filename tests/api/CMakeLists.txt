breakeven_test(context GPU
  SOURCES async_test.cpp devices_test.cpp first_run_test.cpp reusable_test.cpp
          threads_test.cpp transfer_api_test.cpp vectors_test.cpp
  USES breakeven_checks)
# OpenBLAS shares even a 4 x 4 solve among its threads. On busy cores that is slower than the device.
set_property(TEST context APPEND PROPERTY ENVIRONMENT OPENBLAS_NUM_THREADS=1)
breakeven_test(api
  SOURCES bad_input_test.cpp cuda_borrowed_test.cpp cuda_counts_test.cpp cuda_faults_test.cpp
          device_trouble_test.cpp entry_choice_test.cpp options_test.cpp report_test.cpp
          resident_routing_test.cpp routing_test.cpp shared_engine_test.cpp trace_test.cpp
  USES breakeven_checks nlohmann_json::nlohmann_json)
add_library(old_backend MODULE old_backend.cpp)
breakeven_warnings(old_backend)
target_compile_definitions(test_api PRIVATE BREAKEVEN_OLD_BACKEND="$<TARGET_FILE:old_backend>")
add_dependencies(test_api old_backend)
breakeven_test(process SOURCES process_test.cpp USES breakeven_checks)
if(BREAKEVEN_SANITIZE)
  target_compile_definitions(test_process PRIVATE BREAKEVEN_SANITIZED)
endif()
breakeven_test(eigen_api SOURCES eigen_decompositions_test.cpp eigen_mixed_test.cpp eigen_test.cpp
  USES breakeven Eigen3::Eigen ${CMAKE_DL_LIBS})
breakeven_test(bypass SOURCES bypass_test.cpp USES breakeven_api)
if(BREAKEVEN_HAS_CUDA)
  breakeven_test(own_cuda GPU
    SOURCES cuda_neighbour_test.cpp cuda_streams_test.cpp cuda_tall_test.cpp
    USES breakeven_checks CUDA::cudart CUDA::cuda_driver)
  breakeven_test(sticky_error GPU RETIRES SOURCES cuda_sticky_error_test.cpp
    USES breakeven CUDA::cuda_driver ${CMAKE_DL_LIBS})
  breakeven_test(device_reset GPU RETIRES SOURCES cuda_reset_test.cpp
    USES breakeven_checks CUDA::cudart)
  # They have no simulated form.
  set_tests_properties(own_cuda sticky_error device_reset PROPERTIES DISABLED ON)
  set_tests_properties(own_cuda_on_cuda PROPERTIES RUN_SERIAL ON)  # It fills the card.
endif()
