find_program(BREAKEVEN_TEST_RUNNER python3 DOC "The Python (3.10 or later) that drives tests")
if(NOT BREAKEVEN_TEST_RUNNER)
  message(STATUS "breakeven: python3 was not found, so the drop-in's and the command's tests are "
                 "left out")
  return()
endif()

include(ScriptTests.cmake)

set(programs ${CMAKE_CURRENT_BINARY_DIR}/bin)
file(MAKE_DIRECTORY ${programs})
add_custom_target(dropin_programs ALL)
add_dependencies(dropin_programs breakeven_cli breakeven_simulated)

function(breakeven_test_program target)
  breakeven_warnings(${target})
  target_compile_options(${target} PRIVATE -O0)
  set(folder ${PROJECT_BINARY_DIR}/tests/dropin/bin)
  set_target_properties(${target} PROPERTIES
    RUNTIME_OUTPUT_DIRECTORY ${folder} LIBRARY_OUTPUT_DIRECTORY ${folder})
  add_dependencies(dropin_programs ${target})
endfunction()

# Builds a Fortran program that uses dropin.f90 and is linked against the drop-in.
function(breakeven_fortran_program output source)
  set(module ${PROJECT_SOURCE_DIR}/include/breakeven/dropin.f90)
  set(folder $<TARGET_FILE_DIR:breakeven_blas>)
  add_custom_command(OUTPUT ${output}
    COMMAND ${BREAKEVEN_GFORTRAN} -std=f2008 -Wall ${module} ${source} -L${folder}
            -Wl,-rpath,${folder},--no-as-needed -lbreakeven_blas ${LAPACK_LIBRARIES} -o ${output}
    DEPENDS ${module} ${source} breakeven_blas VERBATIM)
endfunction()

add_subdirectory(mocks)
add_subdirectory(programs)

breakeven_script_test(dropin_numbers test_numbers.py GPU)
breakeven_script_test(dropin_interposition test_interposition.py)
breakeven_script_test(dropin_linking test_programs.py CLASS Linking)
breakeven_script_test(dropin_device_loss test_device_loss.py)
breakeven_script_test(dropin_c_api test_c_api.py CLASS FromC GPU)
# The rest run programs that a sanitizer has not seen, or that fork and exit while threads run.
if(BREAKEVEN_SANITIZE)
  return()
endif()

function(imports_module result python)
  execute_process(COMMAND ${python} -c "import ${module}" RESULT_VARIABLE failed ERROR_QUIET)
  if(failed)
    set(${result} FALSE PARENT_SCOPE)
  endif()
endfunction()

set(module scipy)
find_program(BREAKEVEN_TEST_PYTHON python3 VALIDATOR imports_module
             DOC "A Python with the NumPy and SciPy wheels")
set(module numpy)
find_program(BREAKEVEN_SYSTEM_PYTHON python3 VALIDATOR imports_module PATHS /usr/bin NO_DEFAULT_PATH)
find_program(BREAKEVEN_RSCRIPT Rscript)
find_program(BREAKEVEN_OCTAVE octave-cli)
find_file(BREAKEVEN_REFERENCE_BLAS libblas.so.3
          PATHS /usr/lib/${CMAKE_LIBRARY_ARCHITECTURE}/blas NO_DEFAULT_PATH)
find_file(BREAKEVEN_REFERENCE_LAPACK liblapack.so.3
          PATHS /usr/lib/${CMAKE_LIBRARY_ARCHITECTURE}/lapack NO_DEFAULT_PATH)

breakeven_script_test(dropin_process test_process.py GPU)
breakeven_script_test(dropin_disturbances test_disturbances.py GPU)
if(TARGET strict_caller)
  breakeven_script_test(dropin_calling test_calling.py GPU NEEDS BREAKEVEN_TEST_PYTHON CMAKE_NM)
endif()
# Folders with conda-forge's oldest and newest libstdc++, which scripts/check-compilers gives.
breakeven_script_test(dropin_runtimes test_runtimes.py
                      NEEDS BREAKEVEN_OLD_RUNTIME BREAKEVEN_NEW_RUNTIME)
breakeven_script_test(dropin_copies test_copies.py GPU)
breakeven_script_test(dropin_settings test_settings.py)
breakeven_script_test(dropin_machines test_machines.py CLASS Surroundings)
if(BREAKEVEN_HAS_CUDA)
  breakeven_script_test(dropin_broken_cuda test_machines.py CLASS BrokenCuda
                        NEEDS CUDA_cuda_driver_LIBRARY)
endif()
breakeven_script_test(dropin_footprint test_footprint.py NEEDS CMAKE_NM CMAKE_READELF)
breakeven_script_test(dropin_reference test_reference.py
                      NEEDS BREAKEVEN_REFERENCE_BLAS BREAKEVEN_REFERENCE_LAPACK)
breakeven_script_test(dropin_first_run test_first_run.py CLASS OnAnyDevice GPU
                      NEEDS BREAKEVEN_REFERENCE_BLAS)
breakeven_script_test(dropin_history test_first_run.py CLASS OnTheSimulatedDevice
                      NEEDS BREAKEVEN_REFERENCE_BLAS)
if(TEST dropin_history)
  # What is learned depends on how long calls take, and another test would double that.
  set_tests_properties(dropin_history PROPERTIES RUN_SERIAL ON)
endif()
breakeven_script_test(dropin_wheels test_wheels.py CLASS Wheels GPU NEEDS BREAKEVEN_TEST_PYTHON)
breakeven_script_test(dropin_wheels_calibration test_wheels.py CLASS Calibration GPU
                      NEEDS BREAKEVEN_TEST_PYTHON)
breakeven_script_test(dropin_decompositions test_decompositions.py GPU NEEDS BREAKEVEN_TEST_PYTHON)
breakeven_script_test(dropin_accuracy test_accuracy.py GPU NEEDS BREAKEVEN_TEST_PYTHON)
breakeven_script_test(dropin_numpy_suite test_suites.py CLASS Numpy GPU SUITE
                      NEEDS BREAKEVEN_TEST_PYTHON)
breakeven_script_test(dropin_scipy_suite test_suites.py CLASS Scipy GPU SUITE
                      NEEDS BREAKEVEN_TEST_PYTHON)
breakeven_script_test(dropin_eigen test_programs.py CLASS Eigen)
breakeven_script_test(dropin_lapacke test_programs.py CLASS Lapacke
                      NEEDS BREAKEVEN_LAPACKE_HEADERS BREAKEVEN_LAPACKE)
breakeven_script_test(dropin_fortran test_programs.py CLASS Fortran NEEDS BREAKEVEN_GFORTRAN)
breakeven_script_test(dropin_c_api_fortran test_c_api.py CLASS FromFortran NEEDS BREAKEVEN_GFORTRAN)
breakeven_script_test(dropin_c_api_python test_c_api.py CLASS FromPython NEEDS BREAKEVEN_TEST_PYTHON)
breakeven_script_test(dropin_numpy test_programs.py CLASS SystemNumpy NEEDS BREAKEVEN_SYSTEM_PYTHON)
breakeven_script_test(dropin_r test_programs.py CLASS R NEEDS BREAKEVEN_RSCRIPT)
breakeven_script_test(dropin_linpack test_linpack.py NEEDS BREAKEVEN_RSCRIPT)
breakeven_script_test(dropin_octave test_programs.py CLASS Octave NEEDS BREAKEVEN_OCTAVE)
include(Netlib.cmake)
