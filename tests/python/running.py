"""Runs programs in a Python of their own."""

import json
import os
import subprocess
import sys
import textwrap

WORK = """
def work(_=None):
    import numpy as np
    import scipy.linalg
    from scipy.linalg.blas import dtrmm

    a = np.random.default_rng(1).random((30, 30)) + 30 * np.eye(30)
    results = np.dot(a, a), dtrmm(1, a, a), np.linalg.qr(a).R, scipy.linalg.solve(a, a.T)
    return [result.tobytes().hex() for result in results]
"""
# The last two have these names only if they are taken over.
WORKS_ROUTINES = [("dgemm", 30), ("dtrmm", None), ("dqr", None), ("dgesv", 38)]


class Runner:
    def __init__(self, folder):
        self.folder = folder
        self.trace = folder / "trace"

    def __call__(self, *arguments, code=0, **settings):
        self.trace.write_text("")
        settings = {"BREAKEVEN_MODE": "gpu", "BREAKEVEN_TRACE": str(self.trace), **settings}
        outcome = subprocess.run(
            [sys.executable, *arguments],
            cwd=self.folder,
            env={**os.environ, **settings},
            capture_output=True,
            text=True,
            timeout=120,
        )
        assert outcome.returncode == code, outcome.stderr
        return outcome

    def script(self, text):
        (self.folder / "program.py").write_text(WORK + textwrap.dedent(text))
        return "program.py"

    def on_device(self):
        calls = map(json.loads, self.trace.read_text().splitlines())
        return [(call["op"], call.get("k")) for call in calls if call["side"] == "gpu"]
