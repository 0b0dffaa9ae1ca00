# Other people's programs and libraries under the drop-in, for the rows of docs/programs.md that
# tests/dropin does not cover. A sanitizer has seen none of them.
if(NOT BREAKEVEN_TEST_RUNNER OR BREAKEVEN_SANITIZE)
  return()
endif()

function(breakeven_user_program name)
  add_executable(uses_${name} ${name}.cpp)
  breakeven_warnings(uses_${name})
  target_compile_options(uses_${name} PRIVATE -O0)
  target_link_libraries(uses_${name} PRIVATE ${ARGN})
  set_target_properties(uses_${name} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
endfunction()

find_package(Armadillo QUIET)
if(ARMADILLO_FOUND)
  breakeven_user_program(armadillo ${ARMADILLO_LIBRARIES})
  target_include_directories(uses_armadillo SYSTEM PRIVATE ${ARMADILLO_INCLUDE_DIRS})
endif()
if(BREAKEVEN_LAPACKE)
  breakeven_user_program(eigen_lapacke Eigen3::Eigen ${BREAKEVEN_LAPACKE} LAPACK::LAPACK)
endif()
breakeven_script_test(programs_armadillo test_libraries.py CLASS Armadillo NEEDS ARMADILLO_FOUND)
breakeven_script_test(programs_eigen test_libraries.py CLASS Eigen NEEDS BREAKEVEN_LAPACKE)
breakeven_script_test(programs_sklearn test_libraries.py CLASS Sklearn NEEDS BREAKEVEN_TEST_PYTHON)

set(module jax)
find_program(BREAKEVEN_JAX_PYTHON NAMES ${BREAKEVEN_TEST_PYTHON} python3 VALIDATOR imports_module)
breakeven_script_test(programs_jax test_libraries.py CLASS Jax NEEDS BREAKEVEN_JAX_PYTHON)

find_program(BREAKEVEN_JULIA julia)
breakeven_script_test(programs_julia test_julia.py GPU NEEDS BREAKEVEN_JULIA)

set(BREAKEVEN_CONDA_MKL "" CACHE PATH "A conda environment with NumPy, SciPy and PyTorch on MKL")
breakeven_script_test(programs_mkl test_mkl.py CLASS Names GPU
                      NEEDS BREAKEVEN_CONDA_MKL CMAKE_C_COMPILER)
breakeven_script_test(programs_conda test_mkl.py CLASS Conda GPU NEEDS BREAKEVEN_CONDA_MKL)
