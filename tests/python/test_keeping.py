"""Loops on one large matrix, which the kernel watches or the program promises not to change."""

import json
import re
import sys

import breakeven
import numpy as np
import pytest

LOOP = """
import breakeven, ctypes, os, signal, struct, sys
import numpy as np

USERFAULTFD = {"x86_64": 323, "aarch64": 282}[os.uname().machine]

def refuse_userfaultfd():
    '''As Docker's default profile does.'''
    steps = [(0x20, 0, 0, 0), (0x15, 0, 1, USERFAULTFD), (6, 0, 0, 0x50001), (6, 0, 0, 0x7FFF0000)]
    code = ctypes.create_string_buffer(b"".join(struct.pack("HBBI", *step) for step in steps))
    libc, word = ctypes.CDLL(None), ctypes.c_long
    assert libc.prctl(38, word(1), word(0), word(0), word(0)) == 0
    assert libc.prctl(22, word(2), struct.pack("HP", len(steps), ctypes.addressof(code))) == 0

def multiply(times):
    for _ in range(times):
        assert (a @ np.ones(len(a)) == a.sum(axis=1)).all()

a = np.arange(ORDER * ORDER, dtype=float).reshape(ORDER, ORDER)
"""
ROUTED = ("-m", "breakeven")


def script(python, text, order=1500):
    lines = [line.removeprefix(" " * 8) for line in text.splitlines()]
    return python.script(LOOP.replace("ORDER", str(order)) + "\n".join(lines))


def first_run(python):
    return {"BREAKEVEN_MODE": "auto", "XDG_CACHE_HOME": str(python.folder)}


def kept(python):
    """A letter for each product: K if it used a copy, G for the rest on the GPU, or C."""
    calls = map(json.loads, python.trace.read_text().splitlines())
    return "".join("K" if "kept" in call else call["side"][0].upper() for call in calls)


@pytest.fixture
def watching():
    if not breakeven.report().data["libraries"][0]["keeping"].startswith("on:"):
        pytest.skip("the kernel cannot watch memory")


def test_a_matrix_is_kept_until_it_changes(python, watching):
    text = """
        multiply(3)
        a[700, 3] += 1
        multiply(2)
        a.dot(np.ones((len(a), 2)))
        np.ones(len(a) - 9) @ a[9:, 5:]
    """
    python(*ROUTED, script(python, text))
    assert kept(python) == "GKKKKKK"


def test_by_default_a_loop_earns_a_copy_and_a_rewritten_matrix_does_not(python, watching):
    text = """
        breakeven.report()  # It starts the GPU.
        multiply(60)
        a = a.copy()
        for _ in range(30):
            a += 1
            multiply(1)
    """
    python(*ROUTED, script(python, text, 4000), **first_run(python))
    assert "K" in kept(python)[:60]
    assert kept(python)[60:].count("K") <= 2


def test_a_server_that_dies_in_the_loop_costs_no_answer(python, watching, tmp_path):
    text = """
        multiply(3)
        server = breakeven.report().data["libraries"][0]["server"]
        os.kill(int("".join(filter(str.isdigit, server.split(",")[0]))), signal.SIGKILL)
        multiply(2)
        a[0, 0] += 1
        multiply(3)
    """
    own = {"XDG_RUNTIME_DIR": str(tmp_path), "BREAKEVEN_IDLE_SECONDS": "3"}
    python(*ROUTED, script(python, text), BREAKEVEN_INTERNAL_RETIREMENTS="", **own)
    assert re.fullmatch("GKK.{3}KK", kept(python))


@pytest.mark.parametrize("ioctl", ["fcntl.ioctl", "looked_up_first", "ctypes.CDLL(None).ioctl"])
def test_a_scripts_own_userfaultfd_gets_the_kept_matrix(python, watching, ioctl):
    text = f"""
        import fcntl
        libc = ctypes.CDLL("libc.so.6")
        looked_up_first = libc.ioctl
        multiply(3)
        faults = libc.syscall(USERFAULTFD, 1)
        pages = (a.ctypes.data // 4096 * 4096, a.nbytes // 4096 * 4096)
        for request, words in ((0xC018AA3F, (0xAA, 0, 0)), (0xC020AA00, (*pages, 2, 0))):
            assert {ioctl}(faults, request, (ctypes.c_uint64 * len(words))(*words)) == 0
        a[5, 5] += 1
        multiply(2)
        os.close(faults)
        multiply(3)
    """
    python(*ROUTED, script(python, text))
    assert re.fullmatch("GKKGG.KK", kept(python))


def test_without_watching_only_a_promise_keeps_it(python):
    text = """
        refuse_userfaultfd()
        multiply(3)
        with breakeven.resident(a):
            with breakeven.resident(a):
                multiply(1)
            multiply(2)
        a[5, 5] += 1
        multiply(2)
        print(breakeven.report())
    """
    outcome = python(*ROUTED, script(python, text))
    assert kept(python) == "GGGKKKGG"
    assert "only where the program promises, since userfaultfd is refused" in outcome.stdout


def test_promises_may_end_in_any_order(python):
    text = """
        top = a[:10]
        whole = breakeven.resident(a)
        whole.__enter__()
        with breakeven.resident(top):
            multiply(2)
            whole.__exit__(None, None, None)
            a[100:] = 2
            multiply(1)
    """
    python(*ROUTED, script(python, text))
    assert kept(python).startswith("KK")


def test_the_summary_says_what_a_promise_would_have_saved(python):
    program = script(python, "refuse_userfaultfd(); multiply(20)", 4000)
    outcome = python(*ROUTED, "--summary", program, **first_run(python))
    assert re.search(r"would have saved about [\d.]+ m?s, but userfaultfd is refused", outcome.stderr)
    assert "with breakeven.resident(x)" in outcome.stderr


def test_another_machines_profile_allows_for_reuse(python):
    def saves(text):
        command = ("-c", "from breakeven._command import main; main()", "run", "--profile", "h200")
        outcome = python(*command, sys.executable, script(python, text, 4000))
        return re.search(r"(?m)^dgemv .*  (\S.*)$", outcome.stderr)[1] != "-"

    assert saves("multiply(40)")
    assert not saves("for _ in range(12): a *= 2; multiply(1)")


def test_a_promised_array_is_read_only_for_the_block():
    a = np.ones((4, 4))
    rows, fixed = a[1:], np.ones(3)
    fixed.flags.writeable = False
    with pytest.raises(KeyError), breakeven.resident(a, rows, fixed):
        with breakeven.resident(a):
            pass
        for array in (a, a.T, rows):
            with pytest.raises(ValueError, match="read-only"):
                array[0] = 2
        raise KeyError
    assert (a.flags.writeable, rows.flags.writeable, fixed.flags.writeable) == (True, True, False)


def test_only_whole_arrays_can_be_promised():
    a = np.ones((4, 4))
    with pytest.raises(ValueError, match="no gaps"), breakeven.resident(a, a[:, :2]):
        pass
    with pytest.raises(TypeError, match="not list"), breakeven.resident(a, [1.0]):
        pass
    assert a.flags.writeable
