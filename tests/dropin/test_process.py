"""Exits, forks, threads and traps: the program keeps its results and its own exit code."""

import case
from case import FORCED, PROGRAMS, ROUTINES


class Process(case.Case):
    def scenario(self, name, **settings):
        outcome = self.execute([PROGRAMS / "process", name], {**FORCED, **settings}, code=42)
        self.assertEqual(outcome.out + outcome.err, "")
        return outcome

    def test_returning_from_main(self):
        self.assert_calls(self.scenario("return"), ["dgemm"], "gpu")

    def test_exit_from_a_thread(self):
        self.assert_calls(self.scenario("exit_from_a_thread"), ["dgemm"], "gpu")

    def test_exit_during_another_threads_call(self):
        self.assertEqual(self.scenario("exit_during_calls").trace[0]["side"], "gpu")

    def test_a_slow_exit_keeps_other_threads_from_a_blas_that_has_shut_down(self):
        outcome = self.scenario("exit_during_calls", BREAKEVEN_SIMULATED_UNLOAD_MS=100)
        self.assertEqual(set(outcome.sides()), {("dgemm", "gpu")})

    def test_a_call_from_atexit(self):
        first, _ = self.scenario("atexit").trace
        self.assertEqual(first["side"], "gpu")

    def test_a_child_forked_before_the_device_started_may_use_it(self):
        self.assert_calls(self.scenario("fork_first"), ["dsyrk"], "gpu")

    def test_a_child_forked_during_another_threads_call_shares_the_device(self):
        outcome = self.scenario("fork_during_calls")
        self.assertEqual(outcome.on_device(), {"dgemm", "dsyrk"})
        self.assertEqual(outcome.sides()["dsyrk", "gpu"], 10)

    def test_sixteen_threads_of_mixed_calls(self):
        self.assertEqual(self.scenario("threads").sides(), {(r, "gpu"): 16 for r in ROUTINES})

    def test_floating_point_traps_stay_enabled_and_silent(self):
        self.assert_calls(self.scenario("traps"), ["dgemm", "dgesv"], "gpu")


if __name__ == "__main__":
    case.main()
