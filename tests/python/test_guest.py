"""A program cannot tell that the package is there: its threads, signals, forks and limits."""

import subprocess

import pytest


@pytest.mark.parametrize("mode", ["cpu", "gpu"])
@pytest.mark.parametrize(
    "call",
    [
        "np.linalg.solve(small, small)",
        "np.linalg.inv(large)",
        "sl.solve(large, large)",
        "np.linalg.inv(np.stack([large, large]))",
        "large @ (large + 1)",
    ],
)
def test_python_exits_while_daemon_threads_are_in_calls(python, mode, call):
    program = f"""
        import sys, threading, time
        import numpy as np, scipy.linalg as sl
        small, large = np.eye(60) + 0.01, np.eye(400) + 0.01

        def loop():
            while True:
                {call}

        class Lingering:
            def __del__(self, sleep=time.sleep):
                sleep(0.2)  # Python is exiting, and the other threads come to want the GIL.

        sys.modules["lingering"] = Lingering()
        {call}
        threading.Thread(target=loop, daemon=True).start()
        time.sleep(0.1)
    """
    assert python("-m", "breakeven", python.script(program), BREAKEVEN_MODE=mode).stderr == ""


@pytest.mark.parametrize("error", ["TimeoutError", "ValueError", "KeyError", "Expired"])
def test_what_a_signal_handler_raises_reaches_the_program(python, error):
    program = f"""
        import signal, time
        import numpy as np, scipy.linalg as sl

        class Expired(Exception):
            pass

        def expire(*_):
            raise {error}

        signal.signal(signal.SIGALRM, expire)
        a = np.random.default_rng(0).standard_normal((60, 60))
        for turn in range(40):
            try:
                end = time.monotonic() + 5
                signal.setitimer(signal.ITIMER_REAL, 0.001 + turn / 4000)
                while time.monotonic() < end:
                    sl.solve(a, a), np.linalg.inv(np.stack(16 * [a])), np.linalg.qr(a)
            except {error}:
                continue
            raise SystemExit("the exception was lost")
    """
    python("-m", "breakeven", python.script(program))


def test_a_module_keeps_a_blas_that_was_preloaded_over_its_own(python):
    source = """
        #include <stdio.h>
        int scipy_isamax_(int* n, float* x, int* step) { return *n > 0; }
        void scipy_dtrmm_(void) { fputs("the preloaded one", stderr); }
    """
    compiler = ["cc", "-shared", "-fPIC", "-xc", "-", "-o", python.folder / "other.so"]
    subprocess.run(compiler, input=source, text=True, check=True)
    program = """
        import breakeven, numpy
        from scipy.linalg.blas import dtrmm
        breakeven.install()
        dtrmm(1, numpy.eye(9), numpy.eye(9))
    """
    settings = {"LD_PRELOAD": str(python.folder / "other.so"), "BREAKEVEN_MODE": "cpu"}
    assert python(python.script(program), **settings).stderr == "the preloaded one"
