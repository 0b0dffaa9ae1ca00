"""Multiplies with the reference BLAS, which even the simulated device beats many times over.

Usage: slow_host.py [STEP ...]. A step is ORDERxCALLS, `eigh`ORDER, `look`, `wait`,
`cpu`, `mode`NUMBER, `thread`, or `fork`WORKERS, after which the rest are the workers' steps.
Any other word is passed over.
"""

import ctypes
import os
import sys
import threading
import time
from array import array
from pathlib import Path


def has_server():
    """Whether this process is connected to one."""
    return "memfd:breakeven" in Path("/proc/self/maps").read_text()


def has_started_server():
    return any(Path(os.environ["XDG_RUNTIME_DIR"]).glob("breakeven/*"))


def address(values):
    return ctypes.c_void_p(values.buffer_info()[0])


def diagonalize(n):
    a, values, work = (array("d", [1]) * length for length in (n**2, n, 3 * n))
    order, length, info = (array("i", [value]) for value in (n, 3 * n, 0))
    ctypes.CDLL(None).dsyev_(
        b"V", b"L", *map(address, (order, a, order, values, work, length, info))
    )


def multiply(n, calls):
    a, one, zero, size = array("d", [1]) * n**2, array("d", [1]), array("d", [0]), array("i", [n])
    for _ in range(calls):
        c = zero * n**2
        order, operand = address(size), (address(a), address(size))
        sizes, product = (order, order, order), (address(zero), address(c), order)
        ctypes.CDLL(None).dgemm_(b"N", b"N", *sizes, address(one), *operand, *operand, *product)
        assert c[0] == c[-1] == n and sum(c) == n**3


def start_from_a_thread():
    """Returns once a forced call of another thread has begun the start."""
    follow(["mode2"])
    threading.Thread(target=multiply, args=(40, 1)).start()
    while not has_server() and threading.active_count() > 1:
        time.sleep(0.01)
    follow(["mode0"])


def fork(count, steps):
    """The workers stay until all have finished, so that they hold the device together."""
    finished, say_finished = os.pipe()
    released, release = os.pipe()
    for _ in range(count):
        if os.fork() == 0:
            os.close(release)
            follow(steps)
            os.close(say_finished)
            os.read(released, 1)
            os._exit(0)
    os.close(say_finished)
    os.read(finished, 1)
    os.close(release)
    assert all(os.wait()[1] == 0 for _ in range(count))


def follow(steps):
    for place, step in enumerate(steps):
        if step == "look":
            os.write(1, b"started\n" if has_started_server() else b"stopped\n")
        elif step == "wait":
            deadline = time.monotonic() + 60
            while not has_started_server() and time.monotonic() < deadline:
                time.sleep(0.01)
        elif step == "cpu":
            os.environ["BREAKEVEN_MODE"] = "cpu"
        elif step == "thread":
            start_from_a_thread()
        elif step.startswith("mode"):
            assert ctypes.CDLL(None).breakeven_set_mode(int(step[4:])) >= 0
        elif step.startswith("eigh"):
            diagonalize(int(step[4:]))
        elif step.startswith("fork"):
            return fork(int(step[4:]), steps[place + 1 :])
        elif step[0].isdigit():
            multiply(*map(int, step.split("x")))
    return None


ctypes.CDLL(os.environ["SLOW_BLAS"])
follow(sys.argv[1:])
