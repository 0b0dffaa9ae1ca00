"""`report`, `explain` and the page, for the BLAS that a program used."""

import json

import case
from case import AUTOMATIC, CALLER
from command import CommandCase

WHEEL = "OpenBLAS 0.3.99 Haswell int64"


def trace_of(*uses):
    call = {"version": 1, "op": "dgemm", "m": 9, "n": 9, "k": 9, "side": "cpu", "reason": "faster"}
    call.update(redone=False, predicted_cpu=None, predicted_gpu=None, blas_threads=3)
    return "".join(json.dumps({**call, "blas": name, "seconds": s}) + "\n" for name, s in uses)


class Choice(CommandCase):
    def setUp(self):
        super().setUp()
        profile = json.loads(case.calibrated_profile())
        self.system = profile["hosts"][0]["library"]
        slow = case.profile_with_slow_host()["hosts"][0]
        profile["hosts"].append({**slow, "library": WHEEL, "library_threads": 3})
        self.write(self.cached_profile, json.dumps(profile))
        self.trace = self.write("trace", trace_of(("other", 1), (WHEEL, 2)))

    def test_a_trace_names_each_calls_library(self):
        (call,) = self.execute([CALLER, 50, "dgemm"], AUTOMATIC).trace
        self.assertEqual(call["blas"], self.system)

    def test_a_trace_or_a_part_of_its_name_picks_the_library(self):
        for machine in ([], ["--profile", self.cached_profile]):
            self.assertEqual(self.json("report", *machine)["host"]["library"], self.system)
            for choice in (["--trace", self.trace], ["--blas", "INT64"]):
                self.assertEqual(self.json("report", *machine, *choice)["host"]["library"], WHEEL)
                explained = self.json("explain", "gemm", "500", "500", "500", *machine, *choice)
                self.assertGreater(explained["predicted_cpu"], 2)

    def test_the_page_shows_it_and_the_other_libraries_are_named(self):
        outcome = self.breakeven("report", "--html", "-", "--trace", self.trace)
        self.assertIn(WHEEL, outcome.out)
        self.assertIn('also used "other"', outcome.err)

    def test_a_library_with_no_curves_is_shown_with_the_remedy(self):
        outcome = self.breakeven("report", "--trace", self.write("new", trace_of(("BLIS", 1))))
        self.assertIn("BLAS     BLIS, 3 threads", outcome.out)
        self.assertIn("breakeven calibrate -- PROGRAM", outcome.err)

    def test_an_unknown_name_is_refused_with_the_known_ones(self):
        self.assert_refused(["report", "--blas", "mkl"], WHEEL, 2)


if __name__ == "__main__":
    case.main()
