"""`breakeven explain`."""

import json

import case
from command import NO_GPU, CommandCase, profile_of_another_machine


class Explain(CommandCase):
    def elsewhere(self, *words):
        profile = self.write("other.json", profile_of_another_machine())
        return self.json("explain", *words, "--profile", profile, settings=NO_GPU)

    def test_it_shows_both_predictions_their_parts_and_the_choice(self):
        self.use_calibrated_profile()
        out = self.breakeven("explain", "gemm", 4096, 4096, 512).out
        self.assertIn("dgemm, m = 4096, n = 4096, k = 512", out)
        for label in ("CPU", "GPU", "  upload", "  kernels", "  download"):
            self.assertRegex(out, rf"(?m)^{label} +\d")
        self.assertRegex(out, "Choice: [cg]pu")

    def test_it_measures_a_routine_that_the_profile_lacks(self):
        self.use_calibrated_profile()
        explanation = self.json("explain", "trsm", 500, 300)
        self.assertGreater(min(explanation["predicted_cpu"], explanation["predicted_gpu"]), 0)
        self.assertIn("dtrsm", json.loads(self.cached_profile.read_text())["hosts"][0]["blas"])

    def test_uses_of_one_matrix_share_its_upload(self):
        product = ("explain", "gemv", 12000, 12000, "--profile", "h200")
        once, often = (self.json(*product, "--uses", uses, settings=NO_GPU) for uses in (1, 500))
        self.assertEqual((once["side"], often["side"], often["uses"]), ("cpu", "gpu", 500))
        self.assertLess(often["upload_bytes"], once["upload_bytes"] / 400)
        self.assertLess(often["predicted_gpu"], often["predicted_cpu"] / 5)

    def test_another_machines_profile_needs_no_gpu_and_no_calibration(self):
        large = self.elsewhere("gemm", 400, 300, 200)
        self.assertEqual((large["version"], large["side"], large["reason"]), (1, "gpu", "faster"))
        self.assertEqual(large["flops"], 2 * 400 * 300 * 200)
        self.assertEqual(large["upload_bytes"], 8 * (400 + 300) * 200)
        self.assertEqual(large["download_bytes"], 8 * 400 * 300)
        self.assertEqual(self.elsewhere("gemm", 2, 2, 2)["side"], "cpu")
        self.assertEqual(self.elsewhere("gemm", 0, 2, 2)["reason"], "trivial")
        self.assertEqual(self.elsewhere("zpotrf", 900)["reason"], "not_calibrated")
        self.assertFalse(self.cached_profile.exists())

    def test_accumulating_uploads_the_output_too(self):
        explanation = self.elsewhere("gemm", 400, 300, 200, "--accumulate")
        self.assertEqual(explanation["upload_bytes"], 8 * ((400 + 300) * 200 + 400 * 300))

    def test_names(self):
        for words, expected in (
            (["SGEMM", 1, 2, 3], ("sgemm", 2, 3)),
            (["syrk", 5, 6], ("dsyrk", 5, 6)),
            (["herk", 5, 6], ("zherk", 5, 6)),
            (["solve", 900], ("dsolve_lu", 900, 1)),
            (["solve", 900, 7, "--positive-definite"], ("dsolve_cholesky", 900, 7)),
            (["gram", 100000, 500], ("dgram", 500, 100000)),
            (["matmul", 900], ("dgemm", 900, 900)),
            (["lu", 900], ("dgetrf", 900, 0)),
            (["cholesky", 900], ("dpotrf", 900, 0)),
            (["zinv", 900], ("zsolve_lu", 900, 900)),
            (["lstsq", 5000, 900], ("dgelsd", 900, 1)),
        ):
            explanation = self.elsewhere(*words)
            self.assertEqual(tuple(explanation[key] for key in ("routine", "n", "k")), expected)

    def test_the_reports_table_is_short_and_agrees_with_it(self):
        def side(*words):
            return self.json("explain", *words, "--profile", "h200", settings=NO_GPU)["side"]

        lines = self.breakeven("report", "--profile", "h200", settings=NO_GPU).out.splitlines()
        self.assertLessEqual(len(lines), 24)
        top = next(i for i, line in enumerate(lines) if "faster from" in line)
        names, sizes = lines[top + 1].split(), lines[top + 2].split()
        for name, size in zip(names, map(int, sizes), strict=True):
            self.assertEqual((side(name, size * 9 // 10), side(name, size)), ("cpu", "gpu"), name)
        crossovers = self.json("report", "--profile", "h200", settings=NO_GPU)["crossovers"]
        self.assertEqual(side("solve_batched", 64, "--batch", 1024), "gpu")
        self.assertLessEqual(crossovers["dsolve_batched"], 64)

    def test_bad_names_and_sizes_are_refused_before_anything_is_measured(self):
        for words, message in (
            (["axpy", 1, 2], "no routine is called 'axpy'; there are solve, least_squares"),
            (["dherk", 1, 2], "no routine is called 'dherk'"),
            (["gemm", 1, 2], "gemm takes 3 sizes (mnk), but 2 were given"),
            (["gemm", 1, -2, 3], "n = -2"),
            (["gemm_batched", 1, 2, 3, "--batch", -3], "the batch is -3"),
            (["gemm", 1, 2, 2**31], "k = 2147483648"),
            (["gemm", 10**9, 10**9, 10**9], "at most 64 TiB"),
        ):
            with self.subTest(message):
                self.assert_refused(["explain", *words], message, 2)
        for sizes in ([], ["big"], ["1.5"], [10**30]):
            with self.subTest(sizes):
                self.assertNotEqual(self.breakeven("explain", "potrf", *sizes, code=2).err, "")
        self.assertFalse(self.cached_profile.exists())

    def test_a_leading_zero_is_not_octal(self):
        padded = self.elsewhere("gemm", "0100", "+0200", "09")
        self.assertEqual(padded, self.elsewhere("gemm", 100, 200, 9))

    def test_a_bad_profile_is_named(self):
        empty = self.breakeven("explain", "potrf", 9, "--profile", "", code=2)
        self.assertIn("--profile: the name is empty", empty.err)
        self.write("torn.json", case.calibrated_profile()[:500])
        self.write("foreign.json", '{"name": "something else"}')
        for name in ("missing.json", "torn.json", "foreign.json"):
            self.assert_refused(["explain", "potrf", 9, "--profile", name], name, 1)


if __name__ == "__main__":
    case.main()
