"""What the drop-in adds to a process: its symbols, and nothing more until that pays."""

import os
import re
from pathlib import Path

import case
import harness
from case import AUTOMATIC, BUILD, CALLER, FORCED, PROGRAMS, ROUTINES

BACK_END = r"simulated\.so|cuda|cublas|cusolver"


def intended_symbols():
    names = {"breakeven_blas_depth", "breakeven_blas_next"}
    names |= {"dlclose", "__gmon_start__", *(f"{name}_" for name in harness.LINPACK)}
    header = case.SCRIPTS.parents[2] / "include/breakeven/dropin.h"
    names |= set(re.findall(r"(?m)^BREAKEVEN_C_API .* (\w+)\(", header.read_text()))
    entry_points = (BUILD.folder / "generated/entry_points.hpp").read_text()
    names |= set(re.findall(r"breakeven_takeover_\w+", entry_points))
    for letter in "sdcz":
        products = [*harness.products(letter), *harness.vector_products(letter)]
        solvers = harness.solvers(letter)
        bare = [f"{name}_" for name in [*products, *solvers, f"{letter}copy"]]
        bare += [f"cblas_{name}" for name in products]
        names |= {p + name + s for name in bare for p in ("", "scipy_") for s in ("", "64_")}
    return names


class Footprint(case.Case):
    def loaded(self, command, settings):
        """The names of the libraries that the loader looked for, a line each."""
        log = self.execute(command, {**settings, "LD_DEBUG": "files"}).err
        return "\n".join(Path(file).name for file in re.findall(r"file=(.+?) \[", log))

    def test_only_the_intended_names_are_exported(self):
        self.assertEqual(self.exported_names(), intended_symbols())

    def test_no_runtime_but_the_c_librarys_is_brought_into_a_program(self):
        """libgcc_s is the unwinder, which the C library itself opens to cancel a thread."""
        c_library = r"lib(c|m|dl|rt|pthread)\.so|ld-linux"
        modules = list((BUILD.dropin.parent / "breakeven/sealed").iterdir())
        self.assertNotEqual(modules, [])
        for file in [BUILD.dropin, *modules]:
            allowed = c_library if file == BUILD.dropin else rf"{c_library}|libgcc_s"
            dynamic = self.execute([os.environ["CMAKE_READELF"], "--dynamic", file]).out
            for needed in re.findall(r"NEEDED.*\[(.*)\]", dynamic):
                self.assertRegex(needed, allowed, file)
        for module in modules:
            self.assertEqual(len(self.exported_names(module)), 1, module)
        loaded = self.loaded([PROGRAMS / "from_c"], FORCED)
        self.assertRegex(loaded, r"core-.*\.so")
        self.assertNotRegex(loaded, BACK_END)
        self.assertNotRegex(loaded, r"libstdc\+\+|libfmt|lib[gi]?omp")

    def test_a_program_with_no_blas_calls_is_left_alone(self):
        settings = {**FORCED, "BREAKEVEN_TRACE": "trace", "BREAKEVEN_THREADS": "bad"}
        for command, output in (
            (["true"], ""),
            (["sh", "-c", "grep Threads /proc/$$/status; true"], "Threads:\t1\n"),
        ):
            outcome = self.execute(command, settings)
            self.assertEqual((outcome.out, outcome.err), (output, ""))
            self.assertNotRegex(self.loaded(command, settings), rf"core-.*\.so|{BACK_END}")
            self.assertEqual(list(self.folder.iterdir()), [])

    def test_small_calls_never_start_a_server(self):
        command = [CALLER, 8, *ROUTINES * 200]
        for has_profile in (False, True):
            if has_profile:
                self.write(self.cached_profile, case.calibrated_profile())
            for change in ({}, {"BREAKEVEN_TRACE": None}, {"BREAKEVEN_BACKEND": None}):
                with self.subTest(has_profile=has_profile, **change):
                    self.assertNotRegex(self.loaded(command, {**AUTOMATIC, **change}), BACK_END)
                    self.assertEqual(self.cached_profile.exists(), has_profile)
                    self.assertFalse((self.folder / "breakeven").exists())
        self.execute([CALLER, 8, "dgemm"], FORCED)
        self.assertEqual(len(self.servers()), 1)


if __name__ == "__main__":
    case.main()
