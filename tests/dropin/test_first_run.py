"""A program's first run under a bare preload, and what the next one makes of it."""

import json
import os
import sys
from concurrent.futures import ThreadPoolExecutor
from itertools import pairwise

import case
from case import AUTOMATIC, BUILD, NO_ESTIMATES, PROGRAMS, SCRIPTS

SLOW = {"SLOW_BLAS": os.environ["BREAKEVEN_REFERENCE_BLAS"]}
GAINFUL = "600x40"


class Runs(case.Case):
    def program(self, *steps, settings=None):
        command = [sys.executable, "-B", SCRIPTS / "slow_host.py", *steps]
        outcome = self.execute(command, {**AUTOMATIC, **SLOW, **(settings or {})})
        self.assertEqual(outcome.err, "")
        return outcome

    def history(self):
        return sorted((self.folder / "cache/breakeven/history").glob("*"))


class OnAnyDevice(Runs):
    def test_an_empty_cache_reaches_the_device_with_no_calibration(self):
        trace = self.program(GAINFUL).trace
        self.assertEqual((trace[0]["side"], trace[-1]["side"]), ("cpu", "gpu"))
        self.assertEqual(trace[-1]["reason"], "estimated")
        self.assertFalse(self.cached_profile.exists())

    def test_a_program_that_finds_a_server_running_uses_it_from_its_first_call(self):
        self.program(GAINFUL)
        # It gains clearly more than a connection costs, even on a busy machine.
        first = self.program("1000x1").trace[0]
        self.assertEqual(first["side"], "gpu", first)

    def test_small_calls_never_start_a_server_and_leave_nothing(self):
        for _ in range(2):
            self.assertEqual(self.program("40x3000", "look").out, "stopped\n")
        self.assertEqual(self.history(), [])

    def test_forked_workers_get_the_device_whether_or_not_their_parent_has_used_it(self):
        self.assertEqual(self.program("fork2", GAINFUL).trace[-1]["side"], "gpu")
        self.assertEqual(self.program(GAINFUL, "fork2", "600x3").trace[-1]["side"], "gpu")
        self.assertEqual(len(self.servers()), 1)

    def test_start_now_needs_no_call(self):
        outcome = self.program("wait", "look", settings={"BREAKEVEN_START": " Now"})
        self.assertEqual(outcome.out, "started\n")

    def test_a_program_may_end_at_any_point_of_the_start(self):
        for pause in (0, 0.01, 0.03, 0.1, 0.2, 0.4):
            command = [BUILD.command, "run", "sleep", pause]
            self.stop_servers()
            self.assertEqual(self.execute(command, BUILD.backend).err, "")


