breakeven_layer(offload
  SOURCES active_device.cpp attempt.cpp batch_schedule.cpp blocked.cpp direct_run.cpp halves.cpp
          offload.cpp pivot_checks.cpp
          regions.cpp resume.cpp schedule.cpp solver_run.cpp tiled_run.cpp
          decompositions/eigen.cpp decompositions/grading.cpp
          decompositions/least_squares.cpp decompositions/qr.cpp
          decompositions/reduced_svd.cpp decompositions/run.cpp decompositions/steps.cpp
          decompositions/steps_of_methods.cpp
          decompositions/svd.cpp decompositions/verification.cpp decompositions/workbench.cpp
  USES breakeven_transfer)
