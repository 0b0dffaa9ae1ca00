foreach(example minimal conjugate_gradients eigen_product gaussian_process logistic_regression pca
                routing)
  add_executable(example_${example} ${example}.cpp)
  breakeven_warnings(example_${example})
  target_link_libraries(example_${example} PRIVATE breakeven::breakeven Eigen3::Eigen)
endforeach()

# It uses MPI only through ScaLAPACK, so the run-time package is enough.
find_library(BREAKEVEN_SCALAPACK NAMES scalapack-openmpi scalapack libscalapack-openmpi.so.2.2)
if(BREAKEVEN_SCALAPACK)
  add_executable(example_scalapack scalapack.cpp)
  breakeven_warnings(example_scalapack)
  target_link_libraries(example_scalapack PRIVATE ${BREAKEVEN_SCALAPACK} ${CMAKE_DL_LIBS})
endif()
