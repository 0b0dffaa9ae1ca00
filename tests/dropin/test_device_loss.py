"""A device that is lost at any moment costs the program nothing but time."""

import itertools
from pathlib import Path

import case
import harness
from case import CALLER, FORCED, ROUTINES


class DeviceLoss(case.Case):
    def test_the_host_finishes_the_call_and_the_next_gets_a_new_server(self):
        interrupted = set()
        # Polling varies the number of device calls, and a short routine can fall between steps.
        for first in (0, 18, 9, 27):
            if interrupted != set(ROUTINES):
                interrupted |= self.sweep(first, 37)
        self.assertEqual(interrupted, set(ROUTINES))

    def test_a_suite_fails_though_the_host_took_over(self):
        command = [Path(__file__).parents[1] / "support/keeps-device", "simulated"]
        # The sanitizers' runtime is for the program alone.
        command += ["env", f"LD_PRELOAD={FORCED['LD_PRELOAD']}", CALLER, 50, *ROUTINES]
        for moment, code in ((-1, 0), (200, 1)):
            settings = {**FORCED, "LD_PRELOAD": None, "BREAKEVEN_SIMULATED_LOSE_AT": moment}
            outcome = harness.run(command, self.folder, settings)
            self.assertEqual((outcome.code, "device retired" in outcome.err), (code, bool(code)))

    def sweep(self, first, step):
        """Returns the routines that were interrupted."""
        interrupted = set()
        for moment in itertools.count(first, step):
            settings = {**FORCED, "BREAKEVEN_SIMULATED_LOSE_AT": moment}
            outcome = self.execute([CALLER, 50, *ROUTINES], settings)
            self.assertEqual(outcome.err, "")
            self.assertEqual([call["op"] for call in outcome.trace], ROUTINES)
            self.stop_servers()
            rest = [call for call in outcome.trace if call["side"] != "gpu"]
            if not rest:
                break
            # Each new server is lost at the same moment, and one that cannot start is given up.
            is_given_up = not rest[0]["redone"]
            expected = ("no_device", None) if is_given_up else ("forced", "device_failure")
            for call in rest:
                self.assertEqual((call["reason"], call.get("redo")), expected, moment)
            self.assertTrue(not is_given_up or len(rest) == len(ROUTINES), moment)
            interrupted.update(call["op"] for call in rest[:1] if not is_given_up)
        return interrupted


if __name__ == "__main__":
    case.main()
