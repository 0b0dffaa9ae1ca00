"""Real MKL, from conda-forge, and the packages that are built on it there."""

import os
import sys
from pathlib import Path

import case
import harness
from case import FORCED, ON_CPU, SCRIPTS

HERE = Path(__file__).resolve().parent
CONDA = Path(os.environ["BREAKEVEN_CONDA_MKL"])
PYTHON = [CONDA / "bin/python", "-B"]
MKL = CONDA / "lib/libmkl_rt.so"
WITH_SCRIPTS = {"PYTHONPATH": SCRIPTS}
ON_GPU = {**FORCED, **WITH_SCRIPTS}

LAYERED = ["-lmkl_intel_lp64", "-lmkl_sequential", "-lmkl_core", "-lm"]
OPEN_AND_RUN = "import ctypes, os, sys; ctypes.CDLL(sys.argv[1], os.RTLD_LAZY).main()"


class Names(case.Case):
    def compile(self, source, *options):
        output, folder = self.folder / "built", CONDA / "lib"
        flags = [f"-L{folder}", f"-Wl,-rpath,{folder},--no-as-needed", *options]
        self.execute([os.environ["CMAKE_C_COMPILER"], source, *flags, "-o", output])
        return output

    def test_a_program_is_served_however_it_is_linked(self):
        for options in (["-lmkl_rt"], ["-lmkl_rt", "-Wl,-z,now,-z,relro"], ["-no-pie", *LAYERED]):
            program = self.compile(HERE / "mkl_caller.c", *options)
            for settings, side in ((FORCED, "gpu"), (ON_CPU, "cpu")):
                outcome = self.execute([program], settings)
                self.assertEqual(outcome.out, "0 2 4 6 8\n")
                self.assert_calls(outcome, ["dgemm", "dgemm", "dgesv"], side)

    def test_a_plugin_that_brings_mkl_later_is_served(self):
        plugin = self.compile(HERE / "mkl_caller.c", "-shared", "-fPIC", "-lmkl_rt")
        outcome = self.execute([sys.executable, "-c", OPEN_AND_RUN, plugin], FORCED)
        self.assertEqual(outcome.out, "0 2 4 6 8\n")
        self.assert_calls(outcome, ["dgemm", "dgemm", "dgesv"], "gpu")

    def test_a_librarys_own_function_and_variable_of_such_names_stay_its_own(self):
        for mkl in ([], ["-lmkl_rt"]):
            plugin = self.compile(HERE / "mkl_caller.c", "-DOWN_NAMES", "-shared", "-fPIC", *mkl)
            outcome = self.execute([sys.executable, "-c", OPEN_AND_RUN, plugin], FORCED)
            self.assertEqual((outcome.out, outcome.trace), ("3\n", []))

    def test_every_routine_is_served_under_each_of_its_other_names(self):
        routines = [r for t in "sdcz" for r in harness.products(t) + harness.solvers(t)]
        names = [n for r in routines for n in (r, r.upper(), f"{r}_64", f"{r.upper()}_64")]
        text = "".join(f"void {n}(void); void (*address_of_{n})(void) = {n};\n" for n in names)
        library = self.compile(self.write("names.c", text), "-shared", "-fPIC", "-lmkl_rt")
        outcome = self.execute(
            [sys.executable, "-B", HERE / "mkl_names.py", library, *names], ON_GPU
        )
        self.assert_calls(outcome, [routine for routine in routines for _ in range(4)], "gpu")

    def test_lapacke_in_both_layouts(self):
        outcome = self.execute([*PYTHON, HERE / "mkl_lapacke.py", MKL], ON_GPU)
        self.assert_calls(outcome, ["dgesv", "zheevd"] * 4, "gpu")

    def batches(self, form, cases, settings):
        command = [*PYTHON, HERE / "mkl_batches.py", MKL, form, *cases]
        return self.execute(command, {**settings, **WITH_SCRIPTS, "BREAKEVEN_TILE": None})

    def test_an_even_batch_is_one_call_and_large_items_are_one_each(self):
        routines = [f"{letter}gemm_batched" for letter in "sdczdd"] + ["dgemm"] * 5
        for form in ("grouped", "strided"):
            for settings, side in ((FORCED, "gpu"), (ON_CPU, "cpu")):
                outcome = self.batches(form, [*"sdcz", "wide", "shared", "large"], settings)
                self.assert_calls(outcome, routines, side)

    def test_other_batches_are_left_to_mkl(self):
        self.assertEqual(
            self.batches("grouped", ["padded", "reversed", "groups"], FORCED).trace, []
        )
        self.assertEqual(self.batches("strided", ["padded"], FORCED).trace, [])


class Conda(case.Case):
    def test_numpy(self):
        outcome = self.execute([*PYTHON, SCRIPTS / "with_numpy.py"], FORCED)
        routines = "sgemm zsyrk dgesv zpotrf dgeqrf dgelsd zheevd dgesdd".split()
        self.assert_on_device(outcome, routines, redone=["dgesv"])

    def test_scipy(self):
        outcome = self.execute([*PYTHON, SCRIPTS / "with_scipy.py"], FORCED)
        self.assert_on_device(outcome, "sgemm dtrmm cgetrf zgetrs dpotrf dposv dsyevr".split())

    def test_pytorch(self):
        routines = [letter + name for letter in "sdcz" for name in ("gemm", "gemm_batched")]
        routines += "dgetrf dgetrs dpotrf dgeqrf dorgqr dsyevd dgesdd".split()
        self.assert_on_device(self.execute([*PYTHON, HERE / "with_torch.py"], ON_GPU), routines)


if __name__ == "__main__":
    case.main()
