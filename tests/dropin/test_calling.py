"""Every exported symbol leaves its caller's stack and registers alone, on every path through it."""

import json
import os
import re
from pathlib import Path

import case
import harness
from case import AUTOMATIC, BUILD, FORCED, ON_CPU, PROGRAMS, SCRIPTS

PYTHON = [os.environ["BREAKEVEN_TEST_PYTHON"], "-B"]


class EverySymbol(case.Case):
    def setUp(self):
        super().setUp()
        # R's two declare one parameter, so they own no stack, and only R has what they call.
        names = self.exported_names() - {f"{name}_" for name in harness.LINPACK}
        self.names = self.write("names", "\n".join(names))
        self.routed = sum(not n.startswith(("breakeven_", "dlclose", "__gmon")) for n in names)
        self.routed -= sum("copy" in name for name in names)
        hermitian = re.compile("|".join(harness.NEW_KERNELS))
        self.may_lack_kernels = sum(bool(hermitian.search(name)) for name in names)

    def wheel_libraries(self):
        packages = self.execute([*PYTHON, "-c", "import numpy; print(numpy.__path__[0])"]).out
        libraries = list(Path(packages.strip()).parent.glob("*py.libs/libscipy_openblas*"))
        self.assertEqual(len(libraries), 2)
        return libraries

    def counted(self, orders, settings, libraries):
        """The CPU's and the GPU's calls that reached the router, at each order."""
        command = [*PYTHON, SCRIPTS / "every_symbol.py", PROGRAMS / "libstrict_caller.so"]
        command += [BUILD.dropin, self.names, orders, *libraries]
        outcome = self.execute(command, settings)
        self.assertEqual(outcome.err, "")
        return json.loads(outcome.out)

    def test_on_both_sides_of_the_size_that_is_passed_straight_on(self):
        settings = {**AUTOMATIC, "BREAKEVEN_TRACE": None}
        _, again, larger = self.counted("3,2,130", settings, self.wheel_libraries())
        self.assertLess(sum(again), self.routed / 10)
        self.assertGreater(sum(larger), self.routed / 2)

    def test_through_the_router_to_the_callers_library(self):
        counts = self.counted("2,30", ON_CPU, self.wheel_libraries())
        self.assertEqual(counts, [[self.routed, 0]] * 2)

    def test_through_the_router_to_the_device(self):
        empty, full = self.counted("0,30", FORCED, self.wheel_libraries())
        self.assertEqual((empty[1], sum(full)), (0, self.routed))
        self.assertIn(full[0], (0, self.may_lack_kernels if BUILD.device == "cuda" else 0))

    def test_names_that_no_library_defines_are_served_by_the_systems(self):
        """The 64-bit ones, which are half, go to it with their integers narrowed."""
        ((on_cpu, on_gpu),) = self.counted("30", FORCED, [])
        self.assertLessEqual(on_cpu, self.may_lack_kernels if BUILD.device == "cuda" else 0)
        # The calls that the system's library makes for those are routed too.
        self.assertGreaterEqual(on_cpu + on_gpu, self.routed // 2)


if __name__ == "__main__":
    case.main()
