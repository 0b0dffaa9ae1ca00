"""A matrix that is reordered by one ?copy a column is shared among threads, beside a GPU only."""

import os
import unittest

import case
from case import AUTOMATIC, FORCED, ON_CPU, PROGRAMS


@unittest.skipIf(len(os.sched_getaffinity(0)) < 2, "it takes two cores")
class Copies(case.Case):
    def ways(self, steps, settings):
        return self.execute([PROGRAMS / "copies", *steps.split()], settings).out.split()

    def test_both_directions_and_widths_are_shared_once_the_device_has_started(self):
        ways = self.ways("gather dgemm gather scatter", FORCED)
        self.assertEqual(ways, ["alone", "shared", "shared"])

    def test_a_negative_stride_stays_with_the_library(self):
        self.assertEqual(self.ways("dgemm backwards", FORCED), ["alone"])

    def test_nothing_is_shared_without_a_device_in_use(self):
        for settings in (ON_CPU, AUTOMATIC):
            self.assertEqual(self.ways("dgemm gather", settings), ["alone"])

    def test_the_options_turn_it_off(self):
        for name, value, way in (
            ("BREAKEVEN_THREADS", "1", "alone"),
            ("BREAKEVEN_ROUTINES", "-copy", "alone"),
            ("BREAKEVEN_ROUTINES", "gemm", "alone"),
            ("BREAKEVEN_ROUTINES", "-dcopy", "alone"),
            ("BREAKEVEN_ROUTINES", "-scopy", "shared"),
            ("BREAKEVEN_ROUTINES", "gemm,copy", "shared"),
        ):
            with self.subTest(name=name, value=value):
                self.assertEqual(self.ways("dgemm gather", {**FORCED, name: value}), [way])

    def test_copies_are_not_traced(self):
        outcome = self.execute([PROGRAMS / "copies", "dgemm", "gather"], FORCED)
        self.assert_calls(outcome, ["dgemm"], "gpu")

    def test_another_routine_called_scopy_gets_all_its_arguments(self):
        self.assertEqual(self.execute([PROGRAMS / "string_copy"], FORCED).out, "[hello wor]\n")

    def test_two_threads_reorder_at_once(self):
        self.assertEqual(self.ways("dgemm threads gather", FORCED), ["shared"])

    def test_the_child_of_a_fork_does_without_its_parents_threads(self):
        self.assertEqual(self.ways("dgemm gather fork gather", FORCED), ["shared", "alone"])


if __name__ == "__main__":
    case.main()
