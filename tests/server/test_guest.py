"""A program cannot tell that its calls reach a GPU, even if it uses CUDA itself."""

import shutil
import sys

import case
from case import AUTOMATIC, BUILD, FORCED, MULTIPLY, PROGRAMS

NEIGHBOUR = PROGRAMS / "neighbour"


class Guest(case.Case):
    def setUp(self):
        super().setUp()
        shutil.copy(PROGRAMS / "libmock_driver.so", self.write("driver/libcuda.so.1", ""))
        self.driver = {"LD_LIBRARY_PATH": self.folder / "driver"}

    def scenario(self, name, **settings):
        outcome = self.execute([NEIGHBOUR, name], {**FORCED, **self.driver, **settings})
        self.assertEqual(outcome.err, "")
        return outcome

    def test_a_forked_worker_can_start_cuda_after_the_driver_was_wanted(self):
        self.scenario("fork", BREAKEVEN_BACKEND=None)

    def test_a_card_can_be_picked_after_the_driver_was_wanted(self):
        self.scenario("pick", BREAKEVEN_BACKEND=None)

    def test_no_back_end_or_driver_is_ever_mapped(self):
        for change in ({}, {"BREAKEVEN_BACKEND": None}):
            maps = self.execute([sys.executable, "-c", MULTIPLY], {**FORCED, **self.driver, **change})
            self.assertNotRegex(maps.out, r"simulated\.so|cuda|cublas|cusolver")

    def test_no_other_thread_reads_the_environment(self):
        binding = {"OMP_PROC_BIND": "true", "OPENBLAS_NUM_THREADS": 1, "BREAKEVEN_START": "now"}
        self.assert_calls(self.scenario("large", **binding), ["dgemm"], "gpu")

    def test_a_start_at_launch_has_no_thread_in_the_program(self):
        command = [BUILD.command, "run", "grep", "Threads", "/proc/self/status"]
        self.assertEqual(self.execute(command, AUTOMATIC).out, "Threads:\t1\n")
        self.assertEqual(len(self.await_servers(1)), 1)

    def test_only_a_handful_of_descriptors_are_taken(self):
        self.assert_calls(self.scenario("files"), ["dgemm"], "gpu")

    def test_the_server_is_not_among_the_programs_children(self):
        for name in ("children", "reaper"):
            self.stop_servers()
            self.assert_calls(self.scenario(name), ["dgemm"], "gpu")

    def test_a_server_gives_up_an_exclusive_card_to_a_program_that_loads_cuda(self):
        outcome = self.scenario("cuda", BREAKEVEN_SIMULATED_EXCLUSIVE=1)
        self.assertEqual([(c["side"], c["redone"]) for c in outcome.trace], [("gpu", False), ("cpu", False)])
        self.assert_calls(self.scenario("cuda"), ["dgemm"] * 2, "gpu")

    def test_the_variables_count_as_they_are_at_the_first_call(self):
        script = f"import os; os.environ['BREAKEVEN_SIMULATED_DEVICES'] = '0'\n{MULTIPLY}"
        command = [BUILD.command, "run", sys.executable, "-c", script]
        self.assertEqual([c["reason"] for c in self.execute(command, FORCED).trace], ["no_device"])


if __name__ == "__main__":
    case.main()
