"""The drop-in works beside a C++ runtime that is older or newer than the one it was built with."""

import os
import sys
from pathlib import Path

import case
from case import FORCED, MULTIPLY, PROGRAMS

OLD, NEW = (Path(os.environ[f"BREAKEVEN_{age}_RUNTIME"]) for age in ("OLD", "NEW"))


class Runtimes(case.Case):
    def test_a_program_whose_environment_has_loaded_an_old_one(self):
        preload = f"{FORCED['LD_PRELOAD']} {OLD / 'libgcc_s.so.1'} {OLD / 'libstdc++.so.6'}"
        settings = {**FORCED, "LD_PRELOAD": preload}
        outcome = self.execute([PROGRAMS / "from_c"], settings)
        self.assertEqual(outcome.on_device(), {"dgemm"})
        # A failure of the device is an exception, which unwinds by the old libgcc.
        lost = {**settings, "BREAKEVEN_SIMULATED_LOSE_AT": 0}
        self.assertEqual(self.execute([PROGRAMS / "from_c"], lost).on_device(), set())

    def test_a_module_that_brings_a_new_one_after_our_first_call_gets_it(self):
        # By name, the loader answers with whichever copy came first.
        script = f"""{MULTIPLY}
brought = ctypes.CDLL({str(NEW / "libstdc++.so.6")!r})
assert ctypes.CDLL("libstdc++.so.6")._handle == brought._handle
"""
        self.assert_calls(self.execute([sys.executable, "-c", script], FORCED), ["dgemm"], "gpu")


if __name__ == "__main__":
    case.main()
