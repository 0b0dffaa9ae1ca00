"""every_symbol.py CALLER DROPIN NAMES ORDERS [LIBRARY...]: calls each of NAMES strictly.

Each result must be that of the system's library. Prints how many calls the drop-in counted at
each order. It imports no NumPy, which would bring a BLAS with it.
"""

import ctypes
import json
import math
import re
import sys
from pathlib import Path

from documented_arguments import Call

caller, dropin = (ctypes.CDLL(file) for file in sys.argv[1:3])
names = Path(sys.argv[3]).read_text().split()
system = [ctypes.CDLL(file) for file in ("libblas.so.3", "liblapack.so.3")]
others = [ctypes.CDLL(file) for file in sys.argv[5:]]
caller.call_strictly.restype = ctypes.c_char_p
Words = ctypes.c_uint64


def damage_by(function, integers=(), reals=()):
    result = Words()
    damage = caller.call_strictly(
        function,
        (Words * len(integers))(*integers),
        ctypes.c_size_t(len(integers)),
        (Words * 2)(*reals),
        ctypes.byref(result),
    )
    return damage, ctypes.c_int(result.value).value


def call(name, integers=(), reals=()):
    damage, result = damage_by(dropin[name], integers, reals)
    assert damage is None, f"{name} changed {damage.decode()}"
    return result


def check_routine(name, n, expected):
    """Returns how many calls the drop-in counted on each side."""
    cblas, routine, wide = re.fullmatch(r"(?:scipy_)?(cblas_)?(\w+?)_?(64_)?", name).groups()
    if routine not in expected:
        plain = Call(routine, n, is_wide=False)
        plain.run_plainly(system[1][routine + "_"])
        expected[routine] = plain.results()
    strict = Call(routine, n, bool(wide), bool(cblas))
    before = counted_calls()
    call(name, strict.integers, strict.reals)
    for found, right in zip(strict.results(), expected[routine], strict=True):
        assert math.isclose(found, right, rel_tol=1e-3, abs_tol=2e-3), (name, n, found, right)
    return [now - then for now, then in zip(counted_calls(), before, strict=True)]


def counted_calls():
    counts = (ctypes.c_int64 * 2)()
    assert call("breakeven_get_statistics", [ctypes.addressof(counts), 16]) == 16
    return list(counts)


def check_the_rest():
    text = ctypes.create_string_buffer(b"dgemm_", 1 << 16)
    place = [ctypes.addressof(text), len(text)]
    arguments = {
        "breakeven_blas_next": place[:1],
        "breakeven_blas_depth": [],
        "breakeven_get_report": [0, *place],
        "breakeven_get_statistics": [place[0], 16],
        "breakeven_get_statistics_json": place,
        "breakeven_reset_statistics": [],
        "breakeven_begin_resident": place,
        "breakeven_end_resident": place,
        "breakeven_get_mode": [],
        "breakeven_set_mode": [1],
        "breakeven_last_error": [],
        "__gmon_start__": [],
        "dlclose": [ctypes.CDLL("libm.so.6")._handle],
    }
    arguments |= {name: [] for name in names if name.startswith("breakeven_takeover_")}
    assert set(arguments) == set(names) - set(routines)
    for name, integers in arguments.items():
        call(name, integers)


assert damage_by(caller.writes_a_seventh_argument, [0] * 5)[0] == b"the caller's stack"
assert damage_by(caller.writes_a_seventh_argument, [0] * 7)[0] is None
assert damage_by(caller.forgets_a_register)[0] == b"a register"

routines = [name for name in names if not name.startswith(("breakeven_", "dlclose", "__gmon"))]
counts = []
for order in map(int, sys.argv[4].split(",")):
    expected = {}
    each = [check_routine(name, order, expected) for name in routines]
    counts.append([sum(side) for side in zip(*each, strict=True)])
# Long copies are timed, and then shared among threads, once they come in a run.
for length in (1023, 1024, 20000):
    expected = {}
    for name in routines:
        if "copy" in name:
            check_routine(name, length, expected)
check_the_rest()
print(json.dumps(counts))
