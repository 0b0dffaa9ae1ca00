"""The base of the drop-in's and the command's tests. CTest names the build in the environment."""

import contextlib
import functools
import json
import os
import signal
import tempfile
import time
import unittest
from pathlib import Path

import harness

BUILD = harness.Build(
    Path(os.environ["BREAKEVEN_TEST_BUILD"]),
    os.environ.get("BREAKEVEN_TEST_DEVICE", "simulated"),
    os.environ.get("BREAKEVEN_TEST_SANITIZER", ""),
)
PROGRAMS = BUILD.folder / "tests/dropin/bin"
SCRIPTS = Path(__file__).resolve().parent / "programs"

CALLER = PROGRAMS / "caller"
ROUTINES = ["dgemm", "dsyrk", "dtrsm", "dgesv", "dposv"]
# For a Python with no NumPy: one dgemm through the drop-in, and then the process's mappings.
MULTIPLY = """
import ctypes
n, x = ctypes.byref(ctypes.c_int(1)), ctypes.byref(ctypes.c_double(1))
ctypes.CDLL(None).dgemm_(b"N", b"N", n, n, n, x, x, n, x, n, x, ctypes.byref(ctypes.c_double()), n)
print(open("/proc/self/maps").read())
"""

FORCED = BUILD.forced
AUTOMATIC = BUILD.preloaded
NO_ESTIMATES = {"BREAKEVEN_CALIBRATE": "never"}
ON_CPU = {**AUTOMATIC, "BREAKEVEN_MODE": "cpu"}


@functools.cache
def calibrated_profile():
    """The text of a profile of this machine, measured once for all the tests in a script."""
    with tempfile.TemporaryDirectory() as folder:
        profile = Path(folder) / "profile.json"
        settings = {**BUILD.backend, "BREAKEVEN_PROFILE": profile}
        harness.run([BUILD.command, "calibrate"], folder, settings)
        return profile.read_text()


def profile_with_slow_host():
    """This machine's profile, changed so that the device wins all but the smallest calls."""
    profile = json.loads(calibrated_profile())
    host = profile["hosts"][0]
    for curve in [*host["blas"].values(), *host["eigen"].values()]:
        for sample in curve:
            sample[1:] = 1e-8 * sample[0], 0
    for curve in profile["devices"][0]["calls"].values():
        for sample in curve:
            sample[2] = 0
    # A sample that a busy machine held up would make the device slow enough to share a product.
    for curves in ("calls", "kernels"):
        for sample in profile["devices"][0][curves]["dgemm"]:
            sample[1] = min(sample[1], 3e-4 + 2e-10 * sample[0])
    profile["devices"][0]["start_up_seconds"] = 0.01
    return profile


class Case(unittest.TestCase):
    """Each test has a folder of its own, with an empty cache and no server."""

    maxDiff = None

    def setUp(self):
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.folder = Path(folder.name)
        self.addCleanup(self.stop_servers)
        self.cached_profile = self.folder / "cache/breakeven/profile.json"

    def servers(self):
        """The processes of those that are running. It does not wake them."""
        found = []
        for line in Path("/proc").glob("[0-9]*/cmdline"):
            with contextlib.suppress(OSError):
                if os.fsencode(self.folder.resolve() / "breakeven") in line.read_bytes().split(b"\0"):
                    found.append(int(line.parent.name))
        return found

    def await_servers(self, count):
        deadline = time.monotonic() + 60
        while len(servers := self.servers()) != count and time.monotonic() < deadline:
            time.sleep(0.02)
        return servers

    def stop_servers(self):
        if any(file.is_socket() for file in self.folder.glob("breakeven/*")):
            harness.run([BUILD.command, "serve", "--stop"], self.folder, {})
        # One that is still starting has no socket yet, and would make one while the folder is removed.
        for process in self.servers():
            with contextlib.suppress(ProcessLookupError):
                os.kill(process, signal.SIGKILL)
        self.assertEqual(self.await_servers(0), [])

    def write(self, name, text):
        path = self.folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text)
        return path

    def execute(self, command, settings=None, code=0, stdin=""):
        outcome = harness.run(command, self.folder, settings or {}, stdin)
        self.assertEqual(outcome.code, code, f"{command}\n{outcome.out[-2000:]}{outcome.err}")
        return outcome

    def exported_names(self, library=BUILD.dropin):
        table = self.execute([os.environ["CMAKE_NM"], "-D", "--defined-only", library]).out
        return {line.split()[-1] for line in table.splitlines()}

    def assert_calls(self, outcome, routines, side):
        """The trace holds just these calls, in order, and nothing was redone."""
        calls = [(call["op"], call["side"], call["redone"]) for call in outcome.trace]
        self.assertEqual(calls, [(routine, side, False) for routine in routines])

    def assert_on_device(self, outcome, routines, redone=()):
        """The device ran each of `routines`, and every call with work in it but for `redone`."""
        self.assertEqual(set(routines) - outcome.on_device(), set())
        on_host = [c for c in outcome.trace if c["side"] != "gpu" and c["reason"] != "trivial"]
        expected = [(routine, "failed_factorization") for routine in redone]
        self.assertEqual([(call["op"], call.get("redo")) for call in on_host], expected)


def main():
    BUILD.exit_unless_device_works()
    unittest.main(verbosity=2)
