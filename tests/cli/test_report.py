"""`breakeven report`."""

import json
from pathlib import Path

import case
from command import NO_GPU, CommandCase


class Report(CommandCase):
    def test_it_calibrates_if_there_is_no_profile(self):
        outcome = self.breakeven("report", "--require-gpu")
        self.assertEqual(outcome.err, "")
        for text in ("(simulated)", "FP64", "H2D", "D2H", "dgemm", str(self.cached_profile)):
            self.assertIn(text, outcome.out)
        self.assertTrue(self.cached_profile.exists())

    def test_json_holds_the_saved_curves_and_nothing_is_measured_again(self):
        self.use_calibrated_profile()
        report, saved = self.json("report"), json.loads(case.calibrated_profile())
        self.assertEqual(report["version"], 1)
        self.assertEqual([report["host"]], saved["hosts"])
        self.assertEqual(report["devices"], saved["devices"])
        self.assertIn("dgemm", report["crossovers"])
        self.assertEqual(self.cached_profile.read_text(), case.calibrated_profile())

    def test_with_no_gpu_it_says_why(self):
        self.use_calibrated_profile()
        for settings, reason in (
            (NO_GPU, "BREAKEVEN_DEVICES allows none"),
            ({"BREAKEVEN_DEVICES": "3"}, "names device 3"),
            ({"BREAKEVEN_MODE": "cpu"}, "BREAKEVEN_MODE is cpu"),
            ({"BREAKEVEN_BACKEND": "/missing/backend.so"}, "/missing/backend.so"),
            ({"BREAKEVEN_SIMULATED_LOSE_AT": 0}, "opening the device"),
        ):
            with self.subTest(reason):
                text = self.breakeven("report", settings=settings).out
                self.assertIn(reason, text)
                self.assertIn("Every call runs on the CPU", text)
                report = self.json("report", settings=settings)
                self.assertEqual(report["devices"], [])
                self.assertIn(reason, report["unused"][0]["reason"])
                required = self.breakeven("report", "--require-gpu", settings=settings, code=1)
                self.assertIn(reason, required.err)

    def test_with_cuda_hidden_or_missing_it_says_why(self):
        self.use_calibrated_profile()
        settings = {"BREAKEVEN_BACKEND": None, "CUDA_VISIBLE_DEVICES": ""}
        outcome = self.breakeven("report", "--require-gpu", settings=settings, code=1)
        self.assertRegex(outcome.err, r"no GPU is in use: \w+")

    def test_it_advises_against_a_forced_kernel(self):
        settings = {**NO_GPU, "BREAKEVEN_CALIBRATE": "never", "OPENBLAS_CORETYPE": "Prescott"}
        report = self.json("report", settings=settings)
        has_avx2 = "avx2" in Path("/proc/cpuinfo").read_text().split()
        if "Prescott" not in report["host"]["library"] or not has_avx2:
            self.skipTest("it takes an OpenBLAS that picks its kernel, on a CPU with AVX2")
        self.assertIn("openblas_kernel", [advice["topic"] for advice in report["advice"]])
        self.assertIn("Unset OPENBLAS_CORETYPE", self.breakeven("report", settings=settings).out)

    def test_a_named_profile_that_is_torn_is_an_error_and_is_kept(self):
        torn = self.write("torn.json", case.calibrated_profile()[:500])
        self.assert_refused(["report"], "torn.json", 1, {"BREAKEVEN_PROFILE": torn})
        self.assertEqual(torn.read_text(), case.calibrated_profile()[:500])


if __name__ == "__main__":
    case.main()
