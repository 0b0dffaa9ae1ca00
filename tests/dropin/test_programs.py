"""Unchanged programs get right answers from the device. Each program checks its own."""

import os

import re

import case
from case import FORCED, ON_CPU, PROGRAMS, ROUTINES, SCRIPTS


class Linking(case.Case):
    def test_linking_ahead_of_the_blas_needs_no_preloading(self):
        plain = self.execute([case.CALLER, 60, *ROUTINES])
        command = [PROGRAMS / "linked", 60, *ROUTINES]
        routed = self.execute(command, {**FORCED, "LD_PRELOAD": None})
        self.assert_calls(routed, ROUTINES, "gpu")
        on_cpu = self.execute(command, {**ON_CPU, "LD_PRELOAD": None})
        self.assert_calls(on_cpu, ROUTINES, "cpu")
        self.assertEqual(on_cpu.out, plain.out)

    def test_a_program_whose_blas_was_dropped_is_told_how_to_link(self):
        outcome = self.execute([PROGRAMS / "linked_alone"], {**FORCED, "LD_PRELOAD": None}, code=127)
        self.assertRegex(outcome.err, "dgemm_, so the width .* -Wl,--no-as-needed")

    def test_the_cmake_target_keeps_the_programs_own_blas(self):
        def needed(program):
            return set(
                re.findall(r"NEEDED.*\[(.*)\]", self.execute(["readelf", "-d", program]).out)
            )

        own = {name for name in needed(case.CALLER) if re.search("blas|lapack", name)}
        self.assertTrue(own)
        self.assertLessEqual(own, needed(PROGRAMS / "c_api"))

    def test_linking_and_preloading_together_route_each_call_once(self):
        outcome = self.execute([PROGRAMS / "linked", 60, *ROUTINES], FORCED)
        self.assert_calls(outcome, ROUTINES, "gpu")

    def test_a_program_that_also_uses_the_api_has_each_call_traced_once(self):
        for settings, side in ((FORCED, "gpu"), (ON_CPU, "cpu")):
            uncalibrated = {**settings, "BREAKEVEN_CALIBRATE": "never"}
            outcome = self.execute([PROGRAMS / "with_api"], uncalibrated)
            self.assert_calls(outcome, ["dgemm", "dsyrk", "dgesv"], side)

    def test_it_shares_one_engine_with_a_context_that_has_no_options_of_its_own(self):
        outcome = self.execute([PROGRAMS / "with_api"], {**FORCED, "BREAKEVEN_CALIBRATE": "never"})
        shared, own = ([int(word) for word in line.split()] for line in outcome.out.splitlines())
        calls, uploaded, uploaded_by_context = shared
        self.assertEqual((calls, uploaded_by_context), (3, uploaded))
        self.assertGreater(uploaded, 0)
        self.assertEqual(own, [3, uploaded, 0])


class Eigen(case.Case):
    def test_eigen_use_blas(self):
        outcome = self.execute([PROGRAMS / "eigen_blas"], FORCED)
        self.assert_calls(outcome, ["dgemm", "dsymm", "dtrmm", "dtrsm"], "gpu")


class Lapacke(case.Case):
    def test_both_layouts(self):
        for layout in ("column", "row"):
            outcome = self.execute([PROGRAMS / "lapacke", layout], FORCED)
            self.assert_calls(outcome, ["dgesv", "dgetri", "dpotrf", "dpotrs"], "gpu")


class Fortran(case.Case):
    def test_calls_by_name(self):
        self.assert_calls(self.execute([PROGRAMS / "fortran"], FORCED), ["dgemm", "zgesv"], "gpu")

    def test_matmul_with_external_blas(self):
        outcome = self.execute([PROGRAMS / "fortran_external_blas"], FORCED)
        self.assert_calls(outcome, ["dgemm", "zgesv", "sgemm"], "gpu")


class SystemNumpy(case.Case):
    def test_linear_algebra(self):
        command = [os.environ["BREAKEVEN_SYSTEM_PYTHON"], "-B", SCRIPTS / "with_numpy.py"]
        routines = [letter + name for letter in "sdcz" for name in ("gemm", "syrk")]
        routines += [letter + name for letter in "dz" for name in ("gesv", "getrf", "potrf")]
        self.assert_on_device(self.execute(command, FORCED), routines, redone=["dgesv"])


class R(case.Case):
    def test_linear_algebra(self):
        command = [os.environ["BREAKEVEN_RSCRIPT"], "--vanilla", SCRIPTS / "linear_algebra.R"]
        routines = ["dgemm", "dsyrk", "dtrsm", "dgesv", "dpotrf", "dpotri", "dsyevr", "dgesdd"]
        routines += ["dgeev"]
        self.assert_on_device(self.execute(command, FORCED), routines, redone=["dgesv", "dpotrf"])


class Octave(case.Case):
    def test_linear_algebra(self):
        command = [os.environ["BREAKEVEN_OCTAVE"], "--norc", "-H", SCRIPTS / "linear_algebra.m"]
        routines = ["dgemm", "dsyrk", "dgetrf", "dgetrs", "dgetri", "dpotrf", "dpotrs", "dtrtrs"]
        routines += ["dsyev", "dgesvd", "dgeqrf", "dorgqr", "dgeevx", "dsygv"]
        self.assert_on_device(self.execute(command, FORCED), routines, redone=["dpotrf"])


if __name__ == "__main__":
    case.main()
