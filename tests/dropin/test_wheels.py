"""The NumPy and SciPy wheels, which each bring an OpenBLAS with its own names and integers."""

import json
import os
import re

import case
from case import AUTOMATIC, BUILD, FORCED, ON_CPU, SCRIPTS

PYTHON = [os.environ["BREAKEVEN_TEST_PYTHON"], "-B"]


def in_types(letters, names):
    return [letter + name for letter in letters for name in names.split()]


class Wheels(case.Case):
    def test_numpy(self):
        outcome = self.execute([*PYTHON, SCRIPTS / "with_numpy.py"], FORCED)
        routines = in_types("sdcz", "gemm syrk") + in_types("dz", "gesv getrf potrf")
        routines += "dgeqrf zungqr dgelsd zgelsd dsyevd zheevd dgesdd zgesdd".split()
        self.assert_on_device(outcome, routines, redone=["dgesv"])

    def test_large_calls_are_right_on_either_side(self):
        command = [*PYTHON, SCRIPTS / "large_calls.py"]
        self.execute(command, {**ON_CPU, "BREAKEVEN_TRACE": None})
        outcome = self.execute(command, {**AUTOMATIC, "BREAKEVEN_MODE": "gpu"})
        self.assert_on_device(outcome, "dgemm dgesv zgesv dpotrf dsyevd dgeqrf dgesdd".split())

    def test_opening_the_drop_in_globally_before_numpy_routes(self):
        opening = f"import ctypes; ctypes.CDLL({str(BUILD.dropin)!r}, ctypes.RTLD_GLOBAL)"
        script = f"{opening}; import numpy as np; np.ones((40, 30)) @ np.ones((30, 40))"
        outcome = self.execute([*PYTHON, "-c", script], {**FORCED, "LD_PRELOAD": None})
        self.assert_on_device(outcome, ["dgemm"])

    def test_the_pca_example_prints_what_it_prints_without_us(self):
        command = [*PYTHON, SCRIPTS.parents[2] / "examples/pca.py", 500, 40]
        outcome = self.execute(command, FORCED)
        self.assert_on_device(outcome, ["dgesdd"])
        self.assertEqual(outcome.out, self.execute(command).out)

    def test_scipy_beside_numpy(self):
        outcome = self.execute([*PYTHON, SCRIPTS / "with_scipy.py"], FORCED)
        names = "syrk gemm trmm getrf getrs getri posv potrf potrs potri trtrs"
        self.assert_on_device(outcome, in_types("sdcz", names))

    def test_each_wheel_falls_back_to_its_own_library(self):
        outcome = self.execute([*PYTHON, SCRIPTS / "with_scipy.py"], ON_CPU)
        self.assertLessEqual({("dsyrk", "cpu"), ("dgetrf", "cpu")}, set(outcome.sides()))
        self.assertEqual(outcome.on_device(), set())

    def test_workers_forked_after_device_use_share_the_device(self):
        outcome = self.execute([*PYTHON, SCRIPTS / "forked_pool.py"], FORCED)
        self.assertEqual(outcome.sides(), {("dgemm", "gpu"): 2, ("dgesv", "gpu"): 4})

    def test_a_summary_names_the_heavy_routines_that_are_not_routed(self):
        script = (
            "import numpy as np, scipy.linalg as sl;"
            "a = np.random.default_rng(1).random((300, 300));"
            "t, z = sl.schur(a); assert np.allclose(z @ t @ z.T, a);"
            "assert np.isclose(sl.eigvals(a, np.eye(300)).sum(), a.trace());"
            "sl.solve_sylvester(a, a, a); sl.lapack.dpstrf(np.eye(1500) + 1)"
        )
        command = [BUILD.command, "run", "--summary", "--", *PYTHON, "-c", script]
        _, unrouted = self.execute(command, BUILD.backend).err.split("Seen, but not routed:")
        names = set(re.findall(r"^  (\w+)", unrouted, re.M))
        self.assertEqual(names, {"dggev", "dgees", "dtrsyl", "dpstrf"})


class Calibration(case.Case):
    def cached_libraries(self):
        return [host["library"] for host in json.loads(self.cached_profile.read_text())["hosts"]]

    def test_calibrating_for_a_program_measures_both_libraries(self):
        command = [BUILD.command, "calibrate", "--", *PYTHON, "-c", "import scipy.linalg"]
        self.execute(command, {"BREAKEVEN_MODE": "cpu"})
        widths = sorted(library.endswith("int64") for library in self.cached_libraries())
        self.assertEqual(widths, [False, True])


if __name__ == "__main__":
    case.main()