class OnTheSimulatedDevice(Runs):
    def test_a_reproducible_run_and_one_told_not_to_estimate_remember_nothing(self):
        for settings in ({"BREAKEVEN_REPRODUCIBLE": "1"}, NO_ESTIMATES):
            trace = self.program("400x5", settings=settings).trace
            self.assertNotIn("estimated", {call["reason"] for call in trace})
        self.assertEqual(self.history(), [])

    def test_a_device_that_is_slower_than_the_host_gets_no_call(self):
        slow = {"BREAKEVEN_SIMULATED_MFLOPS": "500"}
        self.assertEqual(self.program("500x50", settings=slow).on_device(), set())

    def test_a_long_decomposition_waits_for_the_start_although_its_flops_are_few(self):
        host = {"SLOW_BLAS": PROGRAMS / "libmock_slow_eigen.so"}
        device = {"BREAKEVEN_SIMULATED_START_MS": "1000", "BREAKEVEN_SIMULATED_MFLOPS": "2000"}
        (call,) = self.program("eigh800", settings={**host, **device}).trace
        # It was compared with a device that had started, and not at the time of its flops.
        self.assertEqual((call["side"], call["reason"]), ("cpu", "estimated"), call)
        self.assertTrue(0.6 < call["predicted_cpu"] < call["seconds"], call)

    def reasons_after_waits(self, *steps, settings):
        summary = self.write("summary", "")
        self.program(*steps, settings={**settings, "BREAKEVEN_INTERNAL_SUMMARY": summary})
        lines = [x for x in map(json.loads, summary.read_text().splitlines()) if "server" not in x]
        waits = (pair for pair in pairwise([*lines, {}]) if pair[0].get("cost") == "start_up")
        return [following.get("reason") for _, following in waits]

    def test_a_loop_stands_aside_for_the_start_but_only_once_and_not_for_all_of_a_slow_one(self):
        # It outlasts the loop on any machine. Joining a start that has ended is noted as a wait too.
        settings = {"BREAKEVEN_SIMULATED_START_MS": "100000"}
        self.assertEqual(self.reasons_after_waits("450x60", settings=settings), ["start_up"])

    def test_a_call_does_not_wait_for_all_of_a_slow_start_that_another_thread_began(self):
        settings = {"BREAKEVEN_SIMULATED_START_MS": "8000"}
        reasons = self.reasons_after_waits("thread", "1500x1", settings=settings)
        self.assertEqual(reasons[0], "start_up")

    def test_auto_reaches_the_device_in_a_process_that_began_on_the_cpu(self):
        trace = self.program("mode0", GAINFUL, settings={"BREAKEVEN_MODE": "cpu"}).trace
        self.assertEqual(trace[-1]["side"], "gpu")

    def test_kernels_are_loaded_although_a_forced_call_started_the_device(self):
        trace = self.program("300x1", "mode2", "40x1", "mode0", "300x100").trace
        self.assertIn(("gpu", "estimated"), {(call["side"], call["reason"]) for call in trace})

    def test_a_variable_that_is_set_before_the_first_call_counts_after_a_start_at_launch(self):
        outcome = self.program("wait", "cpu", "400x2", "look", settings={"BREAKEVEN_START": "now"})
        self.assertEqual(outcome.out, "started\n")
        self.assertEqual({call["reason"] for call in outcome.trace}, {"forced"})

    def test_what_is_remembered_holds_no_argument_or_name(self):
        self.program("hunter2", GAINFUL)
        self.assertEqual({file.suffix for file in self.history()}, {".calls"})
        for file in self.history():
            self.assertNotRegex(file.read_bytes(), b"hunter2|slow_host|python|600x")

    def test_a_damaged_history_is_learned_again(self):
        self.program(GAINFUL)
        for file in self.history():
            file.write_bytes(os.urandom(file.stat().st_size))
        self.assertEqual(self.program(GAINFUL).trace[-1]["side"], "gpu")

    def test_a_cache_that_cannot_be_written_changes_nothing_in_a_run(self):
        self.write("cache", "a file where the folder should be")
        self.assertEqual(self.program(GAINFUL).trace[-1]["side"], "gpu")

    def test_32_processes_may_race_for_it(self):
        with ThreadPoolExecutor(32) as pool:
            list(pool.map(lambda _: self.program("300x6"), range(32)))
        self.assertNotIn(".partial", {file.suffix for file in self.history()})
        # They slowed each other, and so the device must get a second chance.
        self.assertTrue(any(self.program(GAINFUL).on_device() for _ in range(8)))

    def test_that_there_is_no_device_is_saved_and_then_nothing_is_tried(self):
        none = {"BREAKEVEN_SIMULATED_DEVICES": "0"}
        # Together these stay well under the two seconds after which it would be tried again.
        self.assertEqual(self.program("400x15", settings=none).trace[-1]["reason"], "no_device")
        (device,) = json.loads(self.cached_profile.read_text())["devices"]
        self.assertIn("no device", device["failure"])
        self.assertEqual(self.await_servers(0), [])
        self.assertEqual(self.program("400x5", "look", settings=none).out, "stopped\n")


if __name__ == "__main__":
    case.main()
