"""A program cannot tell that the package is there: its threads, signals, forks and limits."""

import subprocess
import sys
import threading

import breakeven
import numpy as np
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


@pytest.mark.parametrize("error", ["TimeoutError", "RuntimeError", "ValueError"])
def test_what_a_watchdog_thread_raises_reaches_the_program(python, error):
    program = f"""
        import ctypes, threading, time
        import numpy as np, scipy.linalg as sl

        a = np.random.default_rng(0).standard_normal((200, 200))
        victim = ctypes.c_ulong(threading.get_ident()), ctypes.py_object({error})
        for turn in range(20):
            try:
                end = time.monotonic() + 5
                threading.Timer(0.02, ctypes.pythonapi.PyThreadState_SetAsyncExc, victim).start()
                while time.monotonic() < end:
                    sl.solve(a, a)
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


@pytest.mark.parametrize("mode", ["auto", "gpu"])
def test_a_call_fits_under_an_address_limit_that_numpy_fits(python, mode):
    program = """
        import resource, numpy as np
        a = np.random.default_rng(0).standard_normal((1700, 1700), np.float32)
        np.linalg.solve(a[:120, :120], a[:120, :120])  # The BLAS takes its buffers.
        mapped = int(open("/proc/self/statm").read().split()[0]) * resource.getpagesize()
        resource.setrlimit(resource.RLIMIT_AS, (mapped + (150 << 20), resource.RLIM_INFINITY))
        np.linalg.solve(a, a)
    """
    python(python.script(program))
    python("-m", "breakeven", "program.py", BREAKEVEN_MODE=mode)


def test_no_thread_of_ours_outlives_the_preparation_of_a_fork(python):
    program = """
        import os, numpy as np
        a = np.random.default_rng(0).random((1100, 1100))
        for _ in range(2):
            np.linalg.solve(a, a), np.linalg.qr(a[:, :99], "raw")
            assert len(os.listdir("/proc/self/task")) > 1
            if os.fork() == 0:
                os._exit(0)
            assert os.wait()[1] == 0 and len(os.listdir("/proc/self/task")) == 1
    """
    assert python("-Werror", "-m", "breakeven", python.script(program)).stderr == ""
    assert python.on_device().count(("dgesv", 1100)) == 2


def test_blocks_of_modes_on_two_threads_may_end_in_any_order():
    def side():
        return breakeven.explain(np.linalg.inv, np.eye(400))[1:3]

    def second_block():
        with breakeven.mode("cpu"):
            entered.set()
            may_leave.wait()

    entered, may_leave = threading.Event(), threading.Event()
    breakeven.install()
    thread = threading.Thread(target=second_block)
    with breakeven.mode("gpu"):
        thread.start()
        entered.wait()
    inside = side()
    may_leave.set()
    thread.join()
    assert inside == ("cpu", "forced") and side()[1] != "forced"


@pytest.mark.skipif(sys.version_info < (3, 14), reason="it has no module for subinterpreters")
def test_a_subinterpreter_starts_quietly(python):
    program = """
        from concurrent import interpreters
        interpreter = interpreters.create()
        interpreter.exec("print('inside')")
        interpreter.close()
        work()
    """
    outcome = python("-m", "breakeven", python.script(program))
    assert (outcome.stdout, outcome.stderr) == ("inside\n", "") and python.on_device()
