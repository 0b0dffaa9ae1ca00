breakeven_test(ranks SOURCES job_routes_test.cpp launcher_test.cpp sharing_test.cpp
  USES breakeven_api)

# These use the drop-in's harness, and programs that a sanitizer has not seen.
if(NOT BREAKEVEN_TEST_RUNNER OR BREAKEVEN_SANITIZE)
  return()
endif()

find_program(BREAKEVEN_MPIRUN NAMES mpirun.openmpi orterun DOC "Open MPI's mpirun")
find_program(BREAKEVEN_HPCC hpcc)
if(TARGET example_scalapack)
  set(BREAKEVEN_SCALAPACK_PROGRAM $<TARGET_FILE:example_scalapack>)
endif()

breakeven_script_test(cluster_calibration test_mpi.py CLASS Calibration NEEDS BREAKEVEN_MPIRUN)
breakeven_script_test(cluster_spectra test_mpi.py CLASS Spectra
                      NEEDS BREAKEVEN_MPIRUN BREAKEVEN_TEST_PYTHON)
breakeven_script_test(cluster_hpl test_mpi.py CLASS Hpl GPU NEEDS BREAKEVEN_MPIRUN BREAKEVEN_HPCC)
breakeven_script_test(cluster_scalapack test_mpi.py CLASS Scalapack GPU
                      NEEDS BREAKEVEN_MPIRUN BREAKEVEN_SCALAPACK_PROGRAM)
