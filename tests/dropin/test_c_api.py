"""dropin.h, from each language. The C and Fortran programs check their own results."""

import json
import os
import shutil
import unittest

import case
from case import AUTOMATIC, BUILD, PROGRAMS, SCRIPTS

# A trace would show every call to the router, and so hide the short cut that small calls take.
LINKED = {**BUILD.backend, "BREAKEVEN_TRACE": None}


class FromC(case.Case):
    def scenario(self, name, **settings):
        outcome = self.execute(
            [PROGRAMS / "c_api", name], {**LINKED, "BREAKEVEN_MODE": "cpu", **settings}
        )
        self.assertEqual(outcome.err, "")
        return outcome

    def test_the_mode_overrides_the_variable(self):
        self.scenario("modes")

    def test_statistics_count_calls_and_bytes(self):
        self.scenario("statistics")

    def test_no_more_than_the_given_size_is_written(self):
        self.scenario("sizes")

    def test_bad_arguments_are_named_and_change_nothing(self):
        self.scenario("bad_arguments")

    def test_many_threads_lose_no_call_and_no_change_of_mode(self):
        self.scenario("threads")

    def test_a_child_keeps_the_mode_and_counts_for_itself(self):
        self.scenario("forked")

    def test_an_exit_handler_may_fetch_the_report(self):
        self.assertEqual(self.scenario("at_exit").out, "reported at exit\n")

    @unittest.skipIf(BUILD.runtime, "a sanitizer's dlopen searches the program's RUNPATH")
    def test_a_drop_in_without_its_core_says_so_and_still_forwards(self):
        self.scenario("without_core", LD_PRELOAD=shutil.copy(BUILD.dropin, self.folder))


class FromFortran(case.Case):
    def test_every_function(self):
        self.execute([PROGRAMS / "c_api_fortran"], LINKED)


class FromPython(case.Case):
    def python(self, settings, script, *arguments):
        command = [os.environ["BREAKEVEN_TEST_PYTHON"], "-B", SCRIPTS / script, *arguments]
        return self.execute(command, {**settings, "BREAKEVEN_TRACE": None})

    def test_one_mode_and_one_tally_serve_two_libraries(self):
        seen = json.loads(self.python(AUTOMATIC, "c_api.py").out)
        self.assertEqual(seen["no_blas"], {"version": 1, "mode": "auto", "libraries": []})
        self.assertIn("not loaded a BLAS", seen["no_blas_text"])
        for report, mode in ((seen["loaded"], "auto"), (seen["called"], "cpu")):
            names = [entry["host"]["library"] for entry in report["libraries"]]
            self.assertEqual(sorted(name.endswith("int64") for name in names), [False, True])
            self.assertEqual({entry["mode"] for entry in (report, *report["libraries"])}, {mode})
        statistics = seen["statistics"]
        calls = {r["op"]: (r["cpu_calls"], r["gpu_calls"]) for r in statistics["routines"]}
        self.assertEqual(calls, {"dgemm": (2, 1), "dgetrf": (2, 1)})
        total = statistics["total"]
        self.assertEqual((total["cpu_calls"], total["gpu_calls"], total["redone_calls"]), (4, 2, 0))
        self.assertGreaterEqual(total["uploaded_bytes"], 2 * 300 * 300 * 8)


if __name__ == "__main__":
    case.main()
