"""Machines on which something is missing or broken: the program runs, and the report says why."""

import json
import os
import re
import shutil
import sys
import unittest

import case
from case import BUILD, CALLER, FORCED, MULTIPLY, PROGRAMS, ROUTINES


class BrokenCuda(case.Case):
    def setUp(self):
        super().setUp()
        self.settings = {"BREAKEVEN_BACKEND": None, "LD_LIBRARY_PATH": self.folder}

    def install(self, mock, names):
        for name in names:
            shutil.copy(PROGRAMS / f"libmock_{mock}.so", self.write(name, ""))

    def assert_uses_the_cpu(self, reason):
        outcome = self.execute([CALLER, 50, *ROUTINES], {**FORCED, **self.settings})
        self.assertEqual(outcome.err, "")
        self.assert_calls(outcome, ROUTINES, "cpu")
        report = self.execute(
            [BUILD.command, "report"], {**self.settings, "BREAKEVEN_CALIBRATE": "never"}
        )
        self.assertIn(reason, report.out)

    def mapped(self, pattern, **settings):
        """The matching files in a Python program that has asked for the GPU."""
        command = [sys.executable, "-c", MULTIPLY]
        maps = self.execute(command, {**FORCED, **self.settings, **settings}).out
        return set(re.findall(rf"/.*{pattern}.*", maps))

    def test_a_stub_driver(self):
        (self.folder / "libcuda.so.1").symlink_to(os.environ["CUDA_cuda_driver_LIBRARY"])
        if "stubs" not in os.environ["CUDA_cuda_driver_LIBRARY"]:
            self.skipTest("the toolkit has no stub")
        self.assert_uses_the_cpu("stub")

    def test_a_driver_that_lacks_its_functions(self):
        self.install("newer_library", ["libcuda.so.1"])
        self.assert_uses_the_cpu("driver")

    def test_without_a_driver_no_large_library_is_mapped(self):
        self.write("libcuda.so.1", "")
        self.assert_uses_the_cpu("no NVIDIA driver")
        self.assertEqual(self.mapped("lib(?:cublas|cusolver|cusparse)"), set())

    def test_no_usable_cublas(self):
        self.install("driver", ["libcuda.so.1"])
        for version in (12, 13):
            self.write(f"libcublas.so.{version}", "")
        self.assert_uses_the_cpu("libcublas")

    def test_only_the_chosen_card_gets_a_context_and_loses_it_if_the_libraries_fail(self):
        self.settings.update(MOCK_CONTEXTS=self.folder, BREAKEVEN_DEVICES="2,0")
        self.test_no_usable_cublas()
        self.assertEqual([f.name for f in self.folder.glob("context*")], ["context2.released"])

    def test_a_cusolver_that_needs_more_than_the_cublas_has(self):
        self.install("driver", ["libcuda.so.1"])
        self.install("newer_library", ["libcusolver.so.11", "libcusolver.so.12"])
        self.assert_uses_the_cpu("undefined symbol: added_in_a_later_release")

    def test_the_wheels_that_the_program_would_import_are_preferred(self):
        self.install("driver", ["libcuda.so.1"])
        # Neither can be loaded, so the summary names the one that was chosen.
        self.write("packages/nvidia/cublas/lib/libcublas.so.12", "")
        self.write("packages/nvidia/cu13/lib/libcublas.so.13", "")
        command = [BUILD.command, "run", "--summary", sys.executable, "-c", MULTIPLY]
        settings = {**FORCED, **self.settings, "PYTHONPATH": self.folder / "packages"}
        self.assertRegex(self.execute(command, settings).err, "GPU server: .*packages/nvidia/")


class Surroundings(case.Case):
    def report(self, settings, before=()):
        command = [*before, BUILD.command, "report", "--json"]
        return json.loads(self.execute(command, {**BUILD.backend, **settings}).out)

    def assert_works_unsaved(self, settings, cause, before=()):
        report = self.report({"BREAKEVEN_DEVICES": "none", **settings}, before)
        self.assertIn("dgemm", report["host"]["blas"])
        self.assertIn(cause, json.dumps(report))
        self.assertEqual(list(self.folder.rglob("profile.json*[!k]")), [])

    def test_a_cache_that_cannot_be_written(self):
        self.assert_works_unsaved({"XDG_CACHE_HOME": self.write("file", "")}, "Not a directory")

    def test_a_cache_with_no_room(self):
        limited = ["sh", "-c", 'ulimit -f 1; exec "$@"', "sh"]
        self.assert_works_unsaved({"BREAKEVEN_TRACE": None}, "File too large", limited)

    @unittest.skipIf(len(os.sched_getaffinity(0)) < 2, "needs two CPUs")
    def test_a_narrower_mask_has_an_entry_of_its_own(self):
        self.write(self.cached_profile, case.calibrated_profile())
        one_cpu = ["taskset", "--cpu-list", min(os.sched_getaffinity(0))]
        self.report({"BREAKEVEN_DEVICES": "none"}, one_cpu)
        hosts = json.loads(self.cached_profile.read_text())["hosts"]
        self.assertEqual(hosts[1:], json.loads(case.calibrated_profile())["hosts"])
        self.assertEqual(hosts[0]["cores"], 1)

    def test_another_machines_profile_is_not_used(self):
        profile = case.profile_with_slow_host()
        profile["hosts"][0]["cpu"] = "Distant CPU"
        profile["devices"][0]["signature"] = "cuda [] Distant CPU"
        self.write(self.cached_profile, json.dumps(profile))
        outcome = self.execute(
            [CALLER, 200, "dgemm"], {**BUILD.preloaded, "BREAKEVEN_REPRODUCIBLE": 1}
        )
        self.assert_calls(outcome, ["dgemm"], "cpu")
        self.assertIsNone(outcome.trace[0]["predicted_gpu"])

    def test_a_card_that_was_busy_is_tried_again_by_the_next_process(self):
        self.assertEqual(self.report({"BREAKEVEN_SIMULATED_LOSE_AT": 0})["devices"], [])
        self.assertEqual(json.loads(self.cached_profile.read_text())["devices"], [])


if __name__ == "__main__":
    case.main()
