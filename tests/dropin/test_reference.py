"""The reference CBLAS and LAPACK call back into the drop-in, and each call is still routed once."""

import os

import case
from case import CALLER, FORCED, ON_CPU, PROGRAMS

REFERENCE = f"{os.environ['BREAKEVEN_REFERENCE_LAPACK']} {os.environ['BREAKEVEN_REFERENCE_BLAS']}"


def on_reference(settings):
    return {**settings, "LD_PRELOAD": f"{settings.get('LD_PRELOAD', '')} {REFERENCE}"}


class Reference(case.Case):
    def test_calls_beneath_a_routed_call_pass_through(self):
        for settings, side in ((FORCED, "gpu"), (ON_CPU, "cpu")):
            command = [CALLER, 100, "cblas_dgemm", "dposv", "dgesv"]
            outcome = self.execute(command, on_reference(settings))
            self.assert_calls(outcome, ["dgemm", "dposv", "dgesv"], side)

    def test_the_cpu_side_is_the_callers_library_and_not_the_one_that_the_build_found(self):
        command = [CALLER, 100, *case.ROUTINES]
        plain = self.execute(command, on_reference({}))
        self.assertEqual(self.execute(command, on_reference(ON_CPU)).out, plain.out)

    def test_a_redo_stays_on_the_host(self):
        command = [PROGRAMS / "numbers", "indefinite"]
        plain = self.execute(command, on_reference({}))
        routed = self.execute(command, on_reference(FORCED))
        expected = {("dpotrf", "cpu"): 6, ("dposv", "cpu"): 6, ("dgemm", "gpu"): 1}
        self.assertEqual(routed.sides(), expected)
        self.assertTrue(routed.out.splitlines()[:-1] == plain.out.splitlines()[:-1])

    def test_calls_beneath_a_solver_that_is_turned_off_stay_on_the_host(self):
        command = [CALLER, 100, "dgesv", "dgesv", "dposv"]
        outcome = self.execute(command, on_reference({**FORCED, "BREAKEVEN_ROUTINES": "-dgesv"}))
        self.assert_calls(outcome, ["dposv"], "gpu")

    def test_calls_beneath_a_routine_that_is_not_intercepted_are_routed(self):
        outcome = self.execute([CALLER, 100, "dlauum"], on_reference(FORCED))
        self.assert_on_device(outcome, ["dtrmm", "dsyrk"])


if __name__ == "__main__":
    case.main()
