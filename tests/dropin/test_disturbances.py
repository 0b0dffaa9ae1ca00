"""A program that does unusual things to its own process is not harmed by the drop-in."""

import json
import os
import unittest

import case
import harness
from case import AUTOMATIC, BUILD, FORCED, PROGRAMS

PROGRAM = PROGRAMS / "disturbances"
BINDING = {"OMP_PROC_BIND": "true", "OPENBLAS_NUM_THREADS": 1}


class Disturbances(case.Case):
    def scenario(self, name, **settings):
        outcome = self.execute([PROGRAM, name], {**FORCED, **settings})
        self.assertEqual(outcome.out + outcome.err, "")
        return outcome

    def test_children_forked_during_another_threads_first_call_run(self):
        # OpenBLAS can leave such a child waiting for its allocator's lock, with or without us.
        preload = f"{BUILD.dropin} {PROGRAMS / 'libmock_blis.so'}"
        settings = {**AUTOMATIC, "LD_PRELOAD": preload, "OPENBLAS_NUM_THREADS": 1}
        for _ in range(30):
            self.execute([PROGRAM, "fork"], settings)

    def test_a_cancelled_thread_ends_its_call_first(self):
        self.assertEqual(set(self.scenario("cancel").sides()), {("dgemm", "gpu")})

    def test_nothing_is_written_to_a_file_that_has_taken_our_descriptor(self):
        command = [BUILD.command, "run", "--summary", PROGRAM, "descriptors"]
        outcome = self.execute(command, {**FORCED, harness.RETIREMENTS: None})
        self.assertEqual((self.folder / "own").read_text(), "")
        self.assertEqual([call["side"] for call in outcome.trace], ["gpu"] * 3)
        self.assertRegex(outcome.err, r"dgemm +0 +- +3 ")

    def test_closed_standard_streams_stay_closed(self):
        self.assert_calls(self.scenario("streams"), ["dgemm"] * 2, "gpu")

    def test_a_limit_on_file_sizes_ends_only_the_trace(self):
        self.assert_calls(self.scenario("file_size"), ["dgemm"], "gpu")

    def test_the_traces_reader_may_leave(self):
        self.scenario("pipe", BREAKEVEN_TRACE="pipe")

    def test_a_trace_that_nothing_ever_reads_is_given_up(self):
        os.mkfifo(self.folder / "pipe")
        outcome = self.execute([case.CALLER, 30, "dgemm"], {**FORCED, "BREAKEVEN_TRACE": "pipe"})
        self.assertIn("nothing reads it", outcome.err)

    def test_an_output_that_overlaps_an_input_is_left_to_the_callers_library(self):
        (call,) = self.scenario("in_place").trace
        self.assertEqual((call["m"], call["side"]), (25, "gpu"))


@unittest.skipIf(len(os.sched_getaffinity(0)) < 2, "needs two CPUs")
class BoundByOpenMp(case.Case):
    def test_the_caller_stays_bound_and_our_threads_are_not(self):
        preload = f"{BUILD.dropin} libgomp.so.1"
        outcome = self.execute([PROGRAM, "bound"], {**FORCED, **BINDING, "LD_PRELOAD": preload})
        self.assert_calls(outcome, ["dgemm"], "gpu")

    def test_all_of_the_processs_cores_count(self):
        def cores(settings):
            settings = {**BUILD.backend, "BREAKEVEN_CALIBRATE": "never", **settings}
            report = self.execute([BUILD.command, "report", "--json"], settings).out
            return json.loads(report)["host"]["cores"]

        self.assertEqual(cores({**BINDING, "LD_PRELOAD": "libgomp.so.1"}), cores({}))

    def test_a_context_does_not_bind_its_caller(self):
        self.execute([PROGRAMS / "with_api"], {**BUILD.backend, **BINDING})


if __name__ == "__main__":
    case.main()
