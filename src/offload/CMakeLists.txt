breakeven_layer(offload
  SOURCES active_device.cpp attempt.cpp batch_schedule.cpp blocked.cpp direct_run.cpp
          early_rows.cpp emulation.cpp flags.cpp halves.cpp item_checks.cpp offload.cpp
          pivot_checks.cpp regions.cpp resume.cpp schedule.cpp solver_run.cpp tiled_run.cpp
          trials.cpp turning_run.cpp
          methods/bench_run.cpp methods/block_reflectors.cpp methods/eigen.cpp
          methods/distances.cpp methods/doubling.cpp methods/functions.cpp methods/iteration.cpp
          methods/exponential.cpp methods/grading.cpp methods/indefinite.cpp methods/ldl.cpp
          methods/least_squares.cpp methods/linpack.cpp methods/metric.cpp methods/mirrored_lu.cpp
          methods/nonsymmetric.cpp
          methods/pivoted_qr.cpp methods/qr.cpp methods/reduced_svd.cpp methods/steps.cpp
          methods/steps_of_methods.cpp methods/svd.cpp methods/triangular_inverse.cpp
          methods/verification.cpp methods/workbench.cpp
  USES breakeven_transfer)
